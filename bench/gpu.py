"""Tests and times Eddyline on a GPU, beside PyTorch. It needs the program of `make device-tests`.

  test     runs the device tests, and trains scenario 2
  time     times a step and a rollout, and fails unless they are twice as fast as PyTorch's usual FNO
  compile  times torch.compile, and sets it beside the saved results of `time`
  sizes    times steps of other networks, and predictions of many cases

Each command ends within 8 minutes. It prints every line as it comes, and adds it to a log and to results.jsonl.
"""

import argparse
import json
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from common import ROOT, parse_benchmarks, print_table

TARGET = 2  # times the speed of PyTorch's usual FNO
LIMIT = 460  # seconds for a command, which leaves time to end its programs
WORKS = ("Scenario2/step32", "Scenario2/step256", "Scenario2/rollout")
OURS, USUAL = "Eddyline", "PyTorch"

Times = dict[str, dict[str, float]]  # seconds, by contender and work


@dataclass
class Bench:
    program: str
    device: str
    torch_device: str
    tf32: bool
    out: Path
    deadline: float = field(default_factory=lambda: time.monotonic() + LIMIT)

    def run(self, contender: str, words: list[str]) -> bool:
        """Runs a program, and saves its benchmarks under the contender's name. Returns whether it succeeded."""
        print(f"\n{contender}:", flush=True)
        seconds = max(1, self.deadline - time.monotonic())
        words = ["timeout", "--verbose", "--kill-after=5", f"{seconds:.0f}", *words]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            assert process.stdout
            for line in process.stdout:
                print(line, end="", flush=True)
                self.append("log.txt", line)
                for work, metrics in parse_benchmarks(line).items():
                    result = {"contender": contender, "tf32": self.tf32, "work": work, **metrics}
                    self.append("results.jsonl", json.dumps(result) + "\n")
        return process.returncode == 0

    def append(self, name: str, text: str) -> None:
        with (self.out / name).open("a") as file:
            file.write(text)

    def ours(self, *flags: str) -> bool:
        return self.run(OURS, [self.program, "-device", self.device, f"-tf32={str(self.tf32).lower()}", *flags])

    def pytorch(self, contender: str, form: str) -> bool:
        words = [sys.executable, str(ROOT / "bench/gpu_peer.py"), form, "--device", self.torch_device]
        return self.run(contender, [*words, "--tf32"] if self.tf32 else words)

    def show(self) -> Times:
        """Prints and returns the latest saved times at this precision."""
        self.append("results.jsonl", "")
        times: Times = {}
        for line in (self.out / "results.jsonl").read_text().splitlines():
            result = json.loads(line)
            if result["tf32"] == self.tf32 and result["work"] in WORKS:
                times.setdefault(result["contender"], {})[result["work"]] = result["s"]

        def cell(contender: str, work: str) -> str:
            seconds, ours = times[contender].get(work), times.get(OURS, {}).get(work)
            if seconds is None:
                return "not measured"
            return f"{1e3 * seconds:.3g}" + (f" ({seconds / ours:.1f}×)" if ours and contender != OURS else "")

        rows = [[contender, *(cell(contender, work) for work in WORKS)] for contender in times]
        print_table("ms (× Eddyline's) | step, batch 32 | step, batch 256 | rollout", rows)
        return times


def test(bench: Bench) -> bool:
    return bench.ours("-full", "-test.v")


def time_beside_pytorch(bench: Bench) -> bool:
    finished = [
        bench.ours("-test.run", "^$", "-test.bench", "Scenario2"),
        bench.pytorch(USUAL, "usual"),
        bench.pytorch("PyTorch, transform as products", "matrix"),
    ]
    times = bench.show()
    if not all(finished):
        return False
    slow = [work for work in WORKS if times[USUAL][work] < TARGET * times[OURS][work]]
    if slow:
        print(f"under {TARGET} times PyTorch's speed: {', '.join(slow)}")
    return not slow


def time_compiled(bench: Bench) -> bool:
    finished = [bench.pytorch(f"torch.compile, {mode}", mode) for mode in ("default", "reduce-overhead")]
    bench.show()
    return all(finished)


def time_sizes(bench: Bench) -> bool:
    return bench.ours("-test.run", "^$", "-test.bench", "Sizes|Predictions")


def main() -> None:
    commands = {"test": test, "time": time_beside_pytorch, "compile": time_compiled, "sizes": time_sizes}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("--tf32", action="store_true", help="for both sides; the default is full float32")
    parser.add_argument("--out", type=Path, default=ROOT / "runs/gpu", help="the folder of the log and the results")
    parser.add_argument("--program", default=str(ROOT / "bin/surrogate.test"))
    parser.add_argument("--device", default="cuda", help="the program's")
    parser.add_argument("--torch-device", default="cuda")
    options = parser.parse_args()

    options.out.mkdir(parents=True, exist_ok=True)
    bench = Bench(options.program, options.device, options.torch_device, options.tf32, options.out)
    if not commands[options.command](bench):
        raise SystemExit(f"{options.command} failed: see {options.out / 'log.txt'}")


if __name__ == "__main__":
    main()
