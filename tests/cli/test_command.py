"""Arguments, outputs and failures of the main command."""

import json
import os
import pty
import subprocess
import time
import unittest

from support import FLAMEDIFF, CommandTest


class Outputs(CommandTest):
    def test_multiple_outputs_from_piped_input(self):
        result = self.run_shell("flamediff - <(gzip <b) -o d.svg -o d.html -o d.md -o d.json <a")
        self.assertIn("slow adds 22.2% (20.5% to 23.9%): self 1,000 → 3,000 (+200%)", result.stdout)
        prefixes = [self.read_file(f"d.{kind}")[:5] for kind in ("svg", "html", "md", "json")]
        self.assertEqual(prefixes, ["<?xml", "<!DOC", "## Pr", '{\n  "'])

    def test_stdout_format_defaults_to_svg(self):
        svg = self.run_flamediff("a", "b").stdout
        self.assertTrue(svg.startswith("<?xml"))
        self.assertEqual(self.run_flamediff("a", "b", "-o", "/dev/stdout").stdout, svg)
        self.assertIn("Slower", self.run_flamediff("a", "b", "-o", "out", "--format=json").stdout)
        self.assertEqual(json.loads(self.read_file("out"))["verdict"], "regression")

    def test_values_may_be_attached_or_start_with_a_dash(self):
        self.write_file("-b.x", self.read_file("b"))
        self.run_flamediff("-zZ0.5", "-o./d.svg", "--title", "-n.a,b", "--subtitle", "--", "a", "--", "-b.x")
        self.assertIn(">-n.a,b", self.read_file("d.svg"))

    def test_fifo_and_symlink_outputs_are_not_replaced(self):
        self.run_shell("mkfifo p; ln -s real l; cat p >received & flamediff a b -o p -o l; wait")
        self.assertTrue((self.directory / "p").is_fifo() and (self.directory / "l").is_symlink())
        self.assertEqual(self.read_file("received"), self.read_file("real"))

    def test_failed_gate_prints_one_line_and_writes_outputs(self):
        result = self.run_flamediff("a", "b", "--fail-above", "5", "-o", "d.json", status=1)
        self.assert_error_line(result, "+22.2% (+20.5% to +23.9%), above the limit")
        self.assertEqual(json.loads(self.read_file("d.json"))["gate"]["result"], "fail")
        self.run_flamediff("a", "a", "--vs", "b", "b", "--fail-above", "25%")
        self.assert_error_line(self.run_flamediff("a", "a", "--fail-above=0.1", status=2), "blind")

    def run_on_terminal(self, script, **variables):
        master_fd, slave_fd = pty.openpty()
        environment = {"PATH": f"{FLAMEDIFF.parent}:/usr/bin:/bin", **variables}
        subprocess.run(
            ["bash", "-c", script], cwd=self.directory, stdout=slave_fd, stderr=slave_fd, env=environment
        )
        output = os.read(master_fd, 65536).decode()
        os.close(master_fd)
        os.close(slave_fd)
        return output

    def test_terminal_output_has_color_and_escapes_control_bytes(self):
        self.write_file("b", self.read_file("b").replace("slow", "\x1b]0;x\x07"))
        self.assertIn("\x1b[31m", self.run_on_terminal("flamediff a b"))
        self.assertNotIn("\x1b", self.run_on_terminal("flamediff a b", NO_COLOR="1"))

    def test_progress_shows_on_a_terminal_only(self):
        script = "flamediff a <(sleep 1.5; cat b) -o d.svg"
        self.assertIn("Reading:", self.run_on_terminal(script))
        self.assertNotIn("Reading:", self.run_on_terminal(script, CI="true"))
        self.assertEqual(self.run_shell(script).stderr, "")


class Failures(CommandTest):
    def test_errors_print_one_line_and_preserve_the_output_file(self):
        self.write_file("empty", "# nothing\n")
        self.write_file("zeros", "main 0\n")
        self.write_file("d.svg", "old")
        for arguments, message in {
            "a missing": "missing: No such file",
            "a empty": "empty: no stacks",
            "a zeros": "zeros: every count is zero",
            "a .": ". is a directory",
            "a b a": "flamediff a b --vs a",
            "a b --vs": "both sides",
            "a b -o ./b": "also an input",
            "a b -o no/d.md": "cannot write no/d.md",
            "a b -o /dev/full": "No space left",
            "a b --normalise": "did you mean --normalize?",
            "a b -q": "unknown option -q",
            "a b --file b": "unknown option --file",
            "a b --exact=no": "--exact takes no value",
            "a b --width": "--width needs a value",
            "a b -Z-0.5": "not '-0.5'",
            "a b --width 1.5x": "--width takes a number",
            "a b --focus (": "bad regular expression",
            "a b --focus nothing": "no stack is left",
            "a b --rename a=\\2": "--rename",
            "a --fail-above 5": "one side",
        }.items():
            with self.subTest(arguments):
                result = self.run_flamediff("-o", "d.svg", *arguments.split(), status=2)
                self.assert_error_line(result, message)
                self.assertEqual(self.read_file("d.svg"), "old")
                self.assertEqual(self.list_files(), ["a", "b", "d.svg", "empty", "zeros"])

    def test_write_error_preserves_the_output_file(self):
        self.write_file("d.svg", "old")
        result = self.run_shell("ulimit -f 4; flamediff a b -o d.svg", status=2)
        self.assert_error_line(result, "d.svg")
        self.assertEqual((self.read_file("d.svg"), self.list_files()), ("old", ["a", "b", "d.svg"]))

    def test_closed_pipe_prints_no_error(self):
        self.write_file("c", "".join(f"main;function{i} 1\n" for i in range(100_000)))
        self.assertEqual(self.run_shell("flamediff c --format folded -o d.md | head -1").stderr, "")
        self.assertIn("d.md", self.list_files())

    def test_sigterm_removes_temporary_files(self):
        os.mkfifo(self.directory / "p")  # It has no reader, so the command blocks on opening it.
        command = [FLAMEDIFF, "a", "b", "-o", "d.svg", "-o", "p"]
        with subprocess.Popen(command, cwd=self.directory) as process:
            while len(self.list_files()) < 4 and process.poll() is None:
                time.sleep(0.01)
            process.terminate()
        self.assertEqual((process.returncode, self.list_files()), (-15, ["a", "b", "p"]))


if __name__ == "__main__":
    unittest.main()
