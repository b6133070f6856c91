"""What the benchmark scripts share."""

import os
import re
import subprocess
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
EDDYLINE = str(ROOT / "bin/eddyline")

Results = dict[str, dict[str, float]]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the most that any one process held


def timed(*words: object) -> Cost:
    """Runs a command that must succeed."""
    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert process.stderr
    messages = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{words} failed:\n{messages}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1000)


def parse_benchmarks(output: str) -> Results:
    """The metrics of each Go benchmark, by its name. Its time is under "s"."""
    results = {}
    for name, _, *pairs in (line.split() for line in output.splitlines() if " ns/op" in line):
        metrics = {unit: float(value) for value, unit in zip(pairs[::2], pairs[1::2], strict=True)}
        results[re.sub(r"^Benchmark|-\d+$", "", name)] = metrics | {"s": metrics["ns/op"] / 1e9}
    return results


def print_table(heading: str, rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown. The heading's cells are separated by |."""
    print(f"\n| {heading} |\n|" + "---|" * len(heading.split("|")))
    for row in rows:
        cells = (
            f"{cell:.{0 if cell >= 100 else 3}{'f' if cell >= 100 else 'g'}}" if isinstance(cell, float) else str(cell)
            for cell in row
        )
        print("| " + " | ".join(cells) + " |", flush=True)
