"""Generates the benchmark's inputs, and caches them in a work directory."""

import shutil
import subprocess
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import callgrind
import convert
import growth

SIDES = ("before", "after")
SYNTHETIC_PAIRS = ("jvm", "native", "bushy")
CORPUS_PAIRS = {
    "large": ("large/before", "large/after"),
    "black": ("noise/black/base-1", "noise/black/plus10-1"),
}
SMALL_SAMPLE_COUNT = 1000
# The program that records a format, for those that are not generated.
RECORDERS = {"jfr": "java", "perf-data": "perf"}
FORMATS = (*convert.WRITERS, "callgrind", "svg", *RECORDERS)


def run_shell(command: str, directory: Path | None = None) -> None:
    subprocess.run(command, shell=True, check=True, cwd=directory, stdout=subprocess.DEVNULL)


class Inputs:
    def __init__(self, data_directory: Path, work_directory: Path, seed: int, program: Path) -> None:
        self.data_directory, self.seed, self.program = data_directory, seed, program
        self.directory = work_directory / f"seed-{seed}"
        self.directory.mkdir(parents=True, exist_ok=True)

    def get_cached(self, name: str, create: Callable[[Path], object]) -> Path:
        """Calls `create` on a temporary path if `name` is absent, so an interrupt leaves no partial input."""
        path = self.directory / name
        if not path.exists():
            temporary_directory = self.directory / f"{name}.partial"
            shutil.rmtree(temporary_directory, ignore_errors=True)
            temporary_directory.mkdir()
            create(temporary_directory / name)
            (temporary_directory / name).rename(path)
            shutil.rmtree(temporary_directory)
        return path

    def get_pair(self, name: str) -> list[Path]:
        def create(directory: Path) -> None:
            directory.mkdir()
            if name in SYNTHETIC_PAIRS:
                run_shell(f"{self.data_directory}/tools/make-profiles {name} 50 {self.seed} {directory}/pair")
            for side, source in zip(SIDES, CORPUS_PAIRS.get(name, ())):
                archive = self.data_directory / f"corpus/{source}.folded.zst"
                run_shell(f"zstd -qd {archive} -o {directory}/pair.{side}.folded")

        return [self.get_cached(name, create) / f"pair.{side}.folded" for side in SIDES]

    def get_compressed_pair(self, name: str, tool: str) -> list[Path]:
        return [
            self.get_cached(f"{name}.{side}.{tool}", lambda output: run_shell(f"{tool} <{path} >{output}"))
            for side, path in zip(SIDES, self.get_pair(name))
        ]

    def get_format_pair(self, name: str, is_large: bool) -> list[Path] | None:
        """Returns None if the format's recorder is not installed."""
        if name in RECORDERS and not shutil.which(RECORDERS[name]):
            return None
        return [
            self.get_cached(
                f"{'large' if is_large else 'small'}.{side}.{name}",
                lambda path: self.write_format(name, is_large, side_index, path),
            )
            for side_index, side in enumerate(SIDES)
        ]

    def write_format(self, name: str, is_large: bool, side_index: int, path: Path) -> None:
        source = self.get_pair("native")[side_index]
        if name in convert.WRITERS:
            format_samples, large_count = convert.WRITERS[name]
            sample_count = large_count if is_large else SMALL_SAMPLE_COUNT
            path.write_bytes(format_samples(convert.read_samples(source, sample_count, self.seed)))
        elif name == "callgrind":
            lines = callgrind.generate_callgrind_lines(24_000 if is_large else 1000, self.seed + side_index)
            path.write_text("".join(f"{line}\n" for line in lines))
        elif name == "svg":
            run_shell(f"{self.program} flamegraph --minwidth {0.03 if is_large else 1} {source} >{path}")
        elif name == "perf-data":
            workload = f"for i in $(seq {20 if is_large else 1}); do {self.program} {source}; done"
            run_shell(f"perf record -qg -e cpu-clock -F 9999 -o {path} sh -c '{workload}'")
        elif is_large:  # A JFR file is a sequence of chunks.
            path.write_bytes((self.directory / f"small.{SIDES[side_index]}.jfr").read_bytes() * 32)
        else:
            options = f"filename={path},settings=profile,jdk.ExecutionSample#period=1ms"
            shutil.copy(Path(__file__).with_name("Compile.java"), path.parent)
            flags = f"-XX:StartFlightRecording={options} -XX:FlightRecorderOptions:stackdepth=2048"
            run_shell(f"java {flags} Compile.java", path.parent)

    def get_growth_directory(self, name: str, scale: int) -> Path:
        file_name = f"growth.{name.replace(',', '').replace(' ', '-')}.{scale}"
        return self.get_cached(file_name, lambda path: growth.write_shape(name, scale, self.seed, path))

    def get_both_format_pairs(self, name: str) -> None:
        for is_large in (False, True):
            self.get_format_pair(name, is_large)

    def generate_in_parallel(self, includes_formats: bool) -> None:
        """Fills the cache with the slowest inputs on all cores. The rest are generated on demand."""
        with ProcessPoolExecutor() as pool:
            list(pool.map(self.get_pair, (*SYNTHETIC_PAIRS, *CORPUS_PAIRS)))
            list(pool.map(self.get_both_format_pairs, FORMATS[::-1] if includes_formats else ()))
