"""What learned params are worth: for segmentation with no labels, and for stereo on another pair."""

from __future__ import annotations

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from jobs import ROOT, Job, Report, blobs, seconds
from PIL import Image
from stereo import MIDDLEBURY


def mrfc(*line: object) -> Report:
    report: Report = json.loads(subprocess.check_output([str(word) for word in (ROOT / "build/mrfc", *line, "--json")]))
    return report


def segmentation() -> None:
    """The classes are a draw from the model's own prior, so that it has true params."""
    true = {"means": [70, 120, 175], "sigma": 25, "beta": 1.1}
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/observed.npy", np.zeros((256, 256)))
        given = ("unsupervised", "-i", f"observed={folder}/observed.npy")
        prior = ("--prior", "--solver", "gibbs", "--burn-in", 60, "--chains", 1, "--set", f"beta={true['beta']}")
        mrfc("sample", *given, *prior, "-o", f"f={folder}/f.npy")
        drawn = np.load(f"{folder}/f.npy")[0]
        smooth = np.digitize(blobs(np.random.default_rng(5), (256, 256), 12), [-0.5, 0.5])
        for name, classes in (("a draw from the prior", drawn), ("smooth regions", smooth)):
            noise = np.random.default_rng(6).normal(size=classes.shape)
            observed = np.array(true["means"])[classes] + 25 * noise
            np.save(f"{folder}/observed.npy", observed)
            learned = mrfc("learn", *given, "--fit", "means,sigma,beta")
            print(f"segmentation of {name}: learned {learned['params']} in {seconds(learned):.1f} s")
            for which, params in (("starting", {}), ("learned", learned["params"]), ("true", true)):
                labels = Job("unsupervised", {"observed": observed}, params).run(output="f")["labels"]
                print(f"  {np.mean(labels == classes):.2%} right with the {which} params")


def stereo(middlebury: Path) -> None:
    def read(pair: str, part: str) -> np.typing.NDArray[np.uint8]:
        return np.array(Image.open(middlebury / pair / f"{part}.png"))

    def bad_share(params: dict[str, float]) -> float:
        images = {"left": read("teddy", "left"), "right": read("teddy", "right")}
        labels = Job("stereo", images, {**params, "disparities": MIDDLEBURY["teddy"][0]}).run(output="d")["labels"]
        return float(
            np.mean(
                (np.abs(labels - read("teddy", "truth") / MIDDLEBURY["teddy"][-1]) > 1)[read("teddy", "nonocc") > 0]
            )
        )

    print(f"teddy with lambda=1: {bad_share({'lambda': 1}):.1%} of the pixels in both views are bad")
    with tempfile.TemporaryDirectory() as folder:
        rows = ["left,right,d,disparities"]
        for pair in ("tsukuba", "venus"):
            disparities, *_, scale = MIDDLEBURY[pair]
            truth = np.minimum(np.round(read(pair, "truth") / scale), disparities - 1)
            np.save(f"{folder}/{pair}.npy", np.where(read(pair, "nonocc") > 0, truth, np.nan))
            images = middlebury.resolve() / pair
            rows.append(f'"{images}/left.png","{images}/right.png",{pair}.npy,{disparities}')
        Path(folder, "pairs.csv").write_text("\n".join(rows))
        for method, fit in (
            ("perceptron", "lambda"),
            ("perceptron", "lambda,tau,cap"),
            ("pseudo-likelihood", "lambda,tau"),
        ):
            options = ("--examples", f"{folder}/pairs.csv", "--set", "lambda=1", "--fit", fit, "--method", method)
            learned = mrfc("learn", "stereo", *options)
            print(f"  {method} on tsukuba and venus, {seconds(learned):.1f} s: {learned['params']}", end=" ")
            print(f"gives {bad_share(learned['params']):.1%}")


if __name__ == "__main__":
    segmentation()
