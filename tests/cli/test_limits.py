"""Input at and past the limits, under memory and CPU time limits."""

import unittest

from support import CommandTest

RESOURCE_LIMITS = "ulimit -v 600000 -t 30; "


class Limits(CommandTest):
    def test_unbounded_line_is_rejected(self):
        result = self.run_shell(RESOURCE_LIMITS + "flamediff a - < <(tr '\\0' x < /dev/zero)", status=2)
        self.assert_error_line(result, "stdin:1: the line is longer than 64 MiB")

    def test_repeated_stacks_use_constant_memory(self):
        stream = "yes $'main;a;b 1\\nmain;c 2' | head -30000000"
        result = self.run_shell(f"ulimit -v 150000 -t 30; flamediff <({stream}) --format folded")
        self.assertEqual(result.stdout, "main;a;b 15000000\nmain;c 30000000\n")

    def test_maximum_depth_and_many_siblings_in_every_output_format(self):
        deep = ";".join(f"f{i % 1000}" for i in range(100_000))
        wide = "".join(f"main;sibling{i} 1\n" for i in range(200_000))
        self.write_file("a", f"{deep} 100\n{wide}")
        self.write_file("b", f"{deep} 900\n{wide}")
        for mode in ("", "--reverse", "--exact"):
            outputs = "-o d.svg -o d.html -o d.md -o d.json -o d.folded"
            self.run_shell(f"{RESOURCE_LIMITS}flamediff a b {mode} {outputs}")
            self.assertLess(len(self.read_file("d.md")), 65536)

    def test_perl_named_commands_handle_repeats_and_the_maximum_depth(self):
        stream = "yes \"$(seq -f 'main;%0200.0f 1' 600)\" | head -1500000"
        result = self.run_shell(f"ulimit -v 150000 -t 30; flamediff difffolded <({stream}) a | grep -c 2500")
        self.assertEqual(result.stdout, "600\n")
        self.write_file("a", "f;" * 99_999 + "f 100\n")
        self.run_shell(RESOURCE_LIMITS + "flamediff difffolded -z a b | flamediff flamegraph --reverse")
        self.write_file("a", "f;" * 100_000 + "f 100\n")
        self.assert_error_line(self.run_flamediff("flamegraph", "a", status=2), "a:1: a stack is more than")

    def test_out_of_memory_is_reported(self):
        stream = "seq -f 'main;function%.0f 1' 50000000"
        result = self.run_shell(f"ulimit -v 100000 -t 30; flamediff <({stream}) -o d.svg", status=2)
        self.assert_error_line(result, "out of memory")
        self.assertEqual(self.list_files(), ["a", "b"])


if __name__ == "__main__":
    unittest.main()
