#!/usr/bin/env python3
"""Times flamediff beside a baseline build and its peers, and prints the tables of docs/speed.md."""

import argparse
import os
import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import growth
from inputs import FORMATS, SYNTHETIC_PAIRS, Inputs
from tables import Row, print_heading, print_row
from timing import compare_commands

PAIRS = ("large", *SYNTHETIC_PAIRS, "black")
# Speedups over inferno, by pair.
DIFF_TARGETS = {"large": 30, "jvm": 28, "native": 16, "bushy": 11}
PIPELINE_TARGETS = {"large": 12, "jvm": 8, "native": 7, "bushy": 5}
DIFFFOLDED_TARGETS = {"large": 10, "jvm": 5, "native": 5, "bushy": 3}
MAX_MEGABYTES = {"large": 80, "bushy": 80, "runs with private functions": 150}
BASELINE_TARGETS = {"speedscope": 2, "cpuprofile": 2}
BASELINE_FORMATS = ("folded", "perf-script", "perf-report", "pprof", "cpuprofile", "speedscope", "austin")
MAX_MODE_MULTIPLE = 2
MAX_GZIP_MULTIPLE = 1.25
MAX_GROWTH = 12

MODES = (
    *("-n", "-z", "-s", "--exact", "--common", "--self", "--reverse", "--raw-names", "--focus e"),
    *("--rename e=E", "--fail-above 1000", "--minwidth 0.1"),
    *(f"--format {name}" for name in ("html", "markdown", "json", "text", "folded")),
    "--reverse --format folded",
)


def join_paths(paths: Iterable[Path]) -> str:
    return " ".join(map(str, paths))


