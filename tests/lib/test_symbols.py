"""The versions of the libraries' names, by which the loader tells at once that one is too old."""

import os
import re

import pytest

from harness import BUILD, TOP
from library_harness import needs_mpi, run


@pytest.mark.parametrize("prefix", ["qremap", pytest.param("qremap_mpi", marks=needs_mpi)])
def test_each_call_has_the_version_that_added_it(prefix):
    name = prefix.replace("_", "-")
    library = BUILD / f"src/lib/.libs/lib{name}.so"
    symbols = run(["nm", "--dynamic", "--defined-only", library], os.environ).split()
    for call in re.findall(r"(qremap_\w+)\((?!3)", (TOP / f"include/qremap/{name}.h").read_text()):
        assert any(symbol.startswith(f"{call}@@QREMAP_0.") for symbol in symbols)
    for call in "step@@QREMAP_0.1", "ask@@QREMAP_0.2", "end_step@@QREMAP_0.3":
        assert f"{prefix}_{call}" in symbols
    for symbol in symbols:  # programs that were linked to 0.2.0 look for these
        assert symbol.replace("@@QREMAP_0.2", "@QREMAP_0.1") in symbols
