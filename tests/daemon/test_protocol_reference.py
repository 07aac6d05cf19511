"""Runs the examples of docs/protocol.md."""

import json
import re

from harness import TOP

REFERENCE = (TOP / "docs/protocol.md").read_text()
ANY = "..."


def pattern_of(text):
    text = re.sub(r",\.\.\.}", ',"...":null}', text)
    return json.loads(re.sub(r"(?<=[:\[])\.\.\.", '"..."', text))


def matches(pattern, value):
    if pattern in (ANY, [ANY]):
        return pattern == ANY or isinstance(value, list)
    if isinstance(pattern, dict):
        named = pattern.keys() - {ANY}
        return (named <= value.keys() if ANY in pattern else named == value.keys()) and all(
            matches(pattern[key], value[key]) for key in named
        )
    if isinstance(pattern, list):
        return len(pattern) == len(value) and all(map(matches, pattern, value))
    return pattern == value and isinstance(pattern, bool) == isinstance(value, bool)


def test_every_example_gets_the_reply_shown(client):
    examples = re.findall(r"^(-->|<--) (.*)$", REFERENCE, re.MULTILINE)
    assert len(examples) > 40
    for arrow, text in examples:
        if arrow == "-->":
            client.send(text.encode() + b"\n")
        else:
            reply = client.receive()
            assert matches(pattern_of(text), reply), (text, reply)


def test_every_method_and_parameter_is_described():
    table = "".join(path.read_text() for path in TOP.glob("src/daemon/rpc/methods/*.c"))
    methods = re.findall(r'{"([a-z.]+)",\s+(?:\.run = )?method_', table)
    assert len(methods) > 20
    assert [name for name in methods if f"| `{name}` |" not in REFERENCE] == []
    parameters = re.findall(r'"(\w+)"', "".join(re.findall(r"\.parameters = {[^}]*}", table)))
    assert len(parameters) > 50
    assert [name for name in parameters if not re.search(f"`{name}[`:]", REFERENCE)] == []
