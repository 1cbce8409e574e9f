"""Selecting a common metric, and protecting recordings from -o."""

import gzip
import json
import unittest

from support import CommandTest


def format_perf_sample(event, period):
    return f"app 7 1.5: {period} {event}:\n\t 4010 work+0x1 (/bin/app)\n\n"


class CommonMetric(CommandTest):
    def test_sides_with_different_default_events_use_one_that_both_have(self):
        self.write_file("before", format_perf_sample("cycles", 900) + format_perf_sample("page-faults", 3))
        self.write_file("after", format_perf_sample("page-faults", 4))
        report = json.loads(self.run_flamediff("before", "after", "--format", "json").stdout)
        self.assertEqual(report["unit"], "page-faults")
        self.assertEqual((report["before"]["total"], report["after"]["total"]), (3, 4))


class RecordingGuard(CommandTest):
    def assert_not_replaced(self, name, content, *inputs):
        self.write_file(name, content)
        files = self.list_files()
        self.assert_error_line(self.run_flamediff("-o", name, *inputs, status=2), f"{name} is a recording")
        self.assertEqual((self.directory / name).read_bytes(), content)
        self.assertEqual(self.list_files(), files)

    def test_recordings_are_not_replaced(self):
        self.assert_not_replaced("run.folded", b"main;f 1\n", "a", "b")
        self.assert_not_replaced("run.folded", b"main;f 1\n", "a")
        self.assert_not_replaced("run.folded.gz", gzip.compress(b"main;f 1\n"), "a", "b")
        self.assert_not_replaced("run.perf", format_perf_sample("cycles", 1).encode(), "a", "b")
        self.assert_not_replaced("run.json", b'{"nodes":[{"id":1,"callFrame":{}}]}', "a", "b")

    def test_earlier_outputs_are_replaced(self):
        outputs = [f"-oout.{extension}" for extension in ("svg", "html", "md", "json", "folded")]
        self.run_flamediff("a", "b", *outputs, "-oout.txt", "--format", "text")
        self.run_flamediff("b", "a", *outputs, "-oout.txt", "--format", "text")
        self.assertIn("main;slow 3000 1000\n", self.read_file("out.folded"))

    def test_converted_rows_are_replaced(self):
        for period in (5, 6):
            self.write_file("run.perf", format_perf_sample("cycles", period))
            self.run_flamediff("run.perf", "-o", "run.folded")
            self.assertEqual(self.read_file("run.folded"), f"app;work {period}\n")

    def test_a_command_can_be_repeated(self):
        for _ in range(2):
            self.run_flamediff("a", "--focus", "slow", "-o", "slow.folded")
        self.assertEqual(self.read_file("slow.folded"), "main;slow 1000\n")


if __name__ == "__main__":
    unittest.main()