def get_launcher(program: Path, name: str) -> str:
    return f"{program.parent.parent}/libexec/flamediff/{name}.pl"


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.program: Path = options.program.resolve()
        self.inputs = Inputs(options.data.resolve(), options.work.resolve(), options.seed, self.program)
        self.svg = self.inputs.directory / "out.svg"
        self.misses: list[str] = []

    def measure_row(
        self,
        name: str,
        format_command: Callable[[Path], str],
        peers: Mapping[str, str | None],
        has_baseline: bool = True,
    ) -> Row:
        """`format_command` returns the command for the path of a flamediff program."""
        commands: dict[str, str | None] = {"ours": format_command(self.program), **peers}
        if has_baseline and self.options.baseline:
            commands["baseline"] = format_command(self.options.baseline)
        return Row(name, compare_commands(commands), self.misses)

    def format_inferno(self, *stages: str) -> str | None:
        directory = self.options.inferno
        return directory and " | ".join(f"{directory}/inferno-{stage}" for stage in stages)

    def format_perl(self, *stages: str) -> str | None:
        directory = self.options.flamegraph
        return directory and " | ".join(f"perl {directory}/{stage}" for stage in stages)

    def run_diff(self) -> None:
        columns = ("Time", "Memory", "inferno", "Its memory", "Perl", "Baseline", "Serial fraction")
        print_heading("A diff", "Input", *columns, "Launchers piped", "inferno", "Baseline")
        for name in PAIRS:
            files = join_paths(self.inputs.get_pair(name))

            def format_pipeline(program: Path | None) -> str | None:
                stages = program and [get_launcher(program, tool) for tool in ("difffolded", "flamegraph")]
                return f"{stages[0]} {files} | {stages[1]} >{self.svg}.1" if stages else None

            cores = os.sched_getaffinity(0)
            peers = {
                "inferno": self.format_inferno(f"diff-folded {files}", f"flamegraph >{self.svg}.2"),
                "Perl": self.format_perl(f"difffolded.pl {files}", f"flamegraph.pl >{self.svg}.3"),
                "one core": f"taskset -c {min(cores)} {self.program} {files} -o {self.svg}",
                "piped": format_pipeline(self.program),
                "piped baseline": format_pipeline(self.options.baseline),
            }
            row = self.measure_row(name, lambda program: f"{program} {files} -o {self.svg}", peers)
            times = row.timings
            labels = {"piped": "ours", "piped baseline": "baseline", "inferno": "inferno"}
            piped_times = {labels[label]: timing for label, timing in times.items() if label in labels}
            piped = Row(f"{name}, piped", piped_times, self.misses)
            # Amdahl's law, solved for the serial fraction.
            time_share = times["ours"].seconds / times["one core"].seconds
            serial_fraction = (len(cores) * time_share - 1) / max(len(cores) - 1, 1)
            print_row(
                name,
                row.format_time(),
                row.format_memory(MAX_MEGABYTES.get(name)),
                row.format_speedup("inferno", DIFF_TARGETS.get(name)),
                row.format_memory(label="inferno"),
                row.format_speedup("Perl"),
                row.format_speedup("baseline"),
                f"{serial_fraction:.0%}",
                piped.format_time(),
                piped.format_speedup("inferno", PIPELINE_TARGETS.get(name)),
                piped.format_speedup("baseline"),
            )

    def print_speedups(self, row: Row, target: float | None = None) -> None:
        speedups = (row.format_speedup("inferno", target), row.format_speedup("baseline"))
        print_row(row.name, row.format_time(), row.format_memory(), *speedups)

    def run_commands(self) -> None:
        print_heading("The other commands", "Command", "Time", "Memory", "inferno", "Baseline")
        for name in PAIRS:
            before, after = self.inputs.get_pair(name)
            for tool, peer, files, target in (
                ("difffolded", "diff-folded", f"{before} {after}", DIFFFOLDED_TARGETS.get(name)),
                ("flamegraph", "flamegraph", before, None),
            ):
                peers = {"inferno": self.format_inferno(f"{peer} {files}")}
                label = f"`{tool}`, {name}"
                row = self.measure_row(label, lambda program: f"{program} {tool} {files}", peers)
                self.print_speedups(row, target)
        for size, pair_name in (("small", "black"), ("large", "native")):
            is_large = size == "large"
            path = (self.inputs.get_format_pair("perf-script", is_large) or [])[0]
            peers = {"inferno": self.format_inferno(f"collapse-perf {path}")}
            label = f"`stackcollapse-perf`, {size}"
            words = f"stackcollapse-perf {path}"
            row = self.measure_row(label, lambda program: f"{program} {words}", peers, has_baseline=False)
            self.print_speedups(row, 7 if is_large else None)
            peers = {"inferno": self.format_inferno(f"collapse-perf {path}", f"flamegraph >{self.svg}.2")}
            label = f"`perf script` to SVG, {size}"
            row = self.measure_row(label, lambda program: f"{program} {path} -o {self.svg}", peers)
            self.print_speedups(row, 9 if is_large else None)

            before, after = self.inputs.get_pair(pair_name)
            suite = self.inputs.get_growth_directory("benchmarks", 10 if is_large else 1)
            # The appended line makes each run's profile distinct.
            sides = [f"'(cat {side}; echo p$$ 1) >\"$PROFILE\"'" for side in (before, after)]
            for label, arguments in {
                f"A suite of {len(list(suite.glob('before/*')))} benchmarks": f"{suite}/before {suite}/after",
                f"`--split`, {pair_name}": f"{before} {after} --split {'^read_w' if is_large else 'visit_'}",
                f"`run`, copying {pair_name}": f"run --max-runs 3 --before {sides[0]} --after {sides[1]}",
            }.items():
                command = f"{self.program} {arguments} -o {self.svg}.html"
                self.print_speedups(Row(label, compare_commands({"ours": command}), self.misses))

    def get_format_peer(self, name: str, before: Path, after: Path) -> tuple[str, str | None, int]:
        """The peer's name, its command if it is installed, and the target speedup."""
        if name == "pprof" and self.options.pprof:
            return "pprof -top", f"{self.options.pprof} -symbolize=none -top -diff_base {before} {after}", 15
        label, options, target = {
            "jfr": ("jfr print", "--events jdk.ExecutionSample --stack-depth 2048", 10),
            "callgrind": ("callgrind_annotate", "--auto=no", 20),
        }.get(name, ("", "", 0))
        return label, label and shutil.which(label.split()[0]) and f"{label} {options} {before}", target

    def run_formats(self) -> None:
        columns = ("Small", "Baseline", "Large file", "Time", "Memory", "Baseline", "Peer")
        print_heading("Input formats", "Format", *columns)
        for name in FORMATS:
            cells = []
            for is_large in (False, True):
                paths = self.inputs.get_format_pair(name, is_large)
                if not paths:
                    break
                peer, peer_command, target = self.get_format_peer(name, *paths)
                # The peers of these two formats read one file, so flamediff does too.
                files = join_paths(paths[:1] if name in ("jfr", "callgrind") else paths)
                row = self.measure_row(
                    f"{name}, {'large' if is_large else 'small'}",
                    lambda program: f"{program} {files} -o {self.svg}",
                    {"peer": peer_command if is_large else None},
                    name in BASELINE_FORMATS,
                )
                if not is_large:
                    cells += [row.format_time(), row.format_speedup("baseline")]
                    continue
                cells += [f"{paths[0].stat().st_size / 1e6:,.0f} MB", row.format_time(), row.format_memory()]
                cells.append(row.format_speedup("baseline", BASELINE_TARGETS.get(name)))
                cells.append(f"{row.format_speedup('peer', target)} `{peer}`" if peer_command else "")
            print_row(name, *(cells or ["not recorded"]))

    def measure_modes(self, name: str, has_baseline: bool) -> dict[str, list[str]]:
        """Returns each mode's cells: its time as a multiple of the default's, and the baseline ratio."""
        before, after = self.inputs.get_pair(name)
        arguments = {"default": f"{before} {after}"}
        arguments |= {f"`{mode}`": f"{before} {after} {mode}" for mode in MODES}
        arguments["pipes"] = f"<(cat {before}) <(cat {after})"
        for tool in ("gzip", "zstd"):
            arguments[tool] = join_paths(self.inputs.get_compressed_pair(name, tool))
        programs = {"ours": self.program, "baseline": has_baseline and self.options.baseline}
        timings = compare_commands({
            f"{label} {mode}": f"{program} {words}" if program else None
            for mode, words in arguments.items()
            for label, program in programs.items()
        })
        cells = {}
        for mode in list(arguments)[1:]:
            times = {label: timings[f"{label} {mode}"] for label, program in programs.items() if program}
            row = Row(f"{name}, {mode}", times, self.misses)
            limits = {"gzip": MAX_GZIP_MULTIPLE, "`--reverse --format folded`": None}
            multiple = times["ours"].seconds / timings["ours default"].seconds
            cells[mode] = [row.format_multiple(multiple, "multiple", limits.get(mode, MAX_MODE_MULTIPLE))]
            cells[mode] += [row.format_speedup("baseline")] if has_baseline else []
        return cells

    def run_modes(self) -> None:
        columns = [self.measure_modes(name, name != "large") for name in ("black", "native", "large")]
        print_heading("Modes and outputs", "Mode", "black", "Baseline", "native", "Baseline", "large")
        for mode in columns[0]:
            print_row(mode, *(cell for column in columns for cell in column[mode]))

    def run_growth(self) -> None:
        print_heading("Growth", "Ten times the", "Time", "Memory", "Time grew", "Memory grew", "Baseline")
        for name in growth.SHAPES:
            arguments = []
            for scale in (1, 10):
                sides = sorted(self.inputs.get_growth_directory(name, scale).iterdir(), reverse=True)
                runs = " --vs ".join(join_paths(sorted(side.iterdir())) for side in sides)
                arguments.append(f"{join_paths(sides)} --format html" if name == "benchmarks" else runs)
            peers = {"small": f"{self.program} {arguments[0]}"}
            has_baseline = name != "benchmarks"
            row = self.measure_row(name, lambda program: f"{program} {arguments[1]}", peers, has_baseline)
            large, small = row.timings["ours"], row.timings["small"]
            print_row(
                name,
                row.format_time(),
                row.format_memory(MAX_MEGABYTES.get(name)),
                row.format_multiple(large.seconds / small.seconds, "time growth", MAX_GROWTH),
                row.format_multiple(large.megabytes / small.megabytes, "memory growth", MAX_GROWTH),
                row.format_speedup("baseline"),
            )


