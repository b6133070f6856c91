"""Times PyTorch's FNO on a GPU, and prints each result as a Go benchmark would. bench/gpu.py starts it."""

import argparse
import sys
import time
from collections.abc import Callable

import torch
from common import ROOT
from pytorch_peer import median_seconds, training_step, with_matrix_transform

sys.path.insert(0, str(ROOT / "scripts"))
from pytorch_fno import FNO, rollout

POINTS, SAMPLES = 1001, 1536


def build(form: str, device: torch.device) -> FNO:
    """The article's network: "usual", "matrix", or the usual one in a mode of torch.compile."""
    with device:
        network = FNO(3, 2, 64, 32, 4, 1)
        if form == "matrix":
            return with_matrix_transform(network, POINTS)
    if form != "usual":
        network.compile(mode=form, dynamic=False)
    return network


def report(name: str, work: Callable[[], object], repeats: int, device: torch.device) -> None:
    """Times so many calls in a row, with no wait for the device between them."""

    def run(count: int) -> None:
        for _ in range(count):
            work()
        torch.get_device_module(device).synchronize()

    start = time.perf_counter()
    run(1)
    first = time.perf_counter() - start
    seconds = median_seconds(lambda: run(repeats)) / repeats
    print(f"BenchmarkScenario2/{name} {repeats} {1e9 * seconds:.0f} ns/op {first:.3g} first-s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", help=build.__doc__)
    parser.add_argument("--device", type=torch.device, default="cuda")
    parser.add_argument("--tf32", action="store_true")
    options = parser.parse_args()
    device = options.device
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = options.tf32
    torch.backends.cudnn.benchmark = True  # lets it pick its fastest convolutions
    print("PyTorch", torch.__version__, flush=True)

    network = build(options.form, device)
    train = training_step(network)
    inputs, targets = torch.randn(SAMPLES, 3, POINTS, device=device), torch.randn(SAMPLES, 2, POINTS, device=device)

    def step(batch: int) -> None:
        rows = torch.randint(SAMPLES, (batch,), device=device)
        train(inputs[rows], targets[rows])

    scales = {"velocity": 1.0, "increment": 0.01}
    report("step32", lambda: step(32), 16, device)
    report("step256", lambda: step(256), 4, device)
    report("rollout", lambda: rollout(network, scales, inputs[0, :2], 100).cpu(), 1, device)


if __name__ == "__main__":
    main()
