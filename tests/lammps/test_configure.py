"""configure builds qremap-lammps only for a LAMMPS that it fits, and goes on without it if not."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import TOP
from lammps_harness import needs_lammps

HEADERS = Path("/usr/include/lammps")

pytestmark = [
    needs_lammps,
    pytest.mark.skipif(not HEADERS.exists(), reason="needs Debian's headers of LAMMPS"),
    pytest.mark.skipif((TOP / "config.status").exists(), reason="needs an unconfigured source"),
]

# Imitates the part of LAMMPS's creator_registry.h that the fix uses.
REGISTRY = """#pragma once
#include <string>
template <class Creator> struct CreatorRegistry {
    Creator find(const std::string &) const { return nullptr; }
    void set_plugin(const std::string &, Creator) {}
};
"""
STYLES = r"static auto &\2_styles() { static CreatorRegistry<\1> styles; return styles; }"


@pytest.mark.parametrize("has_registry", [True, False], ids=["a registry", "something unknown"])
def test_a_lammps_without_its_maps_of_styles(tmp_path, has_registry):
    headers = shutil.copytree(HEADERS, tmp_path / "include/lammps")
    for header in headers / "modify.h", headers / "input.h":
        text = re.sub(r"(\w+Creator)Map \*(\w+)_map;", STYLES * has_registry, header.read_text())
        if has_registry:
            text = text.replace(
                "int nfix, maxfix;", "std::vector<class Fix *> get_fix_list() { return {}; }"
            )
            text = f'#include "creator_registry.h"\n{text}'
        header.write_text(text)
    if has_registry:
        (headers / "creator_registry.h").write_text(REGISTRY)
    flags = [f"LAMMPS_CFLAGS=-I{headers.parent} -DLAMMPS_SMALLBIG", "CFLAGS=-O0", "CXXFLAGS=-O0"]
    output = subprocess.check_output(
        [TOP / "configure", *flags], cwd=tmp_path, env={"PATH": os.environ["PATH"]}, text=True
    )
    assert f"whether qremap-lammps can be built... {'yes' if has_registry else 'no'}" in output
