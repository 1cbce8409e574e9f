"""Runs scripts/check-layers on a generated source tree."""

import re
import shutil
import unittest

from support import ROOT, CommandTest

SCRIPT = ROOT / "scripts/check-layers"
LAYERS = re.findall(r"(?m)^\w+", re.search(r"layer_table='([^']*)'", SCRIPT.read_text())[1])


class Layers(CommandTest):
    def setUp(self):
        super().setUp()
        for layer in LAYERS:
            for parent in ("src", "include/flamediff"):
                (self.directory / parent / layer).mkdir(parents=True)
        (self.directory / "src/formats/nested").mkdir()

    def test_direct_and_transitive_dependencies_pass(self):
        headers = ("io/input.h", "base/error.h", "formats/nested/parser.h")
        self.write_file("src/formats/nested/a.cpp", "".join(f'#include "flamediff/{h}"\n' for h in headers))
        self.assertEqual(self.run_command(SCRIPT, ".").stderr, "")

    def test_forbidden_includes_fail(self):
        for path, header in (
            ("src/base/a.cpp", '"flamediff/io/input.h"'),
            ("src/base/a.cpp", "<flamediff/io/input.h>"),
            ("src/base/a.cpp", '"../io/input.h"'),
            ("src/base/a.cpp", '"flamediff/base/../io/input.h"'),
            ("src/formats/nested/a.cpp", '"flamediff/match/match.h"'),
            ("include/flamediff/svg/a.h", '"flamediff/report/report.h"'),
        ):
            with self.subTest(path=path, header=header):
                self.write_file(path, f"#include <vector>\n#include {header}\n")
                result = self.run_command(SCRIPT, ".", status=1)
                (self.directory / path).unlink()
                self.assert_error_line(result, f"{path}:2: {header[1:-1]} is forbidden")

    def test_missing_directory_fails(self):
        shutil.rmtree(self.directory / "include/flamediff/base")
        self.assert_error_line(self.run_command(SCRIPT, ".", status=1), "include/flamediff/base")

    def test_unknown_directory_fails(self):
        (self.directory / "src/extra").mkdir()
        self.assert_error_line(self.run_command(SCRIPT, ".", status=1), "src/extra")


if __name__ == "__main__":
    unittest.main()
