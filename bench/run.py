"""Cuts, chains, continuous models, matching, sampling and learning, on generated inputs.

With --middlebury FOLDER, it also learns stereo from the pairs in that folder. See stereo.py.
"""

from __future__ import annotations

import argparse
import os
from pathlib import Path

import continuous
import learning
import numpy as np
import relational
import sampling
from jobs import REPEATS, Job, blobs, seconds


def scan(side: int) -> Job:
    rng = np.random.default_rng(2)
    shape = (side, side, side)
    noisy = np.where(blobs(rng, shape, 4) > 0, 160, 90) + 45 * rng.normal(size=shape)
    return Job("volume", {"scan": np.clip(noisy, 0, 255).astype(np.uint8)})


def chain(sites: int, labels: int) -> Job:
    rng = np.random.default_rng(3)
    links = np.stack([np.arange(sites - 1), np.arange(1, sites)], -1).astype(np.int32)
    costs = rng.random((sites, labels), np.float32)
    table = rng.random((labels, labels))
    return Job("graph", {"costs": costs, "links": links, "weights": rng.random(sites - 1), "compatibility": table})


def bench_generated() -> None:
    small, large = (scan(side).run("--threads", 1) for side in (74, 160))
    print(f"binary scan of 4.1 M voxels: {seconds(large):.2f} s, {large['solver']}, {large['stop_reason']}")
    print(f"  bytes for each voxel: {large['solver_bytes'] / 160**3:.0f} in the solver,", end=" ")
    print(f"{large['peak_bytes'] / 160**3:.0f} in the whole process")
    print(f"  {seconds(large) / seconds(small):.1f}x the time of a tenth of the voxels")

    small, large = (chain(sites, 16).run("--threads", 1) for sites in (100_000, 1_000_000))
    print(f"chain of 1 M sites and 16 labels: {seconds(large):.2f} s, {large['solver']}, {large['stop_reason']}")
    print(f"  {seconds(large) / seconds(small):.1f}x the time of a tenth of the sites,", end=" ")
    print(f"and {large['solver_bytes'] / small['solver_bytes']:.1f}x the memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--middlebury", type=Path, metavar="FOLDER")
    folder = parser.parse_args().middlebury
    print(f"{os.cpu_count()} cores; the fastest of {REPEATS} runs; seconds are those of the solve")
    bench_generated()
    continuous.main()
    relational.bench_matching()
    sampling.main()
    learning.segmentation()
    if folder:
        learning.stereo(folder)


if __name__ == "__main__":
    main()
