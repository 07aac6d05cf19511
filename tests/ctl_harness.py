"""Runs qremapctl for the black-box tests, always on a socket or a database of the test's own."""

import json
import os
import subprocess

from harness import BUILD, PATIENCE

QREMAPCTL = BUILD / "qremapctl"


class Ctl:
    """qremapctl with the options that pick its daemon, and a folder for all that it may write."""

    def __init__(self, folder, *source, program=QREMAPCTL, **env):
        self.command = [program, *source]
        self.folder = folder
        self.env = {
            **os.environ,
            "HOME": str(folder / "home"),
            "XDG_STATE_HOME": str(folder / "state"),
            "TMPDIR": str(folder),
            "QREMAP_SOCKET": str(folder / "nobody.sock"),
            "LC_ALL": "C.UTF-8",
            **env,
        }
        self.database = folder / "state" / "qremap" / "qremap.db"
        self.runs = folder / "state" / "qremap" / "qremap.db.runs"

    def spawn(self, *arguments, **popen):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [*self.command, *map(str, arguments)]
        options = {"env": self.env, "cwd": self.folder, "text": True, **pipes, **popen}
        return subprocess.Popen(command, **options)

    def finish(self, process, status=0, input=None):
        """Checks the exit status, and returns standard output and standard error."""
        try:
            output, errors = process.communicate(input, timeout=PATIENCE)
        finally:
            process.kill()
        assert process.returncode == status, errors
        return output, errors

    def __call__(self, *arguments, input=None, **popen):
        """The output of a command that succeeds without a word on standard error."""
        output, errors = self.finish(self.spawn(*arguments, **popen), input=input)
        assert errors == ""
        return output

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options))

    def fails(self, status, *arguments, input=None, **popen):
        """The message of a command that fails without printing a result."""
        output, errors = self.finish(self.spawn(*arguments, **popen), status, input)
        assert output == ""
        return errors

    def names(self):
        return self("profiles", "--names").splitlines()
