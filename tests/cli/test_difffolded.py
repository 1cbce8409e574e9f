"""difffolded.pl piped into flamegraph.pl. tests/cases has the cases that follow the Perl scripts."""

import re
import unittest
from xml.etree import ElementTree

from support import CommandTest


class Pipeline(CommandTest):
    def setUp(self):
        super().setUp()
        self.write_file("a", "main;idle 9000\nmain;work;hash 100\nmain;work;hash;x 10\nmain;work;copy 890\n")
        self.write_file("b", "main;idle 9010\nmain;work;hash 120\nmain;work;hash;x 10\nmain;work;copy 890\n")

    def get_tooltips(self, difffolded_options, flamegraph_options=""):
        script = f"flamediff difffolded {difffolded_options} a b | flamediff flamegraph {flamegraph_options}"
        svg = ElementTree.fromstring(self.run_shell(script).stdout)
        return [frame.findtext("{*}title") for frame in svg.find(".//*[@id='frames']")]

    def test_elided_graph_is_the_full_graph_without_the_elided_frames(self):
        for options in ("", "-k", "-p", "-n", "-n -p"):
            with self.subTest(options):
                expected = [text for text in self.get_tooltips(options) if not re.match("idle|copy|x", text)]
                self.assertEqual(len(expected), 4)
                self.assertEqual(self.get_tooltips(f"{options} -z -Z 5"), expected)

    def test_elided_counts_are_comments_that_do_not_end_in_a_number(self):
        self.assertEqual(
            self.run_flamediff("difffolded", "-z", "-Z5", "a", "b").stdout.splitlines(),
            [
                "main;work;hash 100 120",
                "# main;work;hash 10 10 (elided)",
                "# main;work 890 890 (elided)",
                "# main 9000 9010 (elided)",
            ],
        )

    def test_only_the_root_remains_if_every_row_is_elided(self):
        for options in ("-z -Z 50", "-p -z -Z 50"):
            self.assertEqual(self.get_tooltips(options), ["all (10,030 samples, 100%)"])

    def test_main_command_reads_the_true_totals(self):
        for options in ("-z -Z 5", "-p -z -Z 5"):
            script = f"flamediff difffolded {options} a b | flamediff - --format folded"
            expected = "main 9000 9010\nmain;work 890 890\nmain;work;hash 110 130\n"
            self.assertEqual(self.run_shell(script).stdout, expected)

    def test_minwidth_zero_keeps_removed_frames(self):
        self.write_file("b", "main;idle 9000\n")
        self.assertIn("copy (0 samples, 0.00%; -9.89%)", self.get_tooltips("", "--minwidth 0"))
        self.assertEqual(len(self.get_tooltips("")), 3)


if __name__ == "__main__":
    unittest.main()
