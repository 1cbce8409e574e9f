"""Prints Markdown tables of ratios, and collects the figures that miss their targets."""

from collections.abc import Mapping

from timing import Timing

# A row may be at most 5% slower than the baseline.
MIN_BASELINE_RATIO = 1 / 1.05


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    print_row(*columns)
    print_row(":--", *["--:"] * (len(columns) - 1))


class Row:
    """Formats the cells of one row. `timings["ours"]` is the denominator of every speedup."""

    def __init__(self, name: str, timings: Mapping[str, Timing], misses: list[str]) -> None:
        self.name, self.timings, self.misses = name, timings, misses

    def format_time(self) -> str:
        milliseconds = self.timings["ours"].seconds * 1000
        return f"{milliseconds:,.{int(milliseconds < 10)}f} ms"

    def format_memory(self, maximum: float | None = None, label: str = "ours") -> str:
        if label not in self.timings:
            return ""
        megabytes = self.timings[label].megabytes
        return self.format_figure(f"{megabytes:,.0f} MB", "memory", maximum and megabytes > maximum, maximum)

    def format_speedup(self, label: str, minimum: float | None = None) -> str:
        if label not in self.timings:
            return ""
        ratio = self.timings[label].seconds / self.timings["ours"].seconds
        if label == "baseline" and not minimum:
            return self.format_figure(f"{ratio:.2f}×", label, ratio < MIN_BASELINE_RATIO, None)
        return self.format_figure(f"{ratio:.1f}×", label, minimum and ratio < minimum, minimum)

    def format_multiple(self, ratio: float, label: str, maximum: float | None) -> str:
        return self.format_figure(f"{ratio:.2f}×", label, maximum and ratio > maximum, None)

    def format_figure(self, text: str, label: str, is_miss: object, target: float | None) -> str:
        text += f" ({target:g})" if target else ""
        if not is_miss:
            return text
        self.misses.append(f"{self.name}, {label}: {text}")
        return f"**{text}**"
