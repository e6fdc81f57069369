"""Library models as SciPy, scikit-image, Ceres and libmaxflow solve them, with the models' default params.

A race takes a target energy and a limit, and gives the seconds that a method takes to reach the target from arrays in
memory, or inf. Evaluating the energy is not counted. Of several races, the first is usually the fastest.
"""

from __future__ import annotations

import math
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from jobs import ROOT, Array
from scipy import sparse
from scipy.sparse import linalg
from skimage.restoration import denoise_tv_chambolle

Races = dict[str, Callable[[float, float], float]]

MOST_ITERATIONS = 20000


def time_to_reach(
    solve: Callable[[int], Array], energy: Callable[[Array], float], target: float, limit: float
) -> float:
    """Tries ever more iterations, and times the first count that is enough."""
    iterations, taken = 2, 0.0
    while iterations < MOST_ITERATIONS and taken < limit:
        start = time.perf_counter()
        result = solve(iterations)
        taken = time.perf_counter() - start
        if energy(result) <= target:
            return taken
        iterations = math.ceil(1.4 * iterations)
    return math.inf


def differences(shape: tuple[int, ...], down: int, across: int) -> Any:
    """The matrix that takes these numbers of differences along each axis."""
    factors = [sparse.csr_matrix(np.diff(np.eye(size), n, 0)) for size, n in zip(shape, (down, across), strict=True)]
    return sparse.kron(*factors, format="csr")


def linear(system: Callable[[], tuple[Any, Array]], energy: Callable[[Array], float], start: Array) -> Races:
    def iterate(iterations: int) -> Any:
        return linalg.cg(*system(), x0=start, tol=1e-14, atol=0, maxiter=iterations)[0]

    def factor(_: int) -> Any:
        return linalg.spsolve(*system())

    return {
        "SciPy's conjugate gradients": partial(time_to_reach, iterate, energy),
        "SciPy's direct solver": partial(time_to_reach, factor, energy),
    }


def least_squares(data: Array, weights: Array, priors: dict[tuple[int, int], float], start: Array) -> Races:
    """sum(weights * (f - data)**2), plus each prior's weight times its squared differences."""

    def system() -> tuple[Any, Array]:
        matrix = sparse.diags(weights.ravel())
        for orders, weight in priors.items():
            operator = differences(data.shape, *orders)
            matrix = matrix + weight * (operator.T @ operator)
        return matrix.tocsr(), (weights * data).ravel()

    def energy(result: Array) -> float:
        f = result.reshape(data.shape)
        bends = (
            weight * np.sum(np.diff(np.diff(f, down, 0), across, 1) ** 2) for (down, across), weight in priors.items()
        )
        return float(np.sum(weights * (f - data) ** 2)) + float(math.fsum(bends))

    return linear(system, energy, start.ravel())


def membrane(observed: Array) -> Races:
    return least_squares(observed, np.full(observed.shape, 1 / (2 * 16**2)), {(1, 0): 0.01, (0, 1): 0.01}, observed)


def thin_plate(depth: Array, known: Array) -> Races:
    return least_squares(depth, known.astype(float), {(2, 0): 2, (0, 2): 2, (1, 1): 4}, np.zeros(depth.shape))


def horn_schunck(before: Array, after: Array) -> Races:
    def system() -> tuple[Any, Array]:
        both = np.pad(before + after, 1, "edge") / 4
        slopes = both[2:, 1:-1] - both[:-2, 1:-1], both[1:-1, 2:] - both[1:-1, :-2]
        data = sparse.hstack([sparse.diags(slope.ravel()) for slope in slopes], format="csr")
        steps = sparse.vstack([differences(before.shape, 1, 0), differences(before.shape, 0, 1)])
        return (data.T @ data + 200 * sparse.block_diag([steps.T @ steps] * 2)).tocsr(), data.T @ change

    change = (before - after).ravel()
    matrix, right = system()
    return linear(system, lambda v: float(v @ (matrix @ v - 2 * right) + change @ change), np.zeros(right.shape))


def total_variation(observed: Array) -> tuple[Callable[[int], Array], Callable[[Array], float]]:
    """scikit-image's solver and its energy, which also has the one difference of each pixel on the far borders."""
    weight = 20

    def solve(iterations: int) -> Any:
        return denoise_tv_chambolle(observed, weight=weight, eps=0, max_num_iter=iterations)

    def energy(f: Array) -> float:
        slopes = np.hypot(np.diff(f, 1, 0, append=f[-1:]), np.diff(f, 1, 1, append=f[:, -1:]))
        return float(np.sum((f - observed) ** 2) / 2 + weight * np.sum(slopes))

    return solve, energy


def adaptive(observed: Array) -> Races:
    def race(method: str, target: float, limit: float) -> float:
        with tempfile.NamedTemporaryFile(suffix=".npy") as file:
            np.save(file.name, observed)
            line = [str(ROOT / "build/ceres_denoise"), file.name, repr(target), method, repr(limit)]
            return float(subprocess.check_output(line))

    methods = {"L-BFGS": "lbfgs", "CGNR": "cgnr", "sparse Cholesky": "cholesky"}
    return {f"Ceres with {name}": partial(race, method) for name, method in methods.items()}


def expansion_cycles(unary: Array, pair: Array, cycles: int) -> list[tuple[float, float]]:
    """The energy and the seconds after each cycle of expansion on libmaxflow. Costs are whole, with the labels last."""
    with tempfile.NamedTemporaryFile() as file:
        for part in ((1, *unary.shape)[-4:], unary, pair):
            file.write(np.asarray(part, np.int32).tobytes())
        file.flush()
        lines = subprocess.check_output([ROOT / "build/yardstick", file.name, str(cycles)]).splitlines()
    return [(float(energy), float(taken)) for energy, taken in map(bytes.split, lines)]


def expansion_cycle(unary: Array, pair: Array) -> tuple[float, float]:
    return expansion_cycles(unary, pair, 1)[0]
