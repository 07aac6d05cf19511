"""Users are kept apart and within their limits."""

from harness import as_user, needs_root, wait_for

ALICE, BOB = 4001, 4002


@needs_root
def test_each_user_has_their_own_profiles_and_jobs(daemon):
    alice, bob = daemon.connect(ALICE), daemon.connect(BOB)
    finished = alice.train("code")["job"]
    live = alice.call("open", profile="code")["job"]
    assert bob.call("profile.list") == {"profiles": []}
    assert bob.call("profile.list", cursor="0:") == {"profiles": []}
    assert bob.call("job.list") == bob.call("job.list", profile="code") == {"jobs": []}
    for job in (finished, live):
        assert bob.error("job.get", job=job).kind == "not_found"
    for method in ("get", "delete", "reset", "restore", "export"):
        assert bob.error(f"profile.{method}", profile="code").kind == "not_found"
        assert bob.error(f"profile.{method}", profile="code", owner=ALICE).kind == "denied"
    for method in ("profile.list", "job.list"):
        assert bob.error(method, owner=ALICE).kind == "denied"
    assert bob.error("import.add", profile="x", owner=ALICE, rows=[]).kind == "denied"
    status = bob.call("status")
    assert (status["admin"], status["uid"]) == (False, BOB)
    assert (status["connections"], status["jobs"], status["profiles"]) == (1, 0, 0)
    assert bob.call("profile.create", profile="code", actions=2)["owner"] == BOB
    assert [row["owner"] for row in alice.call("profile.list")["profiles"]] == [ALICE]


@needs_root
def test_an_admin_sees_and_changes_all(daemon, client):
    for uid in (BOB, ALICE):
        daemon.connect(uid).train("code")
    listed = client.collect("profile.list", "profiles", limit=1)
    assert [row["owner"] for row in listed] == [ALICE, BOB]
    assert [job["owner"] for job in client.call("job.list", owner=BOB)["jobs"]] == [BOB]
    assert client.error("profile.get", profile="code").kind == "not_found"
    client.call("profile.delete", profile="code", owner=BOB)
    assert [job["owner"] for job in client.call("job.list", profile="code")["jobs"]] == [ALICE]


@needs_root
def test_the_daemons_own_user_is_an_admin(make_daemon):
    daemon = make_daemon(prefix=as_user(ALICE)).start()
    assert [daemon.connect(uid).call("status")["admin"] for uid in (0, ALICE, BOB)] == [1, 1, 0]


@needs_root
def test_one_users_limit_is_not_anothers(make_daemon):
    daemon = make_daemon("[limits]\nconnections = 1\njobs = 1\nprofiles = 1\n").start()
    for uid in (ALICE, BOB):
        client = daemon.connect(uid)
        client.call("open", profile="p")
        assert client.error("open", profile="p").kind == "limit"


def test_limits_refuse_and_are_given_back(make_daemon):
    daemon = make_daemon("[limits]\nconnections = 2\njobs = 1\nprofiles = 2\npairs = 2\n").start()
    client, second = daemon.connect(), daemon.connect()
    assert daemon.connect().receive()["error"]["data"]["kind"] == "limit"
    second.call("open", profile="remap")
    assert "1 jobs" in client.error("open", profile="other").message
    second.close()
    wait_for(lambda: client.call("status")["connections"] == 1)
    daemon.connect().call("open", profile="remap")

    client.call("profile.create", profile="p", actions=1)
    step = {"profile": "p", "action": 0, "cost": 1, "next": None}
    client.call_many("learn", ({**step, "state": n} for n in range(2)))
    client = daemon.restart().connect()
    assert "2 profiles" in client.error("open", profile="other").message
    assert "2 pairs" in client.error("learn", **step, state=2).message
    client.call("learn", **step, state=1)

    page = client.call("profile.export", profile="p")
    client.call("import.add", profile="copy", **page)
    assert client.error("import.commit").kind == "limit"
    client.call("import.add", profile="p", **page)
    client.call("import.commit", replace=True)
    client.call("profile.reset", profile="p")
    client.call("learn", **step, state=2)
    client.call("profile.delete", profile="p")
    client.call("open", profile="other")


def test_unfinished_exports_are_limited(daemon, client):
    client.call("profile.create", profile="p", actions=1)
    step = {"profile": "p", "action": 0, "cost": 1, "next": None}
    client.call_many("learn", ({**step, "state": n} for n in range(600)))
    holders = [daemon.connect() for _ in range(8)]
    cursors = [holder.call("profile.export", profile="p")["cursor"] for holder in holders]
    assert client.error("backup").kind == "limit"
    holders[0].call("profile.export", profile="p", cursor=cursors[0])
    client.call("backup")
