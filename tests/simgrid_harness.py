"""Builds MPI programs for SimGrid, and runs them on the cluster of cluster.xml."""

import subprocess
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent

# SimGrid's own collectives send a message for every pair of ranks. MPICH's are what clusters run.
SETTINGS = ["smpi/host-speed:1Gf", "smpi/coll-selector:mpich", "network/crosstraffic:0"]

# All ranks share one heap. Its deferred upkeep would be billed to whichever rank meets it.
NO_DEFERRED_FREES = "GLIBC_TUNABLES=glibc.malloc.mxfast=0:glibc.malloc.trim_threshold=0x1000000000"


def compile_for_simgrid(build, program, sources, *flags):
    """The MPI part of the library is compiled in, and the rest comes from the build tree."""
    libraries = Path(build) / "src/lib/.libs"
    command = ["smpicc", "-O2", f"-I{TOP}/include", f"-I{TOP}/src", "-o", program, *flags]
    command += [*sources, *TOP.glob("src/lib/mpi*.c")]
    command += [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lqremap", "-lm"]
    subprocess.run(command, check=True)
    return program


def smpirun(ranks, program, *arguments, slow_ranks=(), times_computing=False):
    """A command. Unless it `times_computing`, only sleeps and messages take time, so it repeats."""
    hosts = Path(program).with_name(f"hosts-{ranks}-{len(slow_ranks)}")
    hosts.write_text("".join(f"{'slow' if r in slow_ranks else 'fast'}{r}\n" for r in range(ranks)))
    settings = [*SETTINGS, f"smpi/simulate-computation:{'yes' if times_computing else 'no'}"]
    return [
        *["env", NO_DEFERRED_FREES],
        *["smpirun", "-np", str(ranks), "-platform", str(TOP / "tests/cluster.xml")],
        *["-hostfile", str(hosts), "--log=root.thresh:warning"],
        *[f"--cfg={setting}" for setting in settings],
        *map(str, [program, *arguments]),
    ]
