"""Times whole shell commands side by side."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping
from typing import NamedTuple

MIN_ROUNDS = 5
MIN_SECONDS_PER_COMMAND = 0.2
# A command takes no further turn once it has used this much, or has run this long once.
MAX_SECONDS_PER_COMMAND = 2.5
MAX_SECONDS_PER_RUN = 5.0


class Timing(NamedTuple):
    seconds: float
    megabytes: float


def split_command(command: str) -> list[str]:
    """Uses a shell only where the syntax needs one: it would add a fifth to a small diff."""
    return ["bash", "-o", "pipefail", "-c", command] if set("|<>'") & set(command) else command.split()


def time_command(command: str) -> float:
    words = split_command(command)
    file_actions = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(words[0], words, os.environ, file_actions=file_actions), 0)
    if status != 0:
        sys.exit(f"wait status {status}: {command}")
    return time.perf_counter() - start


def measure_first_run(command: str) -> Timing:
    """GNU time starts the command, since a child of this process would inherit its peak RSS."""
    words = ["/usr/bin/time", "-f", "%M", *split_command(command)]
    start = time.perf_counter()
    result = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, errors="replace")
    if result.returncode != 0:
        sys.exit(f"exit status {result.returncode}: {command}\n{result.stderr[-2000:]}")
    return Timing(time.perf_counter() - start, int(result.stderr.split()[-1]) * 1024 / 1e6)


def compare_commands(commands: Mapping[str, str | None]) -> dict[str, Timing]:
    """Returns median times by label. The commands take turns, so that other load slows them all.

    A command that is None is omitted. The first run measures memory, and its time counts only if
    it exceeds half a second, where the overhead of GNU time is negligible.
    """
    runnable = {label: command for label, command in commands.items() if command}
    first_runs = {label: measure_first_run(command) for label, command in runnable.items()}
    times = {label: [run.seconds] if run.seconds > 0.5 else [] for label, run in first_runs.items()}

    def needs_another_run(seconds: list[float]) -> bool:
        if seconds and (seconds[0] > MAX_SECONDS_PER_RUN or sum(seconds[1:]) > MAX_SECONDS_PER_COMMAND):
            return False
        return len(seconds) < MIN_ROUNDS or sum(seconds) < MIN_SECONDS_PER_COMMAND

    while pending := [label for label in runnable if needs_another_run(times[label])]:
        for label in pending:
            times[label].append(time_command(runnable[label]))
    return {label: Timing(statistics.median(times[label]), first_runs[label].megabytes) for label in runnable}
