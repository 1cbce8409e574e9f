"""`flamediff run`: checkouts, rounds, failures and cancellation."""

import json
import os
import pty
import signal
import subprocess
import time
import unittest
from pathlib import Path

from git_support import COPY_PROFILE, FAST_PROFILE, SLOW_PROFILE, RepositoryTest
from support import FLAMEDIFF


def is_process_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class RunTest(RepositoryTest):
    def run_benchmarks(self, *arguments, **options):
        result = self.run_in_repository(FLAMEDIFF, "run", *arguments, **options)
        self.assert_cleaned_up()
        return result

    def get_report(self, *arguments, **options):
        return json.loads(self.run_benchmarks("--format=json", *arguments, **options).stdout)

    def assert_cleaned_up(self):
        self.assertEqual(list(self.temporary_directory.glob("flamediff-*")), [])
        self.assertEqual(len(self.run_git("worktree", "list").splitlines()), 1)

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)


class Checkouts(RunTest):
    def test_a_regression_exits_with_1_and_the_reports_name_the_recording(self):
        head_commit = self.commit_files({"profile": SLOW_PROFILE})
        outputs = [self.directory / f"diff.{extension}" for extension in ("md", "svg", "html", "json")]
        result = self.run_benchmarks(
            "--base=HEAD~", "--fail-above=5", *(f"-o{path}" for path in outputs), "--", COPY_PROFILE, status=1
        )
        for text in (result.stdout, *(path.read_text() for path in outputs)):
            for expected in (self.base_commit[:8], head_commit[:8], "own profiler", "in 3 rounds"):
                self.assertIn(expected, text)
        self.assertEqual(result.stderr.count("] round "), 3)

    def test_the_base_is_the_merge_base(self):
        self.run_git("branch", "topic")
        self.commit_files({"profile": SLOW_PROFILE})
        self.run_git("switch", "topic")
        self.commit_files({"unrelated": ""})
        report = self.get_report("--base=main", "--", COPY_PROFILE)
        self.assertEqual((report["before"]["total"], report["after"]["total"]), (90000, 90000))

    def test_a_base_that_contains_the_head_is_an_error(self):
        self.commit_files({"profile": SLOW_PROFILE})
        result = self.run_benchmarks("--base=main", "--head=main~", "--", COPY_PROFILE, status=2)
        self.assertIn("both sides would be that commit", result.stderr)

    def test_uncommitted_changes_are_measured_and_left_intact(self):
        self.commit_files({"deleted.part": "main;deleted 7\n", "staged.part": "", ".gitignore": "ignored*"})
        self.write_repository_files({"staged.part": "main;staged 100\n"})
        self.run_git("add", "staged.part")
        self.write_repository_files(
            {"profile": SLOW_PROFILE, "new file.part": "main;new 20\n", "ignored.part": "main;ignored 3\n"}
        )
        (self.repository / "deleted.part").unlink()

        def read_all_files():
            return {path: path.read_bytes() for path in self.repository.rglob("*") if path.is_file()}

        expected_files = read_all_files()
        # A git hook gets GIT_INDEX_FILE.
        report = self.get_report(
            "--base=HEAD", "--build=cat profile *.part > built; git add built", "--", 'cp built "$PROFILE"',
            GIT_INDEX_FILE=str(self.repository / ".git/index"),
        )
        self.assertEqual((report["before"]["total"], report["after"]["total"]), (90007, 110120))
        actual_files = read_all_files()
        self.assertEqual({path: actual_files[path] for path in expected_files}, expected_files)
        self.assertFalse((self.repository / "built").exists())

    def test_commands_run_in_the_same_subdirectory_of_each_checkout(self):
        self.commit_files({"package/profile": SLOW_PROFILE})
        self.commit_files({"package/profile": FAST_PROFILE})
        report = self.get_report("--base=HEAD~", "--", "cp", "profile", "$PROFILE", subdirectory="package")
        self.assertEqual((report["before"]["total"], report["after"]["total"]), (110000, 90000))

    def test_absolute_paths_into_the_repository_refer_to_each_checkout(self):
        self.environment["TMPDIR"] = str(self.directory)
        self.commit_files({"profile": SLOW_PROFILE})
        for command in (f'cp {self.repository}/profile "$PROFILE"', 'cp "$WORKSPACE/profile" "$PROFILE"'):
            report = self.get_report("--base=HEAD~", "--", command, WORKSPACE=str(self.repository))
            self.assertEqual((report["before"]["total"], report["after"]["total"]), (90000, 110000))

    def test_source_files_of_the_working_tree_in_a_profile_are_an_error(self):
        self.commit_files({"app.py": "", "profile": f"main ({self.repository}/app.py:3) 100\n"})
        result = self.run_benchmarks("--base=HEAD", "--", COPY_PROFILE, status=2)
        self.assertIn("app.py from the working tree", result.stderr)

    def test_submodules_are_checked_out_at_each_sides_commit(self):
        self.run_git("submodule", "add", str(self.repository), "library")
        self.commit_files({"unrelated": ""})
        self.write_repository_files({"library/profile": SLOW_PROFILE})
        self.run_git("-C", "library", "commit", "--all", "--message=Slow down")
        report = self.get_report("--base=HEAD", "--", 'cp library/profile "$PROFILE"')
        self.assertEqual((report["before"]["total"], report["after"]["total"]), (90000, 110000))
        self.assertEqual(len(self.run_git("-C", "library", "worktree", "list").splitlines()), 1)


