"""The Python package against the command, a batch against a command for each item, and tiles against one solve."""

from __future__ import annotations

import subprocess
import tempfile
import time
from collections.abc import Callable

import mrfc
import numpy as np
from jobs import ROOT, Job, run_once, seconds
from run import scan
from stereo import stereo_pair

PROGRAM = str(ROOT / "build/mrfc")
ROUNDS = 21


def timed(action: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def arguments(job: Job, folder: str, name: str = "") -> list[str]:
    """Saves the job's inputs for the command."""
    words = [word for param, value in job.params.items() for word in ("--set", f"{param}={value}")]
    for key, array in job.inputs.items():
        np.save(f"{folder}/{key}{name}.npy", array)
        words += ["-i", f"{key}={folder}/{key}{name}.npy"]
    return words


def bench_call(name: str, job: Job, threads: int) -> None:
    """The whole call in Python, by the wall clock, against what the command reports as `solve`."""
    models = [mrfc.load(job.spec, job.params, keeps_memory=keeps) for keeps in (False, True)]
    for model in models:
        model.solve(job.inputs, threads=threads)
    with tempfile.TemporaryDirectory() as folder:
        line = [PROGRAM, "run", job.spec, "--json", "--threads", str(threads), *arguments(job, folder)]
        rounds = [
            [seconds(run_once(line)), *(timed(model.solve, job.inputs, threads=threads) for model in models)]
            for _ in range(ROUNDS)
        ]
    command, fresh, repeated = np.min(rounds, axis=0)
    print(f"{name}, threads={threads}: the command solves in {command:.3f} s;", end=" ")
    print(f"Python takes {fresh / command:.2f}x that, and {repeated / command:.2f}x where it keeps its memory")


def bench_batch(job: Job, items: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        lines = [["run", job.spec, *arguments(job, folder, str(k)), "-o", "d=d.npy"] for k in range(items)]
        patterns = [word.replace("0.npy", "*.npy") for word in lines[0][1:-2]]

        def run(*words: str) -> None:
            subprocess.run([PROGRAM, *words], cwd=folder, check=True, capture_output=True)

        run(*lines[0])
        loop = sum(timed(run, *line) for line in lines)
        batch, again = (timed(run, "batch", *patterns, "-o", "d=out/{name}.npy") for _ in range(2))
    print(f"batch of {items}: {batch:.2f} s, {loop / batch:.2f}x as fast as a command for each;", end=" ")
    print(f"{again:.2f} s to find that all is done")


def bench_tiles(job: Job, tile: int) -> None:
    model = mrfc.load(job.spec, job.params)
    whole = model.solve(job.inputs)
    for overlap in (0, 8, 32):
        tiled = mrfc.solve_tiles(model, job.inputs, tile=tile, overlap=overlap)
        print(
            f"{tiled.tiles} tiles, overlap {overlap}: energy {tiled.energy / whole.energy - 1:+.3%} against one solve"
        )


def main() -> None:
    print(f"the fastest of {ROUNDS} alternating runs")
    for threads in (1, 2):
        bench_call("stereo 288x384x16", stereo_pair(288, 384, 16), threads)
    bench_call("stereo 375x450x48", stereo_pair(375, 450, 48), 2)
    bench_call("binary scan of 1 M voxels", scan(100), 1)
    bench_batch(stereo_pair(144, 192, 16), 40)
    bench_tiles(stereo_pair(768, 768, 16), 256)


if __name__ == "__main__":
    main()
