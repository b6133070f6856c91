"""Times the libraries and the commands, beside peers if given, and prints the tables of docs/performance.md."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import EDDYLINE, ROOT, Cost, Results, parse_benchmarks, print_table, timed


def go_benchmarks(pattern: str, threads: int = 1) -> Results:
    output = subprocess.check_output(
        [
            "go",
            "test",
            "-p",
            "1",
            "-run",
            "^$",
            "-bench",
            pattern,
            "./solver/...",
            "./surrogate/fno/...",
            "./bench/...",
        ],
        cwd=ROOT,
        env=os.environ | {"GOMAXPROCS": str(threads)},
        text=True,
    )
    return parse_benchmarks(output)


def under(results: Results, prefix: str) -> Results:
    return {name.removeprefix(prefix): metrics for name, metrics in results.items() if name.startswith(prefix)}


def solver_tables(results: Results, odt: str | None, odt_channel: str | None) -> None:
    peer = statistics.mean(timed("env", f"N={n}", "sh", "-c", odt).seconds for n in range(10)) if odt else None
    paths = under(results, "Realization/")
    rows: list[list[object]] = [[path, 1e3 * m["s"], peer / m["s"] if peer else ""] for path, m in paths.items()]
    print_table("default jet | ms | × the peer", rows + ([["peer", 1e3 * peer, 1]] if peer else []))

    ours, peer = results["Channel"]["s"], timed("sh", "-c", odt_channel).seconds if odt_channel else None
    print_table("channel to t = 150, s | the peer, s | ratio", [[ours, peer or "", peer / ours if peer else ""]])

    # The default jet's cost, split between its node-steps and its eddies by the slow jet's.
    default, others = list(paths.values())[-1], under(results, "OtherJets/")
    per_eddy = (default["s"] - others["slow"]["s"]) / (default["eddies"] - others["slow"]["eddies"])
    per_node_step = (default["s"] - per_eddy * default["eddies"]) / default["node-steps"]
    print_table(
        "jet | points | node-steps, millions | eddies | ms | cost over the default's rate",
        (
            [
                name,
                m["points"],
                m["node-steps"] / 1e6,
                m["eddies"],
                1e3 * m["s"],
                m["s"] / (per_eddy * m["eddies"] + per_node_step * m["node-steps"]),
            ]
            for name, m in others.items()
        ),
    )


def network_rows(results: Results, threads: int, python: str | None) -> Iterator[list[object]]:
    for size in under(results, "Network/step/"):
        peer = None
        if python:
            words = [python, str(ROOT / "bench/pytorch_peer.py"), str(threads), *size.split("x")]
            blas = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
            peer = json.loads(subprocess.check_output(words, env=blas))
        row: list[object] = [size, threads]
        for work in ("step", "forward"):
            ours = results[f"Network/{work}/{size}"]["s"]
            row.append(1e3 * ours)
            row += [
                f"{1e3 * peer[form][work]:.3g} ({peer[form][work] / ours:.1f}×)" if peer else ""
                for form in ("usual", "matrix")
            ]
        yield row


def kernel_rows(results: Results) -> Iterator[list[object]]:
    peak = max((m["flops"] / m["s"] for m in under(results, "Peak/").values()), default=None)
    for name, m in (under(results, "Kernel/") | under(results, "Article/")).items():
        rate = m["flops"] / m["s"]
        yield [name.replace("/", ", "), 1e3 * m["s"], rate / 1e9, f"{rate / peak:.0%}" if peak else ""]


def fresh(out: Path, *words: object, repeats: int = 5) -> Cost:
    """The median cost of a command that writes to out."""
    costs = []
    for _ in range(repeats):
        shutil.rmtree(out, ignore_errors=True)
        os.sync()
        costs.append(timed(*words, "--out", out))
    return sorted(costs)[repeats // 2]


NINE_JETS = ["jet", "--set=flow.velocity=[6,10,14]", "--set=flow.width=[0.006,0.01,0.014]"]
NINE_JETS += ["--set=ensemble.realizations=1000"]


def raw_write(path: Path, size: int) -> float:
    block, times = os.urandom(1 << 20), []
    for _ in range(5):
        start = time.perf_counter()
        with path.open("wb", buffering=0) as file:
            for _ in range(size >> 20):
                file.write(block)
            os.fsync(file.fileno())
        times.append(time.perf_counter() - start)
        path.unlink()
    return statistics.median(times)


def command_rows(results: Results, scratch: Path) -> Iterator[list[object]]:
    """Each command on one thread, beside the time that its kernels alone would take."""
    data, model, one = scratch / "data", scratch / "model", ("--threads", 1)
    realization = list(under(results, "Realization/").values())[-1]["s"]
    step, forward = (results[f"Network/{work}/1001x64x32"]["s"] for work in ("step", "forward"))

    cost = fresh(data, EDDYLINE, "simulate", "scenario2", *one)
    write = raw_write(scratch / "raw", sum(path.stat().st_size for path in data.rglob("*.h5")))
    yield ["`simulate scenario2`", *cost, f"{360 * realization:.3g} + {write:.3g} for a raw write"]
    yield [
        "`simulate`, 9 cases of 1,000",
        *fresh(scratch / "large", EDDYLINE, "simulate", *NINE_JETS, *one, repeats=1),
        9000 * realization,
    ]
    for line in (["verify", data], ["status", data], ["plan", "scenario2", "--out", data]):
        yield [f"`{line[0]}`, of scenario 2", *timed(EDDYLINE, *line, *one), ""]
    kernels = 10_360 * realization + 1000 * step + 1000 * forward
    yield ["`run scenario2`", *fresh(scratch / "run", EDDYLINE, "run", "scenario2", *one, repeats=1), kernels]

    timed(EDDYLINE, "train", "statistics", "--data", data, "--out", model, "--set", "training.epochs=1")
    for name, suffix, velocity, *flags in (
        ("1 case", "h5", "9"),
        ("1 case", "csv", "9"),
        ("100 cases", "h5", "{from=6,to=14,count=100}"),
        ("10,000 cases at 1 time", "h5", "{from=6,to=14,count=10000}", "--time", "0.1"),
    ):
        words = ["--set", f"flow.velocity={velocity}", "--set", "flow.width=0.009", "--out", scratch / f"p.{suffix}"]
        cost = timed(EDDYLINE, "predict", model / "model.safetensors", *words, *flags, *one)
        yield [f"`predict`, {name}, .{suffix}", *cost, ""]


def efficiency_rows(scratch: Path) -> Iterator[list[object]]:
    """Two ranks, and two threads, against two independent processes that each do the whole work."""
    for name, line in (
        ("simulate, 63 cases of 1,000", ["simulate", *NINE_JETS, "--set=flow.velocity={from=6,to=14,count=21}"]),
        ("train scenario 2", ["train", "scenario2", "--data", scratch / "data"]),
    ):
        with ThreadPoolExecutor() as pool:
            both = [pool.submit(fresh, scratch / out, EDDYLINE, *line, "--threads", 1, repeats=1) for out in "ab"]
        alone = statistics.mean(job.result().seconds for job in both)
        ranks = fresh(
            scratch / "a", ROOT / "scripts/mpirun-here", 2, EDDYLINE, *line, "--threads", 1, repeats=1
        ).seconds
        threads = fresh(scratch / "a", EDDYLINE, *line, "--threads", 2, repeats=1).seconds
        yield [name, alone, *(f"{seconds:.3g} ({alone / 2 / seconds:.0%})" for seconds in (ranks, threads))]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="BYUignite/ODT exits with 0 at once if its output exists, so have its commands remove that first.",
    )
    parser.add_argument("--python", help="a Python that has PyTorch")
    parser.add_argument("--odt", help="a shell command that makes a peer compute realization $N of the default jet")
    parser.add_argument(
        "--odt-channel", help="a shell command that makes a peer run the channel at Re_τ 590 to t = 150"
    )
    peers = parser.parse_args()

    results = go_benchmarks(".")
    solver_tables(results, peers.odt, peers.odt_channel)
    print_table(
        "points × width × modes | threads | step, ms | usual | products | forward, ms | usual | products",
        [
            *network_rows(results, 1, peers.python),
            *network_rows(go_benchmarks("Network/./1001x64x32", 2), 2, peers.python),
        ],
    )
    print_table("kernel, path | ms | GFLOP/s | of the peak", kernel_rows(results))
    with tempfile.TemporaryDirectory() as scratch:
        print_table("command | s | MB | its kernels, s", command_rows(results, Path(scratch)))
        print_table("work | independent, s | 2 ranks, s | 2 threads, s", efficiency_rows(Path(scratch)))


if __name__ == "__main__":
    main()
