"""Fixtures that give each test its own daemons, and stop them afterwards."""

import contextlib
import os
import tempfile
from pathlib import Path

import pytest

from harness import Daemon, Munged, built_with


@pytest.fixture
def make_folder():
    """Folders that other users may enter, with paths short enough for a socket."""
    with contextlib.ExitStack() as stack:

        def make():
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="qremap-")))
            folder.chmod(0o755)
            return folder

        yield make


@pytest.fixture
def make_daemon(make_folder):
    """Takes the arguments of Daemon but the folder. The daemon is not yet started."""
    with contextlib.ExitStack() as stack:

        def make(*arguments, **options):
            daemon = Daemon(make_folder(), *arguments, **options)
            stack.callback(lambda: daemon.process and daemon.stop())
            return daemon

        yield make


@pytest.fixture
def daemon(make_daemon):
    return make_daemon().start()


@pytest.fixture
def client(daemon):
    return daemon.connect()


@pytest.fixture
def make_munged(make_folder):
    if not built_with("MUNGE") or not os.access("/usr/sbin/munged", os.X_OK):
        pytest.skip("needs MUNGE")
    with contextlib.ExitStack() as stack:

        def make(key=None):
            munged = Munged(make_folder(), key)
            stack.callback(munged.stop)
            return munged

        yield make
