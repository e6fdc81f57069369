"""Running build/mrfc on arrays, and generating them."""

from __future__ import annotations

import json
import math
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
REPEATS = 3

Array = NDArray[Any]
Report = dict[str, Any]


@dataclass
class Job:
    spec: str
    inputs: dict[str, Array]
    params: dict[str, Any] = field(default_factory=dict)

    def run(self, *options: object, output: str | None = None, repeats: int = REPEATS) -> Report:
        """The report of the fastest run, with the process's `peak_bytes` and the `labels` of the output field."""
        with tempfile.TemporaryDirectory() as folder:
            line: list[object] = [ROOT / "build/mrfc", "run", ROOT / "specs" / f"{self.spec}.yaml", "--json", *options]
            for name, array in self.inputs.items():
                np.save(f"{folder}/{name}.npy", array)
                line += ["-i", f"{name}={folder}/{name}.npy"]
            for name, value in self.params.items():
                line += ["--set", f"{name}={value}"]
            if output:
                line += ["-o", f"{output}={folder}/result.npy"]
            report = min((run_once([str(word) for word in line]) for _ in range(repeats)), key=seconds)
            return {**report, "labels": np.load(f"{folder}/result.npy") if output else None}


def run_once(line: list[str]) -> Report:
    with tempfile.NamedTemporaryFile("r") as peak:
        text = subprocess.check_output(["/usr/bin/time", "--format=%M", f"--output={peak.name}", *line])
        return {**json.loads(text), "peak_bytes": 1024 * int(peak.read())}


def seconds(report: Report) -> float:
    return float(report["seconds"]["solve"])


def time_to(report: Report, energy: float) -> float:
    """When the run first had this energy or less, or else inf."""
    return min((point["seconds"] for point in report["trace"] if float(point["energy"]) <= energy), default=math.inf)


def blobs(rng: np.random.Generator, shape: tuple[int, ...], size: float) -> Array:
    """Smooth noise of unit variance, with features about `size` sites across."""
    squared: Array = np.zeros(())
    for extent in shape:
        squared = np.add.outer(squared, np.fft.fftfreq(extent, 1.0) ** 2)
    smooth: Array = np.fft.ifftn(np.fft.fftn(rng.normal(size=shape)) * np.exp(-20 * size**2 * squared)).real
    return smooth / float(smooth.std())
