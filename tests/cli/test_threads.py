"""Inputs large enough to start threads. The `thread` preset runs these under ThreadSanitizer."""

import gzip
import os
import random
import unittest

from support import FLAMEDIFF, CommandTest

STACK_COUNT = 30_000


def generate_stacks(seed):
    generator = random.Random(seed)
    for _ in range(STACK_COUNT):
        depth = generator.randrange(4, 12)
        yield [f"module::function_with_a_long_name_{generator.randrange(3**level)}" for level in range(depth)]


def format_folded(seed):
    return "".join(f"{';'.join(stack)} {len(stack)}\n" for stack in generate_stacks(seed))


def format_perf_script(seed):
    return "".join(
        f"app 7 [000] {1 + index / 1000:.6f}: 1000000 cpu-clock:\n"
        + "".join(f"\t4010{level:02x} {name}+0x1 (/bin/app)\n" for level, name in enumerate(reversed(stack)))
        + "\n"
        for index, stack in enumerate(generate_stacks(seed))
    )


class Threads(CommandTest):
    def assert_independent_of_core_count(self, *arguments):
        core = str(min(os.sched_getaffinity(0)))
        parallel = self.run_flamediff(*arguments).stdout
        serial = self.run_command("taskset", "-c", core, FLAMEDIFF, *arguments).stdout
        self.assertGreater(len(parallel), 1000)
        self.assertTrue(parallel == serial, f"the output of {arguments} depends on the core count")

    def test_frames_matched_across_checkouts_and_builds(self):
        for build, name in enumerate("abc"):
            rows = (
                f"main;f{index} (/{name}/lib{index % 50}.go:7);app.g{index // 2}.func{index % 2 + build}"
                f" {1 + index % (3 + build)}\n"
                for index in range(STACK_COUNT // 2)
            )
            self.write_file(name, "".join(rows))
        self.assert_independent_of_core_count("a", "b", "--vs", "c", "--format", "folded")

    def test_folded_stacks(self):
        self.write_file("a", format_folded(1))
        self.write_file("b", gzip.compress(format_folded(2).encode(), compresslevel=1))
        for arguments in (
            "a b -o d.html -o d.md -o d.json --format svg",
            "a b --format folded",
            "a --reverse",
            "a b -n --common --format html",
            "difffolded a b",
            "difffolded -p -z a b",
            "flamegraph --minwidth 0.01 a",
        ):
            with self.subTest(arguments):
                self.assert_independent_of_core_count(*arguments.split())

    def test_perf_script(self):
        self.write_file("a", format_perf_script(1))
        self.assert_independent_of_core_count("a")
        self.assert_independent_of_core_count("stackcollapse-perf", "a")


if __name__ == "__main__":
    unittest.main()
