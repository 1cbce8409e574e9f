"""Compares the output of each command in golden/commands.txt with golden/expected.

With --refresh, rewrites golden/expected instead.
"""

import re
import shlex
import subprocess
import sys
import unittest

from support import FLAMEDIFF, ROOT

GOLDEN = ROOT / "golden"
EXPECTED = GOLDEN / "expected"


def generate_outputs():
    """Yields each command's file name and stdout, and then all exit statuses and stderr."""
    diagnostics = ""
    for line in (GOLDEN / "commands.txt").read_text().splitlines():
        name, *arguments = shlex.split(line)
        result = subprocess.run([FLAMEDIFF, *arguments], cwd=GOLDEN, capture_output=True, text=True)
        diagnostics += f"{name}: exit status {result.returncode}\n"
        diagnostics += "".join(f"  stderr: {message}\n" for message in result.stderr.splitlines())
        # The style sheet and script are the same in every SVG, and the browser tests cover them.
        yield name, re.sub(r'(?s)(<style[^>]*>|"flamediff-viewer">).*?(</s)', r"\1\2", result.stdout)
    yield "diagnostics.txt", diagnostics


class Golden(unittest.TestCase):
    def test_outputs_equal_the_expected_files(self):
        for name, text in generate_outputs():
            with self.subTest(name):
                self.assertTrue(text)
                expected = (EXPECTED / name).read_text()
                self.assertEqual(text, expected, "if intended, run scripts/refresh-golden")


if __name__ == "__main__":
    if sys.argv[1:] == ["--refresh"]:
        for name, text in generate_outputs():
            (EXPECTED / name).write_text(text)
    else:
        unittest.main()
