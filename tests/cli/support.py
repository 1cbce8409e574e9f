"""Shared fixtures for the end-to-end tests."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FLAMEDIFF_BUILD", ROOT / "build/test")).resolve()
FLAMEDIFF = BUILD / "bin/flamediff"
BEFORE = ROOT / "examples/before.folded.zst"
AFTER = ROOT / "examples/after.folded.zst"
NAMES_WITH_MARKUP = [
    "a|b", "a\\|b", "`tick`", "``", "<b>&amp</b>", "@user", "]]></script>", "\"q\" 'q'",
    "*x* _y_ [z](w)",
]


class CommandTest(unittest.TestCase):
    """Runs each test in a temporary directory that contains the profiles `a` and `b`."""

    maxDiff = None

    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)
        self.write_file("a", "main;slow 1000\nmain;same 5000\nmain;other 3000\n")
        self.write_file("b", "main;slow 3000\nmain;same 5000\nmain;other 3000\n")

    def write_file(self, name, content):
        (self.directory / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def read_file(self, name):
        return (self.directory / name).read_text()

    def list_files(self):
        return sorted(path.name for path in self.directory.iterdir())

    def run_command(self, *command, status=0, **options):
        result = subprocess.run(
            command, cwd=self.directory, capture_output=True, text=True, timeout=120, **options
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def run_flamediff(self, *arguments, **options):
        return self.run_command(FLAMEDIFF, *arguments, **options)

    def run_shell(self, script, **options):
        path = f"{FLAMEDIFF.parent}:{os.environ['PATH']}"
        environment = {**os.environ, "PATH": path}
        return self.run_command("bash", "-eo", "pipefail", "-c", script, env=environment, **options)

    def assert_error_line(self, result, text):
        self.assertEqual(result.stderr.count("\n"), 1, result.stderr)
        self.assertIn(text, result.stderr)
