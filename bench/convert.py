"""Converts folded stacks to the other input formats, to have large files of each."""

import functools
import gzip
import json
import random
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

Samples = list[tuple[str, ...]]


def read_samples(folded: Path, sample_count: int, seed: int) -> Samples:
    """Returns `sample_count` stacks in random order, repeating the file's as often as needed."""
    samples: Samples = []
    for line in folded.read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        samples += [tuple(stack.split(";"))] * int(count)
    samples *= sample_count // len(samples) + 1
    random.Random(seed).shuffle(samples)
    return samples[:sample_count]


def index_frames(samples: Samples) -> dict[str, int]:
    names = dict.fromkeys(name for stack in dict.fromkeys(samples) for name in stack)
    return {name: index for index, name in enumerate(names)}


class Tree(NamedTuple):
    names: list[str]
    parents: list[int]
    children: list[dict[str, int]]
    leaves: list[int]  # By sample.


def build_tree(samples: Samples) -> Tree:
    tree = Tree(["(root)"], [-1], [{}], [])
    for stack in samples:
        node = 0
        for name in stack:
            if name not in tree.children[node]:
                tree.children[node][name] = len(tree.names)
                tree.names.append(name)
                tree.parents.append(node)
                tree.children.append({})
            node = tree.children[node][name]
        tree.leaves.append(node)
    return tree


def encode_json(document: Any) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode()


def format_folded(samples: Samples) -> bytes:
    return "".join(f"{';'.join(stack)} {count}\n" for stack, count in Counter(samples).items()).encode()


def format_perf_script(samples: Samples) -> bytes:
    @functools.cache
    def format_frame(name: str, callee: str) -> str:
        offset = zlib.crc32(callee.encode()) % 512  # Each callee has its own call site.
        return f"\t{zlib.crc32(name.encode()) + offset:16x} {name}+{offset:#x} (/usr/local/bin/server)\n"

    def generate_lines() -> Iterator[str]:
        for index, stack in enumerate(samples):
            yield f"server 4242 [001] {1000 + index / 999:.6f}:    1001001 cpu-clock: \n"
            yield from map(format_frame, stack[::-1], (str(index % 16), *stack[::-1]))
            yield "\n"

    return "".join(generate_lines()).encode()


def format_perf_report(samples: Samples) -> bytes:
    frames = index_frames(samples)
    graph = "            |\n" + "            |--0.01%--caller\n" * 40
    rows = (f"  {100 / len(frames):.4f}%  server  server  [.] {name}\n{graph}\n" for name in frames)
    heading = "# Samples: 900K of event 'cycles'\n# Event count (approx.): 900000000\n"
    return (heading + "# Overhead  Command  Shared Object  Symbol\n" + "".join(rows)).encode()


def encode_varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + encode_varint(number >> 7)


def encode_integer(field: int, number: int) -> bytes:
    return encode_varint(field << 3) + encode_varint(number)


