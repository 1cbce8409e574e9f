#!/usr/bin/env python3
"""Measures the decisions of `flamediff run --fail-above 2` beside a random busy loop.

Each workload spends equal time in five stages. The change `local` gives one stage 25% more
iterations, and `uniform` gives every stage 5% more, so both add 5% to the stages' work.
"""

import argparse
import json
import multiprocessing
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from string import Template

STAGE_COUNT = 5
FIXED_ROUND_COUNT = 3
LIMIT_OPTION = "--fail-above=2"
ITERATION_FACTORS = {
    "none": [1.0] * STAGE_COUNT,
    "local": [1.25] + [1.0] * (STAGE_COUNT - 1),
    "uniform": [1.05] * STAGE_COUNT,
}


@dataclass(frozen=True)
class Workload:
    file_name: str
    run_arguments: list[str]
    iteration_count: int
    stage_template: str
    program_template: str


# A stage hashes and updates random entries of a 1 MiB table, which a competing process evicts.
WORKLOADS = {
    "cpp": Workload(
        "bench.cpp",
        ["--build=g++ -O1 -fno-omit-frame-pointer bench.cpp -o bench", "--", "./bench"],
        130_000,
        """[[gnu::noinline]] void stage_$index(int count) {
  for (int i = 0; i < count; ++i) state = state * 1664525 + (table[state >> 14] += state + $index);
}
""",
        """unsigned table[1 << 18], state = 1;
$stages
int main() {
  for (int batch = 0; batch < 100; ++batch) { $calls }
}
""",
    ),
    "node": Workload(
        "bench.js",
        ["--", "node", "bench.js"],
        130_000,
        """function stage_$index(count) {
  let state = table[0] + 1 | 0;
  for (let i = 0; i < count; ++i) {
    state = Math.imul(state, 1664525) + (table[state >>> 14] += state + $index) | 0;
  }
  table[0] = state;
}
""",
        """const table = new Int32Array(1 << 18);
$stages
for (let batch = 0; batch < 100; ++batch) { $calls }
""",
    ),
}


@dataclass(frozen=True)
class Trial:
    result: str
    round_count: int
    seconds: float
    fixed_result: str
    fixed_seconds: float


def run_busy_loop(seed: int) -> None:
    """Alternates between spinning and sleeping, for exponential durations with a mean of 2 s."""
    generator = random.Random(seed)
    while True:
        deadline = time.monotonic() + generator.expovariate(0.5)
        while time.monotonic() < deadline:
            pass
        time.sleep(generator.expovariate(0.5))


def commit_workload(repository: Path, workload: Workload, change: str) -> None:
    stages = [Template(workload.stage_template).substitute(index=index) for index in range(STAGE_COUNT)]
    calls = [
        f"stage_{index}({round(workload.iteration_count * factor)});"
        for index, factor in enumerate(ITERATION_FACTORS[change])
    ]
    source = Template(workload.program_template).substitute(stages="".join(stages), calls=" ".join(calls))
    (repository / workload.file_name).write_text(source)
    git = ["git", "-C", str(repository), "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    subprocess.run([*git, "add", "--all"], check=True)
    subprocess.run([*git, "commit", "--quiet", "--allow-empty", "--message", change], check=True)


def run_trial(flamediff: Path, repository: Path, workload: Workload, profile_directory: Path) -> Trial:
    """Also compares the first three rounds alone, as a script with a fixed round count would."""
    start_time = time.monotonic()
    process = subprocess.run(
        [flamediff, "run", "--base=HEAD~", LIMIT_OPTION, "--format=json",
         f"--keep-profiles={profile_directory}", *workload.run_arguments],
        cwd=repository, capture_output=True, text=True,
    )
    seconds = time.monotonic() - start_time
    fixed_time = re.search(rf"\[(\d+):(\d+)\] round {FIXED_ROUND_COUNT} ", process.stderr)
    if not process.stdout or not fixed_time:
        raise SystemExit(process.stderr)
    report = json.loads(process.stdout)
    before_paths, after_paths = (
        sorted(profile_directory.glob(f"{side}-*"))[:FIXED_ROUND_COUNT] for side in ("before", "after")
    )
    fixed_process = subprocess.run(
        [flamediff, LIMIT_OPTION, "--format=json", *before_paths, "--vs", *after_paths], capture_output=True
    )
    return Trial(
        report["gate"]["result"], report["after"]["runs"], seconds,
        json.loads(fixed_process.stdout)["gate"]["result"], 60 * int(fixed_time[1]) + int(fixed_time[2]),
    )


def format_counts(results: list[str]) -> str:
    counts = Counter(results)
    return " / ".join(str(counts[result]) for result in ("fail", "pass", "blind"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flamediff", type=Path)
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("change", choices=ITERATION_FACTORS)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1, help="of the busy loop")
    parser.add_argument("--keep-profiles", type=Path, help="a new directory for the recordings")
    arguments = parser.parse_args()
    workload = WORKLOADS[arguments.workload]

    trials = []
    with tempfile.TemporaryDirectory() as directory:
        repository = Path(directory, "repository")
        subprocess.run(["git", "init", "--quiet", repository], check=True)
        commit_workload(repository, workload, "none")
        commit_workload(repository, workload, arguments.change)
        multiprocessing.Process(target=run_busy_loop, args=(arguments.seed,), daemon=True).start()
        for index in range(arguments.trials):
            profile_directory = Path(arguments.keep_profiles or directory, str(index)).resolve()
            trials.append(run_trial(arguments.flamediff.resolve(), repository, workload, profile_directory))
            print(f"{trials[-1]}, load average {os.getloadavg()[0]:.1f}", flush=True)

    print(
        f"fail / pass / blind: {format_counts([trial.result for trial in trials])}",
        f"in a median of {statistics.median(trial.round_count for trial in trials):g} rounds",
        f"and {statistics.median(trial.seconds for trial in trials):.0f} s;",
        f"three fixed rounds: {format_counts([trial.fixed_result for trial in trials])}",
        f"in {statistics.median(trial.fixed_seconds for trial in trials):.0f} s",
    )


if __name__ == "__main__":
    main()
