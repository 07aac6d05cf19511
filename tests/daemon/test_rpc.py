"""JSON-RPC 2.0 itself, and the framing."""

import json
import socket

import pytest

from harness import encode, request

STATUS = b'{"jsonrpc":"2.0","id":7,"method":"status"}'


@pytest.mark.parametrize(
    "id",
    [0, -5, 2**63 - 1, -(2**63), 1.5, "", 'é"\\\n\0', None],
    ids=lambda id: repr(id)[:24],
)
def test_an_id_comes_back(client, id):
    client.send({"jsonrpc": "2.0", "id": id, "method": "sync"})
    assert client.receive() == {"jsonrpc": "2.0", "id": id, "result": {}}


@pytest.mark.parametrize(
    "line, code, id",
    [
        (b"{", -32700, None),
        (b"\xff\xfe", -32700, None),
        (b'{"a":"\xc3"}', -32700, None),
        (b"\0", -32700, None),
        (STATUS + STATUS, -32700, None),
        (STATUS + b"\0x", -32700, None),
        (b'{"jsonrpc":"2.0","id":1,"method":"step","params":{"time":NaN}}', -32700, None),
        (b"[" * 3000 + b"]" * 3000, -32700, None),
        (b"[]", -32600, None),
        (b"3", -32600, None),
        (b"null", -32600, None),
        (b"{}", -32600, None),
        (b'{"id":4,"method":"sync"}', -32600, 4),
        (b'{"jsonrpc":"1.0","id":4,"method":"sync"}', -32600, 4),
        (b'{"jsonrpc":2.0,"id":4,"method":"sync"}', -32600, 4),
        (b'{"jsonrpc":"2.0","method":1,"params":"bar"}', -32600, None),
        (b'{"jsonrpc":"2.0","id":true,"method":"sync"}', -32600, None),
        (b'{"jsonrpc":"2.0","id":[1],"method":"sync"}', -32600, None),
        (b'{"jsonrpc":"2.0","id":4,"method":"sync","params":3}', -32600, 4),
        (b'{"jsonrpc":"2.0","id":4,"method":"close","params":{"job":1,"job":2}}', -32600, 4),
        (b'{"jsonrpc":"2.0","id":4,"method":"Sync"}', -32601, 4),
        (b'{"jsonrpc":"2.0","id":4,"method":"sync\\u0000"}', -32601, 4),
        (encode(request("é" * 500, id=4)).strip(), -32601, 4),
        (b'{"jsonrpc":"2.0","id":4,"method":"close","params":[1]}', -32602, 4),
    ],
    ids=lambda value: repr(value)[:60],
)
def test_a_bad_line_gets_its_error_and_the_next_is_served(client, line, code, id):
    client.send(line + b"\n", STATUS + b"\n")
    reply = client.receive()
    assert (reply["error"]["code"], reply["id"]) == (code, id)
    assert "result" not in reply
    assert client.receive()["id"] == 7


@pytest.mark.parametrize(
    "number, cause",
    [(b"%d" % 2**63, "too big integer"), (b"-%d" % 10**400, "too big"), (b"1e999", "overflow")],
    ids=["2^63", "-10^400", "1e999"],
)
def test_an_oversized_number_is_a_parse_error_that_names_it(client, number, cause):
    client.send(b'{"jsonrpc":"2.0","id":4,"method":"close","params":{"job":%s}}\n' % number)
    reply = client.receive()
    assert (reply["error"]["code"], reply["id"]) == (-32700, None)
    assert cause in reply["error"]["message"] and "at byte" in reply["error"]["message"]
    assert "version" in client.call("status")


def test_crlf_blank_lines_and_empty_params(client):
    client.send(b"\r\n\n \t\r\n", STATUS[:-1], b',"params":[]}\r\n', b" " * 50_000 + b"\n")
    client.send(b"  " + STATUS + b" \n")
    assert ["version" in client.result() for _ in range(2)] == [True, True]


def test_notifications_act_and_are_never_answered(client):
    job = client.call("open", profile="p")["job"]
    step = request("step", id=None, job=job, time=1)
    client.send(step, request("nothing", id=None), request("step", id=None), [step, step])
    assert client.call("close", job=job)["steps"] == 3


def test_a_batch_answers_each_member_in_order(client):
    batch = [
        request("open", id="a", profile="not loaded yet"),
        1,
        request("close", id="b", job=1),
        request("sync", id=None),
        request("profile.list", id="c"),
        [],
        request("sync", id="d"),
        request("nothing", id="e"),
    ]
    client.send(batch, request("status", id="after"))
    replies = client.receive()
    assert [(reply["id"], "result" in reply) for reply in replies] == [
        ("a", True),
        (None, False),
        ("b", True),
        ("c", True),
        (None, False),
        ("d", True),
        ("e", False),
    ]
    assert client.receive()["id"] == "after"


def test_replies_that_wait_for_the_disk_keep_their_order_and_share_commits(client):
    jobs = [result["job"] for result in client.call_many("open", [{"profile": "p"}] * 300)]
    calls = [call for job in jobs for call in (("query", job), ("close", job), ("query", job))]
    client.send(*(request(method, id=n, job=job) for n, (method, job) in enumerate(calls)))
    replies = [client.receive() for _ in calls]
    assert [reply["id"] for reply in replies] == list(range(len(calls)))
    assert ["result" in reply for reply in replies] == [True, True, False] * len(jobs)
    assert client.call("status")["counters"]["commits"] < len(jobs) / 2


def test_a_large_batch_is_served_whole(client):
    job = client.call("open", profile="p")["job"]
    client.send([request("step", id=n, job=job, time=1, max=1, mean=1) for n in range(32768)])
    assert [reply["id"] for reply in client.receive()] == list(range(32768))


def test_the_last_line_needs_no_newline(client):
    client.send(json.dumps(request("profile.create", profile="p", actions=2)).encode())
    client.socket.shutdown(socket.SHUT_WR)
    assert client.result()["kind"] == "custom"
    assert client.receive() is None
