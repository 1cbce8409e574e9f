"""Installs the program, and runs the launchers, the CI script and every command in the docs."""

import re
import shutil
import unittest

from support import AFTER, BEFORE, BUILD, ROOT, CommandTest

FORMATS = ROOT / "tests/data/formats"
# The file names that the docs use, and a recording for each.
RECORDINGS = {
    "{}.folded": None,
    "{}.perf": FORMATS / "two-events.perf",
    "{}.txt": FORMATS / "callgraph.txt",
    "{}.pb.gz": FORMATS / "inlined.pb",
    "{}.cpuprofile": FORMATS / "small.cpuprofile",
    "{}.speedscope.json": FORMATS / "two-profiles.speedscope.json",
    "{}.austin": FORMATS / "full.austin",
    "{}.jfr": FORMATS / "binary/jdk25.jfr.zst",
    "{}.callgrind": FORMATS / "text/callgrind.out",
    "{}.heapprofile": FORMATS / "json/small.heapprofile",
    "{}.trace.json": FORMATS / "json/chunks.trace.json",
    "{}.samply.json": FORMATS / "json/samply.json",
    "{}.samply.syms.json": FORMATS / "json/samply.syms.json",
    "{}.bpftrace": FORMATS / "text/bpftrace.txt",
    "{}.dtrace": FORMATS / "text/dtrace.txt",
}


class Installed(CommandTest):
    def setUp(self):
        super().setUp()
        self.run_command("cmake", "--install", BUILD, "--prefix", "first")
        (self.directory / "first").rename(self.directory / "flamediff")

    def write_run(self, name, noise):
        """Writes the example profile with `noise` extra samples, so that no two runs are identical."""
        rows = self.run_flamediff(BEFORE, "--raw-names", "--format", "folded").stdout
        stack = rows.partition("\n")[0].rpartition(" ")[0]
        self.write_file(name, f"{rows}{stack} {noise}\n")

    def test_launchers_work_by_path_symlink_copy_and_perl(self):
        self.run_shell("mv flamediff 'a prefix'; ln -s 'a prefix/libexec/flamediff/flamegraph.pl' link")
        launchers = "'a prefix'/libexec/flamediff"
        expected = self.run_flamediff("flamegraph", "a").stdout
        for script in (
            f"{launchers}/flamegraph.pl a",
            f"PATH=$PWD/{launchers}:/usr/bin flamegraph.pl a",
            "./link a",
            f"cd {launchers}; perl flamegraph.pl ../../../a",
            f"perl -w -I. {launchers}/flamegraph.pl a",
            "perl -w link a",
            f"PATH=/nonexistent {launchers}/flamegraph.pl a",
            f"cp {launchers}/flamegraph.pl copy; ./copy a",
            "perl -w copy a",
        ):
            result = self.run_shell(script)
            self.assertEqual((result.stdout, result.stderr), (expected, ""), script)

    def test_the_manual_page_has_the_options(self):
        self.assertIn("fail\\-above", self.read_file("flamediff/share/man/man1/flamediff.1"))

    def test_every_command_in_the_docs_runs(self):
        for side, folded, runs in (("before", BEFORE, "main"), ("after", AFTER, "pr")):
            for pattern, source in RECORDINGS.items():
                shutil.copy(source or folded, self.directory / pattern.format(side))
            for run in (1, 2, 3):
                self.write_run(f"{runs}-{run}.folded", noise=run + 3 * (side == "after"))
        shutil.copy(FORMATS / "pasted.txt", self.directory)
        pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        blocks = [b for page in pages for b in re.findall(r"(?s)```sh\n(.*?)```", page.read_text())]
        self.assertGreater(len(blocks), 10)
        for block in blocks:
            with self.subTest(block):
                self.run_shell(block)

    def test_the_ci_script_finds_a_regression_between_two_commits(self):
        self.run_shell(
            "git init -q repo; cd repo; git config user.name test; git config user.email test@example.com;"
            "cp ../a profile; git add .; git commit -qm base; git tag base;"
            "cp ../b profile; git commit -qam slower"
        )
        script = f"cd repo; {ROOT}/examples/compare-commits {{}} HEAD 'cp profile \"$PROFILE\"'"
        self.run_shell(script.format("base"), status=1)
        self.assertIn("Cause: `slow`", self.read_file("repo/flamediff-report/diff.md"))
        self.assertIn("means of 3 and 3 runs", self.read_file("repo/flamediff-report/diff.html"))
        self.run_shell(script.format("HEAD"))
        self.assertEqual(self.run_shell("git -C repo worktree list").stdout.count("\n"), 1)


if __name__ == "__main__":
    unittest.main()