class Rounds(RunTest):
    def list_logging_commands(self, before_path, after_path):
        return [
            f'--before=printf A >> ../order; cp {before_path} "$PROFILE"',
            f'--after=printf B >> ../order; cp {after_path} "$PROFILE"',
        ]

    def test_rounds_alternate_after_a_warm_up_and_take_min_runs_without_a_gate(self):
        commands = self.list_logging_commands("profile", "profile")
        self.run_benchmarks(*commands, "--build=printf + >> ../order", "--min-runs=4", "--max-runs=9")
        self.assertEqual(self.read_file("order"), "+AB" + "ABBAABBA")

    def test_an_undecided_gate_takes_max_runs_and_exits_with_2(self):
        self.write_file("few", "main;f 3\nmain;g 2\n")
        commands = self.list_logging_commands("../few", "../few")
        report = self.get_report(*commands, "--sample-weight=1", "--fail-above=1", "--max-runs=6", status=2)
        self.assertEqual((report["gate"]["result"], report["before"]["runs"]), ("blind", 6))

    def test_a_decided_gate_stops_at_min_runs(self):
        report = self.get_report(*self.list_logging_commands("profile", "profile"), "--fail-above=10")
        self.assertEqual((report["gate"]["result"], report["before"]["runs"]), ("pass", 3))

    def test_a_suite_repeats_until_its_last_benchmark_is_decided(self):
        self.write_file("suite", "main;bench_large;f 90000\nmain;bench_small;g 5\n")
        report = self.get_report(
            *self.list_logging_commands("../suite", "../suite"), "--sample-weight=1", "--split=bench_",
            "--fail-above=10", "--max-runs=5", status=2,
        )
        self.assertEqual(
            [(row["name"], row["gate"]["result"], row["before"]["runs"]) for row in report["benchmarks"]],
            [("bench_small", "blind", 5), ("bench_large", "pass", 3)],
        )
        self.assertIn("bench_small is undecided", report["gate"]["reason"])

    def test_kept_profiles_are_never_overwritten(self):
        arguments = ["--base=HEAD", "--keep-profiles=../kept", "--min-runs=2", "--", COPY_PROFILE]
        self.run_benchmarks(*arguments)
        self.assertEqual(
            sorted(path.name for path in (self.directory / "kept").iterdir()),
            ["after-01.profile", "after-02.profile", "before-01.profile", "before-02.profile"],
        )
        self.assertIn("--keep-profiles", self.run_benchmarks(*arguments, status=2).stderr)
        self.assertEqual(self.read_file("kept/after-02.profile"), FAST_PROFILE)

    def test_a_terminal_gets_one_updating_line(self):
        primary, secondary = pty.openpty()
        self.addCleanup(os.close, primary)
        subprocess.run(
            [FLAMEDIFF, "run", "--base=HEAD", "--format=text", "--", COPY_PROFILE], cwd=self.repository,
            env={**self.environment, "TERM": "xterm"}, stdout=subprocess.DEVNULL, stderr=secondary,
            check=True,
        )
        output = os.read(primary, 1 << 16).decode()
        os.close(secondary)
        self.assertRegex(output, r"\r\x1b\[K\[\d+:\d\d\] round 2 of 3: [^\n]*\r\x1b\[K")


