"""Generates a seeded Callgrind file."""

import random
from collections.abc import Iterator


def generate_callgrind_lines(function_count: int, seed: int) -> Iterator[str]:
    """Yields an acyclic call graph whose inclusive costs are consistent with its self costs."""
    generator = random.Random(seed)
    calls: list[list[tuple[int, int]]] = [[] for _ in range(function_count)]
    defined_ids: set[int] = set()
    total = 0

    def format_name(index: int) -> str:
        is_new = index not in defined_ids
        defined_ids.add(index)
        name = f" app::Module{index % 97}::function{index}(int, char const*)" if is_new else ""
        return f"({index + 1}){name}"

    yield from ("# callgrind format", "version: 1", "creator: callgrind-3.19.0", "cmd: ./app", "part: 1")
    yield from ("positions: line", "events: Ir", "ob=(1) ./app", "fl=(1) app.cpp")
    for index in reversed(range(function_count)):
        costs = [int(generator.paretovariate(1.2) * 100) for _ in range(100)]
        total += sum(costs)
        yield from ("", f"fn={format_name(index)}", f"{10 * index + 1} 0")
        yield from (f"+1 {cost}" for cost in costs)
        for callee, cost in calls[index]:
            yield from (f"cfn={format_name(callee)}", "calls=1 1", f"* {cost}")
        inclusive_cost = sum(costs) + sum(cost for _, cost in calls[index])
        callers = sorted({generator.randrange(index // 4, index // 2 + 1) for _ in range(3 * bool(index))})
        for rank, caller in enumerate(callers):
            calls[caller].append((index, (inclusive_cost + rank) // len(callers)))
    yield from ("", f"totals: {total}")
