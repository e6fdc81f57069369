"""Stereo on one thread: against a cycle of expansion, under many weights, and under other spellings of the spec.

With --middlebury FOLDER, it also scores the pairs tsukuba, venus and teddy in that folder. Each has left.png,
right.png, truth.png and nonocc.png.
"""

from __future__ import annotations

import argparse
import tempfile
import timeit
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import peers
from jobs import ROOT, Array, Job, Report, blobs, seconds
from matplotlib.figure import Figure
from PIL import Image
from skimage.data import stereo_motorcycle

# name: disparities, lambda, tau, and the factor by which truth.png scales a disparity
MIDDLEBURY = {"tsukuba": (16, 20, 1, 16), "venus": (20, 10, 4, 8), "teddy": (60, 12, 3, 4)}
# lambda and tau
WEIGHTS = [(5, 1), (5, 8), (60, 1), (60, 8)]
SHARES = (0.01, 0.001)

MATCH = "min(sum(abs(left[p] - right[p.y, p.x - d[p]])), cap)"
SMOOTH = "lambda * min(abs(d[p] - d[q]), tau)"
CONTRAST = "sum(abs(left[p] - left[q]))"
SECOND = "\n  {}:\n    over: {}\n    prior: {}"
# What each does to the text of specs/stereo.yaml. The last three change the energy too.
SPELLINGS = {
    "a condition for `min`": {SMOOTH: "lambda * tau if abs(d[p] - d[q]) > tau else lambda * abs(d[q] - d[p])"},
    "a table from a file": {SMOOTH: "table[d[p], d[q]]", "inputs:": "inputs:\n  table: real[L, L]"},
    "two potentials": {SMOOTH: f"{SMOOTH} / 4" + SECOND.format("rest", "p, q in n4", f"0.75 * {SMOOTH}")},
    "pairs by their offsets": {
        "p, q in n4": "p in pixels",
        SMOOTH: SMOOTH.replace("[q]", "[p + [0, 1]]")
        + SECOND.format("down", "p in pixels", SMOOTH.replace("[q]", "[p + [1, 0]]")),
    },
    "real images": {"int[H, W, C]": "real[H, W, C]"},
    "a cost volume": {MATCH: "volume[p.y, p.x, d[p]]", "inputs:": "inputs:\n  volume: int[H, W, D]"},
    "weights by a threshold on contrast": {SMOOTH: f"(1.5 if {CONTRAST} < 24 else 0.5) * {SMOOTH}"},
    "weights by `exp` of contrast": {SMOOTH: f"(0.5 + exp(-{CONTRAST} / 30)) * {SMOOTH}"},
    "a 5 by 5 window": {
        MATCH: "min(sum(sum(abs(left[p.y + v, p.x + u] - right[p.y + v, p.x + u - d[p]]))"
        " for v in range(-2, 3) for u in range(-2, 3)) / 25, cap)",
        "left: int[H, W, C]": "left:\n    type: int[H, W, C]\n    border: clamp",
    },
}


def stereo_job(left: Array, right: Array, disparities: int, weight: int, tau: int) -> Job:
    return Job("stereo", {"left": left, "right": right}, {"disparities": disparities, "lambda": weight, "tau": tau})


def stereo_pair(height: int, width: int, disparities: int) -> Job:
    rng = np.random.default_rng(1)
    right = np.stack([128 + 12 * blobs(rng, (height, width), 2) for _ in range(3)], -1)
    shift = np.clip(disparities * (0.5 + 0.15 * np.round(blobs(rng, (height, width), 30))), 0, disparities - 1)
    rows, columns = np.indices((height, width))
    left = right[rows, np.maximum(columns - shift.astype(int), 0)] + 6 * rng.normal(size=right.shape)
    return stereo_job(left.astype(np.uint8), right.astype(np.uint8), disparities, 12, 3)


def motorcycle(zoom: float) -> Job:
    left, right = (Image.fromarray(image) for image in stereo_motorcycle()[:2])
    size = round(zoom * left.width), round(zoom * left.height)
    return stereo_job(np.array(left.resize(size)), np.array(right.resize(size)), round(64 * zoom), 20, 2)


def middlebury(folder: Path, name: str) -> Job:
    left, right = (np.array(Image.open(folder / name / f"{side}.png")) for side in ("left", "right"))
    return stereo_job(left, right, *MIDDLEBURY[name][:3])


def costs_of(job: Job) -> tuple[Array, Array]:
    left, right = (job.inputs[side].astype(np.int16) for side in ("left", "right"))
    labels, columns = np.arange(job.params["disparities"]), np.arange(left.shape[1])
    volume = [np.minimum(np.abs(left - right[:, np.maximum(columns - d, 0)]).sum(-1), 60) for d in labels]
    steps = np.minimum(np.abs(np.subtract.outer(labels, labels)), job.params["tau"])
    return np.stack(volume, -1).astype(np.uint8), job.params["lambda"] * steps


def best_run(job: Job) -> Report:
    return job.run("--solver", "trws", repeats=1)


def times_to_shares(job: Job, best: float) -> list[float]:
    runs = (job.run("--threads", 1, "--target", (1 + share) * best) for share in SHARES)
    return [seconds(run) if run["stop_reason"] in ("target", "optimal") else np.inf for run in runs]


def weighted_jobs(folder: Path | None) -> Iterator[tuple[str, Job]]:
    pairs = {name: middlebury(folder, name) for name in MIDDLEBURY} if folder else {}
    for name, job in {**pairs, "motorcycle": motorcycle(1.2), "generated": stereo_pair(900, 1100, 24)}.items():
        for weight, tau in WEIGHTS:
            yield name, replace(job, params={**job.params, "lambda": weight, "tau": tau})