class Failures(RunTest):
    def test_a_failed_command_exits_with_2_and_shows_its_output(self):
        self.write_file("diff.svg", "earlier")
        for arguments, expected in (
            (["--build=echo no $((6*7)); exit 1", "--", COPY_PROFILE], "| no 42\nflamediff: --build of"),
            (["--", "echo no $((6*7)) >&2; exit 1 # $PROFILE"], "| no 42\nflamediff: the benchmark"),
            (["--", "kill -SEGV $$ # $PROFILE"], "signal 11"),
            (["--", "true $PROFILE"], "did not write the file $PROFILE"),
            (["--", "./bench", "$PROFILE"], "create it with --build"),
            (["--head=absent", "--", COPY_PROFILE], "--head 'absent' is not a commit"),
        ):
            result = self.run_benchmarks("--base=HEAD", "-o../diff.svg", *arguments, status=2)
            self.assertIn(expected, result.stderr)
        self.assertEqual(self.read_file("diff.svg"), "earlier")

    def test_a_missing_profiler_is_reported_with_the_remedy(self):
        for name, remedy in (("perf", "linux-perf"), ("callgrind", "valgrind,"), ("py-spy", "pip install")):
            result = self.run_benchmarks("--before=a", "--after=b", f"--profiler={name}", status=2, PATH="")
            self.assertIn(remedy, result.stderr)

    def test_a_refusal_by_the_kernel_is_reported_with_the_remedy(self):
        self.install_program("perf", "echo 'perf_event_paranoid setting is 4:' >&2; exit 255")
        result = self.run_benchmarks("--base=HEAD", "--", "./bench", status=2)
        self.assertIn("| perf_event_paranoid setting is 4:\n", result.stderr)
        self.assertIn("sysctl kernel.perf_event_paranoid=1", result.stderr)

    def test_usage_errors(self):
        for arguments, expected in (
            ([], "give either"),
            (["--before=a"], "give either"),
            (["--base=HEAD", "node", "bench.js"], "put -- before"),
            (["--head=HEAD", "--before=a", "--after=b"], "--head needs --base"),
            (["--base=HEAD", "--", " "], "command is empty"),
            (["--before=node a", "--after=python b"], "set --profiler"),
            (["--base=HEAD", "--min-runs=5", "--max-runs=4", "--", "a"], "greater than --max-runs"),
            (["--base=HEAD", "--timeout=soon", "--", "a"], "takes a duration"),
        ):
            self.assert_error_line(self.run_benchmarks(*arguments, status=2), expected)


class Cancellation(RunTest):
    def get_blocking_command(self, run_count):
        """After `run_count` runs, blocks in a process group of its own that ignores SIGTERM."""
        self.write_file("count", "")
        self.write_file("block", f"trap '' TERM; echo $$ > {self.directory}/pid; exec sleep 300")
        return (
            f"echo >> {self.directory}/count; {COPY_PROFILE};"
            f"if (($(wc -l < {self.directory}/count) > {run_count})); then"
            f" timeout 300 sh {self.directory}/block; fi"
        )

    def test_a_signal_terminates_the_children_and_removes_the_worktrees(self):
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            self.write_file("pid", "")
            with subprocess.Popen(
                [FLAMEDIFF, "run", "--base=HEAD", "--", self.get_blocking_command(3)], cwd=self.repository,
                env=self.environment, stderr=subprocess.DEVNULL,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
                self.wait_until(lambda: self.read_file("pid"))
                process.send_signal(signal_number)
                self.assertEqual(process.wait(60), -signal_number)
            self.wait_until(lambda: not is_process_running(int(self.read_file("pid"))))
            self.assert_cleaned_up()

    def test_a_timeout_reports_the_finished_rounds(self):
        result = self.run_benchmarks(
            "--base=HEAD", "--timeout=8s", "--format=json", "--keep-profiles=../kept", "--",
            self.get_blocking_command(2 + 2 * 2 + 1),
        )
        self.assertEqual(json.loads(result.stdout)["after"]["runs"], 2)
        self.assertIn("--timeout of 8 s expired during round 3", result.stderr)
        self.assertEqual(len(list((self.directory / "kept").iterdir())), 4)
        self.wait_until(lambda: not is_process_running(int(self.read_file("pid"))))

    def test_a_timeout_before_the_first_round_is_an_error(self):
        result = self.run_benchmarks("--base=HEAD", "--timeout=0.5", "--", "sleep 300 # $PROFILE", status=2)
        self.assertIn("before the first round finished", result.stderr)


if __name__ == "__main__":
    unittest.main()
