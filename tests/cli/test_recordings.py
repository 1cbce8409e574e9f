"""Records with the real JDK, Valgrind, Node and perf, and compares with each tool's own report."""

import collections
import gzip
import json
import re
import unittest

from support import AFTER, BEFORE, CommandTest

C_PROGRAM = """
static volatile unsigned long result;
__attribute__((noinline)) void hash(long count) { for (long i = 0; i < count; i++) result += i; }
__attribute__((noinline)) void parse(void) { hash(3 * COUNT); result++; }
__attribute__((noinline)) void render(void) { hash(COUNT); result++; }
int main(void) { parse(); render(); }
"""
JAVA_PROGRAM = """
class Work {
  static volatile Object result;
  static long hash(int count) { return count < 2 ? 1 : hash(count - 1) + hash(count - 2); }
  public static void main(String[] arguments) {
    for (long end = System.nanoTime() + 500_000_000; System.nanoTime() < end;) {
      result = new long[1000 + (int) hash(16) % 2];
    }
  }
}
"""
NODE_PROGRAM = """
function hash(count) {
  let value = 1;
  for (let i = 0; i < count; i++) value = (value * 31 + i) | 0;
  return value;
}
globalThis.rows = [hash(2e7), Array.from({ length: 30000 }, (_, i) => `row ${i}`)];
"""


