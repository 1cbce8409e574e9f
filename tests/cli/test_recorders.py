"""`flamediff run` with real profilers."""

import json
import unittest

from git_support import RepositoryTest
from support import FLAMEDIFF

NODE_BENCHMARK = """
const { Worker, isMainThread } = require("node:worker_threads");
function parse(n) { let s = 1; for (let i = 0; i < n; i++) s = (s * 31 + i) | 0; return s; }
function render(n) { let s = 2; for (let i = 0; i < n; i++) s = (s * 33 + i) | 0; return s; }
function runInWorker() { for (let k = 0; k < 100; k++) parse(%d * 3e5), render(1e6); }
if (isMainThread) new Worker(__filename); else runInWorker();
"""
C_BENCHMARK = """
volatile unsigned sum;
void parse(int n) { for (int i = 0; i < n; i++) sum += i; }
void render(int n) { for (int i = 0; i < n; i++) sum += i; }
int main(void) { parse(%d * 100000); render(900000); }
"""
# Prints results as `go test` does, and logs the flags that select a benchmark and its iterations.
FAKE_GO = r"""
for word; do
  case $previous in -cpuprofile | -output) cp profile "$word" ;; esac
  case $word in -bench=^* | -benchtime=*x) printf '%s ' "$word" >> "$GO_LOG" ;; esac
  previous=$word
done
cat results
"""


class Recorders(RepositoryTest):
    def get_report(self, *arguments, **options):
        command = [FLAMEDIFF, "run", "--base=HEAD~", "--format=json", *arguments]
        return json.loads(self.run_in_repository(*command, **options).stdout)

    def test_node_finds_a_regression_in_a_worker_thread(self):
        for factor in (1, 8):
            self.commit_files({"bench.js": NODE_BENCHMARK % factor})
        report = self.get_report("--fail-above=10", "--", "node", "bench.js", status=1)
        self.assertEqual(report["causes"][0]["frame"], "parse bench.js")

    def test_callgrind_counts_every_process(self):
        for factor in (1, 2):
            self.commit_files({"bench.c": C_BENCHMARK % factor})
        added_counts = []
        for command in ("./bench", "./bench; ./bench"):
            report = self.get_report(
                "--build=gcc bench.c -o bench", "--profiler=callgrind", "--min-runs=1", "--fail-above=2",
                "--", command, status=1,
            )
            [cause] = report["causes"]
            self.assertRegex(cause["frame"], r"^parse\b")
            self.assertNotIn(str(self.temporary_directory), json.dumps(report))
            added_counts.append(cause["after"] - cause["before"])
        self.assertEqual(added_counts[0] % 100000, 0)
        self.assertEqual(added_counts[1], 2 * added_counts[0])

    def test_go_runs_the_iteration_counts_of_the_base_on_both_sides(self):
        self.install_program("go", FAKE_GO)
        self.commit_files({"results": "BenchmarkA-8   \t  1200\t 95.1 ns/op\n"
                                      "BenchmarkB/n+1-8 \tlog\n 7\t 2 ns/op\n"})
        self.commit_files({"results": "BenchmarkA-8 \t 600\t 1 ns/op\nBenchmarkB/n+1-8 \t 9\t 2 ns/op\n"
                                      "BenchmarkNew-8 \t 5\t 2 ns/op\n"})
        report = self.get_report("--min-runs=1", "--", "go test -bench .", GO_LOG=str(self.directory / "log"))
        expected = r"-bench=^BenchmarkA(-8)?$ -benchtime=1200x -bench=^BenchmarkB$/^n\+1(-8)?$ -benchtime=7x "
        self.assertEqual(self.read_file("log"), 2 * expected)
        self.assertIn("BenchmarkNew-8 (after)", " ".join(report["warnings"]))


if __name__ == "__main__":
    unittest.main()
