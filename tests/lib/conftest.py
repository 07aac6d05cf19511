"""Fixtures of the libraries' tests."""

import pytest


@pytest.fixture
def path(make_folder):
    """A socket's path on which nobody listens yet."""
    return make_folder() / "qremap.sock"
