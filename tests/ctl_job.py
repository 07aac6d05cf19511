"""A job for the tests of `qremapctl run`: runs its arguments as Python, with these helpers.

It leaves out the harness, because importing pytest would take most of each test's time.
"""

import json
import os
import signal
import socket
import sys

line = socket.socket(socket.AF_UNIX)
line.connect(os.environ["QREMAP_SOCKET"])
replies = line.makefile()


def call(method, **params):
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    line.sendall(json.dumps(request).encode() + b"\n")
    return json.loads(replies.readline())["result"]


def say(value):
    print(json.dumps(value), flush=True)


def pause(value="ready"):
    """Says something, and waits for a line or the end of the input."""
    say(value)
    sys.stdin.readline()


def train(profile, steps=20, close=True):
    job = call("open", profile=profile, remap_cost=0.5)["job"]
    for step in range(steps):
        call("step", job=job, time=1 + step / 50, max=1 + step / 50, mean=1)
    if close:
        call("close", job=job)


def learn(cost, times=1, state=0, profile="grid"):
    for _ in range(times):
        call("learn", profile=profile, state=state, action=0, cost=cost, next=None)


def count_signals(number):
    """Says how often a signal came before a SIGALRM, which qremapctl passes on after it."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [number, signal.SIGALRM])
    say("ready")
    count = 0
    while signal.sigwait([number, signal.SIGALRM]) == number:
        count += 1
        say("signalled")
    say(count)


for code in sys.argv[1:]:
    exec(code)
