"""Files that version 0.1.0 wrote must stay readable."""

import json
import shutil
import unittest
from xml.etree import ElementTree

import jsonschema
from support import ROOT, CommandTest

STORED = ROOT / "tests/data/version-0.1.0"


class StoredFiles(CommandTest):
    def test_json_reports_validate_against_the_current_schema(self):
        schema = json.loads((ROOT / "docs/report.schema.json").read_text())
        for name in ("fail", "blind", "single"):
            with self.subTest(name):
                jsonschema.validate(json.loads((STORED / f"{name}.json").read_text()), schema)

    def test_palette_map_overrides_the_palette_and_keeps_its_entries(self):
        shutil.copy(STORED / "palette.map", self.directory)
        stored_lines = self.read_file("palette.map").splitlines()
        self.write_file("c", "main;P::operator->;größe 100\nmain;read_[k] 100\nmain;added 100\n")
        svg = ElementTree.fromstring(self.run_flamediff("flamegraph", "--cp", "--colors=mem", "c").stdout)
        colors = {
            frame.findtext("{*}title").rpartition(" (")[0]: frame.find("{*}rect").get("fill")
            for frame in svg.find(".//*[@id='frames']")
        }
        keys = {"all": "", "read": "read_[k]"}
        lines = {name: f"{keys.get(name, name)}->{color}" for name, color in colors.items()}
        added_line = lines.pop("added")
        self.assertCountEqual(lines.values(), stored_lines)
        self.assertCountEqual(self.read_file("palette.map").splitlines(), [*stored_lines, added_line])


if __name__ == "__main__":
    unittest.main()