def bench_weights(folder: Path | None) -> None:
    print("\n| pair | Mpx | labels | lambda | tau | gap | expansion cycle | its excess | within 1% | | within 0.1% | |")
    print("|---" * 12 + "|")
    for name, job in weighted_jobs(folder):
        report = best_run(job)
        best = report["energy"]
        energy, cycle = peers.expansion_cycle(*costs_of(job))
        cells = [name, f"{job.inputs['left'][..., 0].size / 1e6:.2f}", *map(str, job.params.values())]
        cells += [f"{1 - report['lower_bound'] / best:.2%}", f"{cycle:.1f} s", f"{energy / best - 1:.1%}"]
        for taken in times_to_shares(job, min(best, energy)):
            cells += [f"{1e3 * taken:.0f} ms", f"{cycle / taken:.0f}x"]
        print("|", " | ".join(cells), "|", flush=True)


def respelled(job: Job, changes: dict[str, str], folder: Path) -> Job:
    text = (ROOT / "specs/stereo.yaml").read_text()
    for old, new in changes.items():
        text = text.replace(old, new)
    (folder / "respelled.yaml").write_text(text)
    arrays = dict(zip(("volume", "table"), costs_of(job), strict=True))
    added = {name: array for name, array in arrays.items() if f"\n  {name}:" in text}
    return Job(str(folder / "respelled"), {**job.inputs, **added}, job.params)


def bench_spellings(job: Job) -> None:
    def options_of(job: Job) -> list[tuple[object, ...]]:
        best = best_run(job)["energy"]
        return [*(("--target", (1 + share) * best) for share in SHARES), ("--iterations", 20, "--gap", 0)]

    def times(job: Job, options: list[tuple[object, ...]]) -> list[float]:
        return [seconds(job.run("--threads", 1, *own, repeats=1)) for own in options]

    print("\n| times the plain spec | within 1% | within 0.1% | 20 iterations |\n|---|---|---|---|")
    plain_options = options_of(job)
    with tempfile.TemporaryDirectory() as folder:
        for name, changes in SPELLINGS.items():
            other = respelled(job, changes, Path(folder))
            options = options_of(other)
            # In turns, since the machine's speed drifts.
            plain, own = np.min([(times(job, plain_options), times(other, options)) for _ in range(7)], axis=0)
            print(f"| {name} |", " | ".join(f"{ratio:.2f}" for ratio in own / plain), "|", flush=True)


def seconds_to_stream(size: int) -> float:
    """To read and write so many bytes in place, twice, as an iteration does."""
    numbers = np.ones(size // 2, np.int16)
    return 2 * min(timeit.repeat(lambda: np.add(numbers, 1, out=numbers), number=1))


def bench_threads(name: str, job: Job) -> None:
    one, two = (job.run("--iterations", 80, "--gap", 0, "--threads", threads, output="d") for threads in (1, 2))
    costs = one["labels"].size * job.params["disparities"]
    same = "the same" if np.array_equal(one["labels"], two["labels"]) else "ANOTHER"
    # The quick ones are those that decode no labels.
    quick, usual = np.quantile(np.diff([point["seconds"] for point in one["trace"]]), [0.1, 0.7])
    print(f"\n{name}: {one['solver_bytes'] / costs:.1f} bytes per pixel and label")
    print(f"  an iteration takes {1e3 * usual:.1f} ms, or {1e3 * quick:.1f} ms without decoding:", end=" ")
    print(f"{quick / seconds_to_stream(one['solver_bytes']):.2f}x the time of streaming its memory")
    print(f"  two threads are {seconds(one) / seconds(two):.2f}x one, with {same} labeling")


def bench_accuracy(folder: Path, name: str) -> None:
    truth, seen = (np.array(Image.open(folder / name / f"{part}.png")) for part in ("truth", "nonocc"))
    report = middlebury(folder, name).run("--threads", 1, output="d")
    bad = np.abs(report["labels"] - truth / MIDDLEBURY[name][3]) > 1
    gap = 1 - report["lower_bound"] / report["energy"]
    print(f"  energy {report['energy']:.0f}, gap {gap:.3%}, in {seconds(report):.2f} s")
    print(f"  bad pixels: {bad[seen > 0].mean():.1%} of those in both views, {bad[truth > 0].mean():.1%} of all")


def draw(job: Job, title: str, path: Path) -> None:
    report = job.run("--threads", 1, "--gap", 0, repeats=1)
    curves = {
        "mrfc": [(point["energy"], point["seconds"]) for point in report["trace"]],
        "expansion on libmaxflow, by cycles": peers.expansion_cycles(*costs_of(job), 4),
    }
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        energies, times = np.array(points).T
        axes.loglog(times, 100 * (energies / report["lower_bound"] - 1), marker=".", label=name)
    axes.set(title=title, xlabel="seconds on one thread", ylabel="energy above the lower bound, %")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110, metadata={"Software": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--middlebury", type=Path, metavar="FOLDER")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="only draw energy against time")
    arguments = parser.parse_args()
    folder = arguments.middlebury
    if arguments.plot:
        return draw(motorcycle(1), "Motorcycle, 741 by 500, 64 disparities, lambda 20, tau 2", arguments.plot)
    bench_spellings(motorcycle(0.5))
    bench_threads("motorcycle", motorcycle(1.2))
    for name in MIDDLEBURY if folder else ():
        bench_threads(name, middlebury(folder, name))
        bench_accuracy(folder, name)
    return bench_weights(folder)


if __name__ == "__main__":
    main()
