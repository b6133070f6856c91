"""Runs every surrogate's preset with three training seeds, and prints the medians for docs/results.md."""

import json
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import profiles
from common import EDDYLINE, print_table, timed

JUDGED = "--set evaluation.between=16 --set evaluation.converged=25000"
RUNS = ["scenario1", "scenario2", "scenario3", "hybrid", f"statistics {JUDGED}", "profiles"]


def run(line: str, seed: int, directory: Path) -> dict[str, Any]:
    """Runs from nothing, and returns the metrics and the whole command's seconds."""
    out = directory / f"{line.replace(' ', '')}-{seed}"
    cost = timed(EDDYLINE, "run", *line.split(), "--out", out, "--set", f"training.seed={seed}")
    metrics: dict[str, Any] = json.loads((out / "metrics.json").read_text())
    return metrics | {"wall": cost.seconds}


def median(runs: list[dict[str, Any]], *keys: str) -> Any:  # noqa: ANN401
    """The median over runs of the entry under those keys: a number, three errors as text, or "" if absent."""
    values: list[Any] = runs
    for key in keys:
        values = [value.get(key, {}) for value in values]
    if {} in values:
        return ""
    if isinstance(values[0], list):
        return " / ".join(f"{statistics.median(at_time):.4f}" for at_time in zip(*values, strict=True))
    return float(statistics.median(values))


def error_rows(results: dict[str, list[dict[str, Any]]]) -> Iterator[list[object]]:
    for line, runs in results.items():
        for comparison in runs[0]["errors"]:
            cited = runs[0].get("article", {}).get("errors", {}).get(comparison, [])
            ours = [median(runs, "errors", comparison, field) for field in ("u", "v")]
            yield [f"`{line}`", comparison, *ours, " / ".join(f"{error:.3f}" for error in cited)]
            if rms := median(runs, "errors", comparison, "u_rms"):
                yield ["", "… its rms", rms, median(runs, "errors", comparison, "v_rms"), ""]
            if covered := median(runs, "coverage", comparison, "u"):
                yield ["", "… its coverage", covered, "", ""]
            for method in runs[0]["yardsticks"][comparison]:
                yield [
                    "",
                    f"… {method}",
                    *(median(runs, "yardsticks", comparison, method, field) for field in "uv"),
                    "",
                ]


def main(directory: Path) -> None:
    results = {line: [run(line, seed, directory) for seed in range(3)] for line in RUNS}
    print_table("`eddyline run` | comparison | u | v | article, u", error_rows(results))
    entries = [("wall",)] + sorted(
        {
            (part, key)
            for runs in results.values()
            for part in ("costs", "worth", "eddy_count")
            for key in runs[0].get(part, {})
        }
    )
    rows = ([".".join(keys), *(median(runs, *keys) for runs in results.values())] for keys in entries)
    print_table(" | ".join(["", *RUNS]), rows)
    profiles.report(profiles.SHAPES, sorted(directory.glob("profiles-*/model.safetensors")), directory / "shapes")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
