"""The peer that each library model is timed beside, on one thread."""

from __future__ import annotations

import math
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import mrfc
import numpy as np
import peers
from jobs import Array
from relational import run_toulbar2
from stereo import costs_of, stereo_job


class Contest(NamedTuple):
    model: mrfc.Model
    inputs: dict[str, Array]
    target: float
    """For a peer that can go on until it gets there."""
    limit: float

    def energy(self, **labels: Array) -> float:
        return self.model.evaluate(self.inputs, labels).energy


class Rival(NamedTuple):
    name: str
    run: Callable[[Contest], tuple[float, float]]
    """Gives the model's energy that it reached, and its seconds, which are inf if the limit came first."""


def racing(races: Callable[..., peers.Races]) -> Callable[[Contest], tuple[float, float]]:
    def run(contest: Contest) -> tuple[float, float]:
        first, *_ = races(**contest.inputs).values()
        return contest.target, first(contest.target, contest.limit)

    return run


def chambolle(contest: Contest) -> tuple[float, float]:
    solve, _ = peers.total_variation(**contest.inputs)
    return contest.target, peers.time_to_reach(solve, lambda f: contest.energy(f=f), contest.target, contest.limit)


def toulbar2(contest: Contest) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.LG")
        contest.model.convert(contest.inputs, path)
        taken, least = run_toulbar2(path, contest.target, math.ceil(contest.limit))
    return contest.target, taken if least <= contest.target else math.inf


def potts(labels: int, cost: float) -> Array:
    return cost * (1 - np.eye(labels))


def stereo_cuts(contest: Contest) -> tuple[float, float]:
    return peers.expansion_cycle(*costs_of(stereo_job(contest.inputs["left"], contest.inputs["right"], 16, 20, 1)))


def inpaint_cuts(contest: Contest) -> tuple[float, float]:
    greys = np.arange(256, dtype=np.int32)
    costs = contest.inputs["known"][..., None] * (contest.inputs["observed"][..., None] - greys) ** 2
    return peers.expansion_cycle(costs, 25 * np.minimum(np.subtract.outer(greys, greys) ** 2, 200))


def unsupervised_cuts(contest: Contest) -> tuple[float, float]:
    unit = 1e-4
    costs = np.subtract.outer(contest.inputs["observed"], [50, 128, 200]) ** 2 / (2 * 50**2)
    energy, taken = peers.expansion_cycle(np.rint(costs / unit), potts(3, round(0.2 / unit)))
    return energy * unit, taken


def volume_cut(contest: Contest) -> tuple[float, float]:
    return peers.expansion_cycle(np.abs(np.subtract.outer(contest.inputs["scan"], [90, 160])), potts(2, 25))


def inverse_search(contest: Contest) -> tuple[float, float]:
    frames = [np.clip(np.rint(contest.inputs[name]), 0, 255).astype(np.uint8) for name in ("before", "after")]
    cv2.setNumThreads(1)
    start = time.perf_counter()
    flow = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(*frames, None)
    taken = time.perf_counter() - start
    return contest.energy(v=np.clip(flow[..., ::-1], -12, 12)), taken


def ransac(contest: Contest) -> tuple[float, float]:
    start = time.perf_counter()
    rows, inliers = cv2.estimateAffinePartial2D(contest.inputs["source"], contest.inputs["target"], None, cv2.RANSAC, 4)
    taken = time.perf_counter() - start
    return contest.energy(pose=np.vstack([rows, [0, 0, 1]])[None], status=inliers.ravel()), taken


RIVALS = {
    "adaptive": Rival("Ceres", racing(peers.adaptive)),
    "align": Rival("OpenCV's RANSAC†", ransac),
    "flow": Rival("OpenCV's DIS†", inverse_search),
    "horn-schunck": Rival("SciPy", racing(peers.horn_schunck)),
    "inpaint": Rival("libmaxflow", inpaint_cuts),
    "stereo": Rival("libmaxflow", stereo_cuts),
    "surface": Rival("SciPy", racing(peers.thin_plate)),
    "total-variation": Rival("scikit-image†", chambolle),
    "unsupervised": Rival("libmaxflow", unsupervised_cuts),
    "volume": Rival("libmaxflow", volume_cut),
    **dict.fromkeys(
        ("contours", "edges", "graph", "grouping", "levels", "mesh", "regions", "restore", "segment", "textures"),
        Rival("toulbar2", toulbar2),
    ),
}
