"""Suites: two directories, or --split within one profile."""

import json
import shutil
import unittest
from xml.etree import ElementTree

import jsonschema
from support import NAMES_WITH_MARKUP, ROOT, CommandTest

SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())
GO_SUITE = ROOT / "tests/data/go-suite"


class Suites(CommandTest):
    def setUp(self):
        super().setUp()
        for side in ("before", "after"):
            (self.directory / side).mkdir()

    def write_benchmark(self, name, before_count, after_count):
        for side, count in (("before", before_count), ("after", after_count)):
            if count:
                (self.directory / side / name).parent.mkdir(exist_ok=True)
                self.write_file(f"{side}/{name}", f"main;work {count}\nmain;setup 50021\nmain;check 30011\n")

    def get_report(self, *arguments, **options):
        report = json.loads(self.run_flamediff(*arguments, "--format=json", **options).stdout)
        jsonschema.validate(report, SCHEMA)
        return report

    def list_results(self, report):
        return [(benchmark["name"], benchmark["gate"]["result"]) for benchmark in report["benchmarks"]]

    def test_an_improvement_does_not_hide_another_benchmarks_regression(self):
        inputs = [*sorted(GO_SUITE.glob("*before*")), "--vs", *sorted(GO_SUITE.glob("*after*"))]
        report = self.get_report(*inputs, r"--split=\.Benchmark", "--fail-above=20", status=1)
        failures = [name for name, result in self.list_results(report) if result == "fail"]
        self.assertEqual((failures, len(report["benchmarks"])), (["example.com/suite.BenchmarkEscape"], 10))
        self.assertIn(r"10 benchmarks; --split '\.Benchmark'", " ".join(self.get_report(*inputs)["notes"]))

    def test_directories_pair_by_name_and_sort_worst_first(self):
        self.write_benchmark("faster", 40000, 20000)
        self.write_benchmark("slower", 20000, 40000)
        self.write_benchmark("added", None, 20000)
        self.write_benchmark(".hidden", 1, 90000)
        for index in range(3):
            self.write_benchmark(f"repeated/{index}", 20000 + index, 20010 + index)
        report = self.get_report("before", "after", "--fail-above=10", status=1)
        expected = [("slower", "fail"), ("repeated", "pass"), ("faster", "pass")]
        self.assertEqual(self.list_results(report), expected)
        self.assertEqual(report["benchmarks"][1]["after"]["runs"], 3)
        self.assertEqual(report["unpaired_benchmarks"], [{"name": "added", "side": "after"}])

    def test_an_undecided_benchmark_makes_the_suite_blind_and_is_named(self):
        self.write_benchmark("large", 20000, 20010)
        self.write_file("before/small", "main;f 3\n")
        self.write_file("after/small", "main;f 4\n")
        result = self.run_flamediff("before", "after", "--fail-above=10", status=2)
        self.assert_error_line(result, "small is undecided")

    def test_split_takes_the_outermost_match_and_filters_apply(self):
        self.write_file("a", "run;BM_a;BM_b 100\nrun;BM_b;f 20\nrun;BM_c 7\ngc 5\n")
        self.write_file("b", "run;BM_a;BM_b 300\nrun;BM_b;f 30\nrun;BM_c 7\ngc 9\n")
        result = self.run_flamediff("a", "b", "--split=^BM_", "--ignore=BM_c", "--format=folded")
        self.assertEqual(result.stdout, "BM_a;run;BM_a;BM_b 100 300\nBM_b;run;BM_b;f 20 30\n")

    def test_names_stay_text_in_every_format(self):
        for name, count in (("a", 1000), ("b", 3000)):
            self.write_file(name, "".join(f"main;BM {text};work {count}\n" for text in NAMES_WITH_MARKUP))
        self.run_flamediff("a", "b", "--split=^BM", "--exact", "-o", "s.svg", "-o", "s.html", "-o", "s.md")
        svg = ElementTree.fromstring(self.read_file("s.svg"))
        markdown = self.run_command("cmark-gfm", "--unsafe", "-e", "table", "s.md").stdout
        for text in NAMES_WITH_MARKUP:
            self.assertIn(f"BM {text}", "".join(svg.itertext()))
            escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
            self.assertIn(f">BM {escaped}</a>", self.read_file("s.html"))
            self.assertIn(f"<code>BM {escaped}</code>", markdown.replace("&quot;", '"'))

    def test_the_markdown_of_a_large_suite_fits_one_comment(self):
        for name, count in (("a", 1000), ("b", 3000)):
            self.write_file(name, "".join(f"main;BM_{'x|' * 50}{index};f {count}\n" for index in range(300)))
        markdown = self.run_flamediff("a", "b", "--split=^BM", "--exact", "--format=markdown").stdout
        self.assertLess(len(markdown.encode()), 65000)
        self.assertRegex(markdown, r"And \d+ more benchmarks")

    def test_errors(self):
        self.write_benchmark("main-1", 100, None)
        self.write_benchmark("pr-1", None, 100)
        self.assert_error_line(self.run_flamediff("before", "after", status=2), "before/* --vs after/*")
        shutil.copy(self.directory / "a", self.directory / "after/main-1")
        for arguments, expected in (
            (["before", "after", "-o", "after/main-1"], "is also an input"),
            (["before", "a"], "before is a directory"),
            (["a", "b", "--split=absent"], "--split matches no function"),
            (["a", "--split=slow"], "no benchmark is on both sides"),
        ):
            self.assert_error_line(self.run_flamediff(*arguments, status=2), expected)


if __name__ == "__main__":
    unittest.main()
