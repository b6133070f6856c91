"""On a machine with a GPU: tests each backend, times it beside PyTorch, and fails if a target is missed.

It needs the program of `make device-tests`, and a Python with PyTorch. With JAX's CUDA plugin it tries XLA too.
"""

import argparse
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path

import torch
from common import ROOT, parse_benchmarks, print_table
from pytorch_peer import median_seconds, training_step

sys.path.insert(0, str(ROOT / "scripts"))
from pytorch_fno import FNO, rollout

TARGET = 2  # times PyTorch's speed
WORKS = ("step32", "step256", "rollout")

Times = dict[str, tuple[float, float]]  # seconds of each work, and of its first call, which compiles


def ours(program: str, device: str, tf32: bool) -> tuple[bool, Times]:
    """Whether the tests pass, and the times."""
    words = [program, "-device", device, f"-tf32={str(tf32).lower()}"]
    passed = subprocess.run([*words, "-full", "-test.v"]).returncode == 0
    output = subprocess.run([*words, "-test.run", "^$", "-test.bench", "Scenario2"], stdout=subprocess.PIPE, text=True)
    print(output.stdout, flush=True)
    results = parse_benchmarks(output.stdout)
    return passed, {name.removeprefix("Scenario2/"): (m["s"], m["first-s"]) for name, m in results.items()}


def pytorch(device: torch.device, mode: str | None) -> Times:
    """The usual FNO, with its samples and states on the device and no wait between steps."""
    network = FNO(3, 2, 64, 32, 4, 1).to(device)
    if mode:
        network.compile(mode=mode, dynamic=False)
    inputs, targets = torch.randn(1536, 3, 1001, device=device), torch.randn(1536, 2, 1001, device=device)
    train = training_step(network)

    def step(batch: int) -> None:
        rows = torch.randint(len(inputs), (batch,), device=device)
        train(inputs[rows], targets[rows])

    def measure(work: Callable[[], object], repeats: int) -> tuple[float, float]:
        def run(count: int) -> None:
            for _ in range(count):
                work()
            torch.get_device_module(device).synchronize()

        start = time.perf_counter()
        run(1)
        first = time.perf_counter() - start
        return median_seconds(lambda: run(repeats)) / repeats, first

    scales = {"velocity": 1.0, "increment": 0.01}
    return {
        "step32": measure(lambda: step(32), 16),
        "step256": measure(lambda: step(256), 4),
        "rollout": measure(lambda: rollout(network, scales, inputs[0, :2], 100).cpu(), 1),
    }


def main() -> None:
    plugins = Path(sysconfig.get_path("platlib")).glob("jax_plugins/*/xla_cuda_plugin.so")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tf32", action="store_true", help="for both sides; the default is full float32")
    parser.add_argument("--program", default=str(ROOT / "bin/surrogate.test"))
    parser.add_argument("--devices", nargs="+", default=["cuda", *(f"xla:{path}" for path in plugins)])
    parser.add_argument("--torch-device", type=torch.device, default="cuda")
    parser.add_argument("--compile-mode", default="default", help="of torch.compile")
    options = parser.parse_args()

    backends = {device: ours(options.program, device, options.tf32) for device in options.devices}
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = options.tf32
    usual = pytorch(options.torch_device, None)

    def show(name: str, times: Times) -> None:
        rows = [
            [work, 1e3 * seconds, usual[work][0] / seconds if work in usual else "", first]
            for work, (seconds, first) in times.items()
        ]
        print_table(f"{name} | ms | × PyTorch's speed | first call, s", rows)

    show(f"PyTorch {torch.__version__}", usual)
    for device, (passed, times) in backends.items():
        show(f"{device.partition(':')[0]}, whose tests {'pass' if passed else 'FAIL'}", times)
    show("torch.compile", pytorch(options.torch_device, options.compile_mode))

    passed, times = backends[options.devices[0]]
    slow = [work for work in WORKS if work not in times or usual[work][0] < TARGET * times[work][0]]
    if slow or not passed:
        raise SystemExit(f"{options.devices[0]}: tests passed: {passed}; under {TARGET} times PyTorch's speed: {slow}")


if __name__ == "__main__":
    main()
