import io
import tempfile
import unittest
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from timesheet.cli import main


class CommandCase(unittest.TestCase):
    """Runs commands against a file of the test's own."""

    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.file = Path(directory.name, "timesheet.txt")

    def call(self, *args):
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            status = main(["--file", str(self.file), *args])
        return status, out.getvalue(), err.getvalue()

    def succeeds(self, *args):
        status, out, err = self.call(*args)
        self.assertEqual(status, 0, err)
        return out.splitlines()

    def fails(self, *args):
        status, _, err = self.call(*args)
        self.assertEqual(status, 1)
        return err