class Recordings(CommandTest):
    def read_report(self, *arguments):
        return json.loads(self.run_flamediff(*arguments, "--format", "json").stdout)

    def read_stacks(self, *arguments, **options):
        rows = self.run_flamediff(*arguments, "--raw-names", "--format", "folded", **options).stdout
        return {stack: float(value) for stack, _, value in (row.rpartition(" ") for row in rows.splitlines())}

    def compile_c_program(self, count):
        self.write_file("work.c", C_PROGRAM)
        self.run_command("gcc", "-O1", "-fno-omit-frame-pointer", f"-DCOUNT={count}", "work.c", "-o", "work")

    def test_jfr_stacks_equal_those_of_jfr_print(self):
        self.write_file("Work.java", JAVA_PROGRAM)
        self.run_command("javac", "Work.java")
        self.run_command("java", "-XX:StartFlightRecording=filename=a.jfr,settings=profile", "Work")
        for metric, event_name in (("cpu", "jdk.ExecutionSample"), ("alloc", "jdk.ObjectAllocationSample")):
            output = self.run_shell(f"jfr print --json --stack-depth 64 --events {event_name} a.jfr").stdout
            expected = collections.Counter()
            for event in json.loads(output)["recording"]["events"]:
                trace = event["values"]["stackTrace"] or {"frames": [], "truncated": False}
                methods = [frame["method"] for frame in reversed(trace["frames"])]
                names = [f"{method['type']['name']}.{method['name']}" for method in methods] or ["[unknown]"]
                stack = ";".join(["[truncated]"] * trace["truncated"] + names).replace("/", ".")
                expected[stack] += event["values"].get("weight", 1)
            self.assertEqual(self.read_stacks("a.jfr", "--metric", metric), +expected)

    def test_callgrind_costs_equal_those_of_callgrind_annotate(self):
        self.compile_c_program(count=100_000)
        record = "valgrind -q --tool=callgrind --callgrind-out-file={} ./work"
        self.run_shell(record.format("plain"))
        self.run_shell(record.format("callers --separate-callers=100"))
        annotate = "callgrind_annotate --auto=no --show-percs=no --inclusive=yes plain"
        annotation = self.run_shell(annotate).stdout
        for file_name in ("plain", "callers"):
            report = self.read_report(file_name)
            totals = {function["name"]: function["total"]["after"] for function in report["functions"]}
            totals["TOTALS"] = report["after"]["total"]
            for name in ("TOTALS", "parse", "render", "hash"):
                expected = re.search(rf"(?m)^ *([\d,]+) .*[: ]{name}\b", annotation)[1]
                self.assertEqual(totals[name], int(expected.replace(",", "")), name)

    def test_chrome_trace_equals_the_cpuprofile_of_the_same_run(self):
        self.write_file("work.js", NODE_PROGRAM)
        self.run_shell(
            "node --cpu-prof --cpu-prof-name a.cpuprofile --trace-event-file-pattern a.json"
            " --trace-event-categories disabled-by-default-v8.cpu_profiler work.js"
        )
        expected, actual = (self.read_report(name) for name in ("a.cpuprofile", "a.json"))
        self.assertEqual(*([row["name"] for row in report["functions"][:3]] for report in (actual, expected)))
        self.assertEqual(actual["after"]["samples"], expected["after"]["samples"])

    def test_heapprofile_total_is_the_sum_of_self_sizes(self):
        self.write_file("work.js", NODE_PROGRAM)
        self.run_shell("node --heap-prof --heap-prof-interval 16384 --heap-prof-name a.heapprofile work.js")
        sizes = re.findall(r'"selfSize":(\d+)', self.read_file("a.heapprofile"))
        self.assertEqual(self.read_report("a.heapprofile")["after"]["total"], sum(map(int, sizes)))

    def test_perf_data_equals_perf_script(self):
        self.compile_c_program(count=20_000_000)
        self.run_shell("perf record -qN -e cpu-clock:u -g -o perf.data ./work; perf script > a.perf")
        expected = self.read_stacks("a.perf")
        self.assertIn("hash", "".join(expected))
        data = (self.directory / "perf.data").read_bytes()
        self.write_file("$(touch x) -v.data", data)
        self.write_file("compressed", gzip.compress(data))
        for name in ("perf.data", "$(touch x) -v.data", "compressed"):
            self.assertEqual(self.read_stacks(name), expected, name)
        self.assertNotIn("x", self.list_files())

        self.write_file("truncated", data[:2000])
        self.assert_error_line(self.run_flamediff("truncated", status=2), "byte 2000: the file is cut off")
        self.run_shell("perf record -qN -e cpu-clock:u -g -o - ./work | head -c -301 > truncated")
        self.assert_error_line(self.run_flamediff("truncated", status=2), "the file is cut off")
        result = self.run_flamediff("perf.data", status=2, env={"PATH": str(self.directory)})
        self.assert_error_line(result, "requires perf, which is not on PATH")

    def test_perf_failure_discards_its_partial_output(self):
        self.write_file("perf.data", b"PERFILE2" + (16).to_bytes(8, "little"))
        script = "#!/bin/sh\necho 'a 1 1.0: 1 cycles: 10 f (a)'; echo 'bad record' >&2; exit 3\n"
        self.write_file("perf", script)
        (self.directory / "perf").chmod(0o755)
        result = self.run_flamediff("perf.data", status=2, env={"PATH": str(self.directory)})
        self.assert_error_line(result, "perf script exited with status 3: bad record")

    def test_flame_graphs_read_back_as_the_profile(self):
        expected = self.read_stacks(BEFORE)
        self.run_shell(f"flamediff {BEFORE} --raw-names --format folded > a.folded")
        for command in ("flamegraph --minwidth 0", "flamegraph --minwidth 0 --inverted", "--raw-names"):
            self.run_shell(f"flamediff {command} a.folded > a.svg")
            self.assertEqual(self.read_stacks("a.svg"), expected, command)

    def test_flame_graphs_give_the_leading_cause_of_their_profiles(self):
        self.run_flamediff(BEFORE, "-o", "before.svg")
        self.run_flamediff(AFTER, "-o", "after.svg")
        expected = self.read_report(BEFORE, AFTER)["causes"][0]
        self.assertEqual(self.read_report("before.svg", "after.svg")["causes"][0], expected)
        self.run_flamediff("before.svg", "after.svg", "-o", "diff.svg")
        self.assert_error_line(self.run_flamediff("diff.svg", status=2), "already compares two profiles")


if __name__ == "__main__":
    unittest.main()
