"""The continuous models beside their peers, on one thread, and at ten times the pixels."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import peers
from jobs import Array, Job, blobs, seconds

SIDE = 512
PEER_SECONDS = 45


def jobs(side: int) -> list[Job]:
    rng = np.random.default_rng(4)
    shape = (side, side)
    smooth = 20 * blobs(rng, shape, 40)
    noisy = np.clip(128 + 64 * np.round(blobs(rng, shape, 25)) + 16 * rng.normal(size=shape), 0, 255)
    return [
        Job("membrane", {"observed": noisy}, {"alpha": math.inf}),
        Job("surface", {"depth": smooth + rng.normal(size=shape), "known": rng.random(shape) < 0.03}),
        Job("total-variation", {"observed": noisy}),
        Job("adaptive", {"observed": noisy}),
    ]


def settled_variation(observed: Array) -> peers.Races:
    """scikit-image's energy differs at the border, so each side races to the end of its own run."""
    solve, energy = peers.total_variation(observed)
    return {"scikit-image": lambda _, limit: peers.time_to_reach(solve, energy, energy(solve(6000)) * 1.0001, limit)}


def race(job: Job, rivals: peers.Races) -> None:
    """Times are to within 0.01% of the energy that mrfc ends at."""
    target = job.run("--threads", 1, "--gap", 1e-6)["energy"] * 1.0001
    own = seconds(job.run("--threads", 1, "--target", target))
    print(f"{job.spec}, {SIDE} by {SIDE}: {own:.3f} s")
    for name, rival in rivals.items():
        taken = rival(target, PEER_SECONDS)
        print(f"  {name} takes {taken:.2f} s, which is {taken / own:.1f}x that")


def main() -> None:
    rivals: list[Callable[..., peers.Races]] = [peers.membrane, peers.thin_plate, settled_variation, peers.adaptive]
    for job, rival in zip(jobs(SIDE), rivals, strict=True):
        race(job, rival(**job.inputs))


if __name__ == "__main__":
    main()
