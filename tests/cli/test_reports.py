"""SVG, JSON and Markdown, as other programs read them."""

import json
import unittest
from xml.etree import ElementTree

import jsonschema
from support import AFTER, NAMES_WITH_MARKUP, BEFORE, ROOT, CommandTest

SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())


class Reports(CommandTest):
    def render_markdown(self, *arguments):
        markdown = self.run_flamediff(*arguments, "--format", "markdown").stdout
        html = self.run_command("cmark-gfm", "-e", "table", "-e", "autolink", "--unsafe", input=markdown)
        return ElementTree.fromstring(f"<body>{html.stdout}</body>")

    def get_rows(self, table):
        return [["".join(cell.itertext()) for cell in row] for row in table.iter("tr")]

    def test_json_follows_its_schema(self):
        for arguments in (
            [BEFORE, AFTER, "--fail-above", "50"],
            [BEFORE, BEFORE, "--vs", AFTER, "-n"],
            ["a", "b", "--exact"],
            ["a"],
            [ROOT / "tests/data/formats/pasted.txt"],
        ):
            report = json.loads(self.run_flamediff(*arguments, "--format", "json").stdout)
            jsonschema.validate(report, SCHEMA)
            self.assertTrue(report["functions"])

    def test_any_bytes_in_a_name_give_well_formed_svg(self):
        names = [bytes([byte]) for byte in range(256) if byte not in b";\n"]
        names += [b"\xef\xbf\xbe", b"\xed\xa0\x80", b"]]>", b"<?frames?>", b"<?data?>"]
        self.write_file("a", b"".join(b"main;x%sx 100\n" % name for name in names))
        for command in (["a", "b", "--title", "<&>\x01"], ["a"], ["flamegraph", "a"]):
            svg = ElementTree.fromstring(self.run_flamediff(*command).stdout)
            attribute = "id" if command[0] == "flamegraph" else "class"
            self.assertGreaterEqual(len(svg.find(f".//*[@{attribute}='frames']")), len(names))
            json.loads(svg.find(".//*[@type='application/json']").text)

    def test_markdown_lists_causes_first(self):
        body = self.render_markdown(BEFORE, AFTER)
        self.assertEqual(
            self.get_rows(body.find("table"))[1][:6],
            ["_stringify_ast", "parsing.py", "▲\xa0+9.4%\xa0(+7.8%\xa0to\xa0+11.1%)", "total",
             "64\xa0→\xa0291", "+355%"],
        )
        self.assertEqual(
            self.get_rows(body.findall("details")[1].find("table"))[0],
            ["Change", "Delta", "%", "Samples", "Function", "Location"],
        )

    def test_unchanged_report_has_no_expanded_table(self):
        self.assertIsNone(self.render_markdown(BEFORE, BEFORE).find("table"))

    def test_markup_in_names_and_options_is_escaped(self):
        added_rows = "".join(f"main;{name} 500\n" for name in NAMES_WITH_MARKUP)
        self.write_file("b", self.read_file("b") + added_rows)
        title = "# *a* <i> @user http://example.com"
        body = self.render_markdown("a", "b", "--title", title, "--fail-above", "999", "--countname", "a|b")
        names = [row[4] for row in self.get_rows(body.findall("details")[1].find("table"))[1:]]
        self.assertCountEqual(names, ["slow", *NAMES_WITH_MARKUP])
        self.assertEqual("".join(body.find("h2").itertext()), title)
        self.assertFalse({element.tag for element in body.iter()} & {"a", "b", "i", "em", "script"})
        outside_code = [e.tail for e in body.iter()] + [e.text for e in body.iter() if e.tag != "code"]
        self.assertNotIn("@user", "".join(filter(None, outside_code)))

    def test_markdown_is_truncated_to_the_comment_size_limit(self):
        for name, count in (("a", 1), ("b", 2)):
            self.write_file(name, "".join(f"m;{'long_' * 15}{i} {count + i % 3}\n" for i in range(3000)))
        markdown = self.run_flamediff("a", "b", "--format", "markdown", "--top", "5000").stdout
        self.assertTrue(60_000 < len(markdown) <= 65_536, len(markdown))
        self.assertIn("Rows were dropped", markdown)


if __name__ == "__main__":
    unittest.main()
