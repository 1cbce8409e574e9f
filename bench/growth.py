"""Inputs that grow in one dimension at a time."""

import random
from collections.abc import Callable
from pathlib import Path


def generate_stacks(seed: int, count: int, depth: int = 20, name_length: int = 12) -> str:
    generator = random.Random(seed)
    names = [f"f{index}".ljust(name_length, "_") for index in range(2000)]
    columns = [generator.choices(names[: 3 + level**2], k=count) for level in range(depth)]
    return "".join(";".join(stack) + " 3\n" for stack in zip(*columns))


def generate_private_functions(seed: int) -> str:
    """A run with 500 functions that no other run has, as a JIT compiler creates them."""
    return "".join(f"main;shared{index} {8 + index % 5}\nmain;jit{seed}_{index} 1\n" for index in range(500))


# Each returns one run's text for a seed and a scale of 1 or 10.
SHAPES: dict[str, Callable[[int, int], str]] = {
    "bytes, same stacks": lambda seed, scale: generate_stacks(seed, 10_000) * 3 * scale,
    "distinct stacks": lambda seed, scale: generate_stacks(seed, 10_000 * scale),
    "depth": lambda seed, scale: generate_stacks(seed, 1000, depth=200 * scale),
    "siblings": lambda seed, scale: "".join(f"main;f{index + seed} 3\n" for index in range(25_000 * scale)),
    "roots": lambda seed, scale: "".join(f"r{index + seed}x;f;g 3\n" for index in range(10_000 * scale)),
    "name length": lambda seed, scale: generate_stacks(seed, 2000, name_length=100 * scale),
    "runs": lambda seed, scale: generate_stacks(seed, 3000),
    "runs with private functions": lambda seed, scale: generate_private_functions(seed),
    "benchmarks": lambda seed, scale: generate_stacks(seed, 1000),
}
# The files on each side at scale 1, for the shapes that grow in their file count.
FILE_COUNTS = {"runs": 3, "runs with private functions": 10, "benchmarks": 3}


def write_shape(name: str, scale: int, seed: int, directory: Path) -> None:
    """Writes the files of each side to `before/` and `after/` in `directory`."""
    file_count = FILE_COUNTS[name] * scale if name in FILE_COUNTS else 1
    for side_index, side in enumerate(("before", "after")):
        (directory / side).mkdir(parents=True)
        for index in range(file_count):
            text = SHAPES[name](seed + side_index * file_count + index, scale)
            (directory / side / f"{index}.folded").write_text(text)
