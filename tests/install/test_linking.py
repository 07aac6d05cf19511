"""What --disable-daemon installs, and the ways to link it: pkg-config, CMake, shared and static."""

import re
import subprocess

import pytest

from harness import TOP
from library_harness import DAEMON, LOCAL, needs_mpi

APPLICATION = TOP / "tests/install/application.c"
VERSION = re.search(r"AC_INIT\(\[qremap\], \[(.*)\]\)", (TOP / "configure.ac").read_text())[1]
LINK = {
    "shared": "$(pkg-config --cflags --libs qremap)",
    "static": "$(pkg-config --static --cflags --libs qremap | sed s/-lqremap/-l:libqremap.a/)",
}


def check_application(installed, daemon):
    assert installed.output("./app", daemon=daemon).split() == [str(DAEMON), "0", VERSION, VERSION]
    alone = installed.run("./app")
    assert alone.stdout.split()[:2] == [str(LOCAL), "0"] and "qremap: " in alone.stderr


def test_only_the_client_libraries_are_installed(installed):
    assert not list(installed.prefix.glob("*bin/*"))
    assert not list(installed.prefix.rglob("qremapd*"))


def test_the_libraries_define_only_prefixed_names(installed):
    libraries = [*installed.prefix.glob("lib/*.a"), *installed.prefix.glob("lib/*.so")]
    assert {library.suffix for library in libraries} == {".a", ".so"}
    for library in libraries:
        table = "--extern-only" if library.suffix == ".a" else "--dynamic"
        listing = installed.output("nm", table, "--defined-only", library)
        names = re.findall(r"(?m)^\w+ \w (\S+)", listing)
        assert names and [name for name in names if not name.lower().startswith("qremap_")] == []


def test_a_fully_static_program_keeps_its_own_names(installed, daemon):
    if installed.sanitizers:
        pytest.skip("the sanitizers cannot be linked statically")
    installed.build(
        f"cc -static -o app {APPLICATION} $(pkg-config --static --cflags --libs qremap)"
    )
    check_application(installed, daemon)


@pytest.mark.parametrize("json_c_first", [True, False])
@pytest.mark.parametrize("kind", LINK)
def test_an_application_with_a_static_json_c(kind, json_c_first, installed, daemon):
    """Its names have no versions then, as in the shared library of json-c 0.13."""
    if subprocess.run(["pkg-config", "--exists", "json-c"]).returncode:
        pytest.skip("needs json-c")
    libraries = " ".join(["-l:libjson-c.a", LINK[kind]][:: 1 if json_c_first else -1])
    installed.build(f"cc $LDFLAGS -DWITH_JSON_C -o app {APPLICATION} {libraries}")
    check_application(installed, daemon)


def cmake(installed, *lines):
    head = ["cmake_minimum_required(VERSION 3.13)", "project(app C)"]
    (installed.folder / "CMakeLists.txt").write_text("\n".join([*head, *lines]))
    return installed.run("cmake", ".")


@pytest.mark.parametrize("static", ["ON", "OFF"])
def test_cmake_links_the_plain_library(static, installed, daemon):
    configured = cmake(
        installed,
        f"set(qremap_USE_STATIC_LIBS {static})",
        "set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)",
        "find_package(qremap 0.1 REQUIRED)",
        f"find_package(qremap {VERSION} EXACT REQUIRED)",
        f"add_executable(app {APPLICATION})",
        "target_link_libraries(app qremap::qremap)",
    )
    assert configured.returncode == 0, configured.stderr
    installed.build("make")
    assert ("libqremap" in installed.output("ldd", "app")) == (static == "OFF")
    check_application(installed, daemon)


@needs_mpi
def test_cmake_links_the_archives_to_an_mpi_program(installed, daemon):
    command = "cmake -Dqremap_USE_STATIC_LIBS=ON . && make"
    installed.build(command, "cmake/solver.cpp", "cmake/CMakeLists.txt")
    assert "libqremap" not in installed.output("ldd", "solver")
    installed.output("./solver", ranks=2, daemon=daemon)
    (job,) = daemon.connect().collect("job.list", "jobs")
    assert (job["state"], job["steps"]) == ("closed", 200)


@pytest.mark.parametrize(
    "wanted, cause",
    [("99", "version"), ("COMPONENTS gpu", "no component gpu"), ("COMPONENTS mpi", "MPI")],
)
def test_cmake_names_what_is_missing(wanted, cause, installed):
    no_mpi = "set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)"
    configured = cmake(installed, no_mpi, f"find_package(qremap {wanted} REQUIRED)")
    assert configured.returncode != 0 and cause in configured.stderr