def main() -> None:
    tables = ["diff", "commands", "formats", "modes", "growth"]
    parser = argparse.ArgumentParser(description=__doc__, epilog="Paths must contain no spaces.")
    parser.add_argument("tables", nargs="*", default=tables, help=", ".join(tables))
    parser.add_argument("--data", type=Path, required=True, help="contains corpus/ and tools/make-profiles")
    parser.add_argument("--seed", type=int, default=2, help="for the synthetic inputs")
    parser.add_argument("--program", type=Path, default=Path("build/release/bin/flamediff"))
    parser.add_argument("--baseline", type=Path, help="an earlier flamediff, in its installed or build tree")
    parser.add_argument("--inferno", help="the directory of inferno's programs")
    parser.add_argument("--flamegraph", help="a FlameGraph checkout")
    parser.add_argument("--pprof", help="the command, such as 'go tool pprof'")
    parser.add_argument("--work", type=Path, default=Path("build/bench"), help="caches 2.5 GB of inputs")
    options = parser.parse_args()
    if unknown := set(options.tables) - set(tables):
        parser.error(f"unknown tables: {', '.join(unknown)}")
    start = time.monotonic()
    benchmark = Benchmark(options)
    benchmark.inputs.generate_in_parallel("formats" in options.tables)
    for table in options.tables:
        getattr(benchmark, f"run_{table}")()
    print(f"\n## Missed targets: {len(benchmark.misses)}\n", *benchmark.misses, sep="\n- ")
    print(f"\nSeed {options.seed}, {len(os.sched_getaffinity(0))} cores, {time.monotonic() - start:.0f} s.")


if __name__ == "__main__":
    main()