def encode_message(field: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return encode_varint(field << 3 | 2) + encode_varint(len(body)) + body


def format_pprof(samples: Samples) -> bytes:
    frames = index_frames(samples)
    strings = ["", "samples", "count", "cpu", "nanoseconds"]
    ids = {name: encode_varint(index + 1) for name, index in frames.items()}
    values = encode_message(2, encode_varint(1), encode_varint(10_000_000))

    @functools.cache
    def encode_sample(stack: tuple[str, ...]) -> bytes:
        return encode_message(2, encode_message(1, *map(ids.__getitem__, stack[::-1])), values)

    parts = [encode_message(1, encode_integer(1, index), encode_integer(2, index + 1)) for index in (1, 3)]
    parts += map(encode_sample, samples)
    for index in frames.values():
        id_field = encode_integer(1, index + 1)
        parts.append(encode_message(4, id_field, encode_message(4, id_field)))
        parts.append(encode_message(5, id_field, encode_integer(2, len(strings) + index)))
    parts += [encode_message(6, text.encode()) for text in [*strings, *frames]]
    return gzip.compress(b"".join(parts), compresslevel=1)


def make_v8_node(tree: Tree, node: int, **members: Any) -> dict[str, Any]:
    call_frame = {"functionName": tree.names[node], "url": "file:///app/a.js", "lineNumber": 1}
    return {"id": node + 1, "callFrame": call_frame, **members}


def format_cpuprofile(samples: Samples) -> bytes:
    tree = build_tree(samples)
    nodes = [
        make_v8_node(tree, node, children=[child + 1 for child in children.values()])
        for node, children in enumerate(tree.children)
    ]
    leaves = [leaf + 1 for leaf in tree.leaves]
    return encode_json({"nodes": nodes, "samples": leaves, "timeDeltas": [1000] * len(leaves)})


def format_chrome_trace(samples: Samples) -> bytes:
    tree = build_tree(samples)
    nodes = [make_v8_node(tree, node, parent=parent + 1) for node, parent in enumerate(tree.parents)]
    del nodes[0]["parent"]
    profile = {"nodes": nodes, "samples": [leaf + 1 for leaf in tree.leaves]}
    chunk = {"cpuProfile": profile, "timeDeltas": [1000] * len(samples)}
    events = [
        {"pid": 1, "tid": 1, "ts": 0, "ph": "P", "name": name, "id": "0x1", "args": {"data": data}}
        for name, data in (("Profile", {"startTime": 0}), ("ProfileChunk", chunk))
    ]
    return encode_json({"traceEvents": events})


def format_heapprofile(samples: Samples) -> bytes:
    tree = build_tree(samples)
    counts = Counter(tree.leaves)

    def make_subtree(node: int) -> dict[str, Any]:
        children = [make_subtree(child) for child in tree.children[node].values()]
        return make_v8_node(tree, node, selfSize=16384 * counts[node], children=children)

    entries = [{"size": 16384, "nodeId": leaf + 1, "ordinal": i} for i, leaf in enumerate(tree.leaves)]
    return encode_json({"head": make_subtree(0), "samples": entries})


def format_firefox(samples: Samples) -> bytes:
    tree, frames = build_tree(samples), index_frames(samples)
    indices = list(frames.values())
    thread = {
        "name": "server",
        "samples": {"stack": [leaf - 1 for leaf in tree.leaves], "weight": None, "weightType": "samples"},
        "stackTable": {
            "prefix": [parent - 1 if parent else None for parent in tree.parents[1:]],
            "frame": [frames[name] for name in tree.names[1:]],
        },
        "frameTable": {"func": indices},
        "funcTable": {"name": indices},
        "stringArray": list(frames),
    }
    return encode_json({"meta": {"preprocessedProfileVersion": 49, "interval": 1}, "threads": [thread]})


def format_speedscope(samples: Samples) -> bytes:
    frames = index_frames(samples)
    encoded = {stack: encode_json([frames[name] for name in stack]) for stack in dict.fromkeys(samples)}
    profile = {"type": "sampled", "unit": "seconds", "samples": "SAMPLES", "weights": [0.01] * len(samples)}
    document = encode_json({"profiles": [profile], "shared": {"frames": [{"name": name} for name in frames]}})
    return document.replace(b'"SAMPLES"', b"[%s]" % b",".join(map(encoded.__getitem__, samples)))


def format_austin(samples: Samples) -> bytes:
    return "".join(f"P1;T0:1;a.py:{':1;a.py:'.join(stack)}:1 100\n" for stack in samples).encode()


def format_mojo(samples: Samples) -> bytes:
    def encode(number: int) -> bytes:
        return bytes([number]) if number < 64 else bytes([number & 63 | 128]) + encode_varint(number >> 6)

    sample_start = b"\x02\x01\x001\0"  # Process 1, interpreter 0, thread 1.
    parts = [b"MOJ\x03\x01mode\0wall\0\x01interval\x00100\0", sample_start, b"\x0b\x02a.py\0"]
    references = {}
    for name, index in index_frames(samples).items():
        key = encode(index + 3)
        parts.append(b"\x0b%s%s\0\x03%s\x02%s\x01\x01\0\0" % (key, name.encode(), key, key))
        references[name] = b"\x05" + key
    duration = b"\x09" + encode(100)
    parts.append(sample_start.join(b"".join(map(references.__getitem__, s)) + duration for s in samples))
    return b"".join(parts) + b"\x01duration\x001000000\0"


def format_bpftrace(samples: Samples) -> bytes:
    separator = "+12\n    "
    entries = Counter(samples).items()
    return "".join(f"@[\n    {separator.join(s[::-1])}+12\n]: {count}\n" for s, count in entries).encode()


def format_dtrace(samples: Samples) -> bytes:
    separator = "+0x1a\n              app`"
    entries = Counter(samples).items()
    return "".join(f"{separator[5:]}{separator.join(s[::-1])}+0x1a\n{n:15}\n" for s, n in entries).encode()


# Each format's writer, and the sample count of its large input.
WRITERS: dict[str, tuple[Callable[[Samples], bytes], int]] = {
    "folded": (format_folded, 50_000),
    "perf-script": (format_perf_script, 42_000),
    "perf-report": (format_perf_report, 50_000),
    "pprof": (format_pprof, 800_000),
    "cpuprofile": (format_cpuprofile, 50_000),
    "chrome-trace": (format_chrome_trace, 20_000),
    "heapprofile": (format_heapprofile, 20_000),
    "firefox": (format_firefox, 50_000),
    "speedscope": (format_speedscope, 400_000),
    "austin": (format_austin, 50_000),
    "mojo": (format_mojo, 200_000),
    "bpftrace": (format_bpftrace, 50_000),
    "dtrace": (format_dtrace, 50_000),
}
