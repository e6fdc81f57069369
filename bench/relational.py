"""Matching among clutter and, with --uai FOLDER, a race against toulbar2 on the UAI files in that folder.

A file's evidence is FILE.evid, or its name with .evid in place of its extension.
"""

from __future__ import annotations

import argparse
import json
import lzma
import os
import pty
import re
import shutil
import subprocess
import tempfile
import time
from operator import itemgetter
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from jobs import REPEATS, ROOT, Array, Job, Report, seconds, time_to

SLACK = 1e-3


def cluttered_scene(seed: int, features: int, total: int) -> tuple[Job, Array]:
    """A turned copy of a model, a fifth of it hidden, among clutter. Also gives each scene feature's true label."""
    rng = np.random.default_rng(seed)
    size, field = 300, 1000
    model, traits = size * rng.random((features, 2)), rng.normal(size=(features, 2))
    seen = rng.permutation(features)[: features * 4 // 5]
    angle = 2 * np.pi * rng.random()
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    clutter = total - len(seen)
    copy = (model[seen] - size / 2) @ turn.T + field / 2 + 0.7 * rng.normal(size=(len(seen), 2))
    points = np.vstack([copy, field * rng.random((clutter, 2))])
    properties = np.vstack([traits[seen] + 0.4 * rng.normal(size=(len(seen), 2)), rng.normal(size=(clutter, 2))])
    order = rng.permutation(total)
    inputs = {
        "points": points[order],
        "properties": properties[order],
        "model_points": model,
        "model_properties": traits,
    }
    return Job("matching", inputs, {"reach": 1.5 * size}), np.append(seen, [-1] * clutter)[order]


def bench_matching() -> None:
    job, truth = cluttered_scene(1, 200, 2000)
    report = job.run("--threads", 1, output="f")
    found = np.mean((report["labels"] == truth)[truth >= 0])
    last = report["energy"]
    settled = time_to(report, last + 1e-3 * abs(last))
    print(
        f"a model of 200 features among 2,000: {found:.1%} of the planted matches, {report['peak_bytes'] / 1e6:.0f} MB"
    )
    print(f"  {seconds(report):.1f} s, and within 0.1% of its last energy after {settled:.1f} s")


def unpacked(path: Path, folder: Path) -> tuple[Path, Path | None]:
    """Plain copies of a file and its evidence, so that both programs read the same bytes."""
    copy = folder / path.name.removesuffix(".xz")
    copy.write_bytes(lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes())
    for name in (copy.name + ".evid", copy.stem + ".evid"):
        if (path.parent / name).exists():
            return copy, Path(shutil.copy(path.parent / name, folder / (copy.name + ".evid")))
    return copy, None


def run_mrfc(path: Path, evidence: Path | None, *options: object) -> Report:
    line = [
        ROOT / "build/mrfc",
        "run",
        path,
        "--json",
        "--threads",
        1,
        *options,
        *(["--evidence", evidence] if evidence else []),
    ]
    start = time.perf_counter()
    text = subprocess.check_output([str(word) for word in line])
    return {"wall": time.perf_counter() - start, **json.loads(text)}


def run_toulbar2(path: Path, target: float, limit: float) -> tuple[float, float]:
    """The seconds until it prints an energy at or below the target, or else the limit; and its least energy."""
    reader, writer = pty.openpty()  # on a terminal it prints each line at once
    least, start = np.inf, time.perf_counter()
    line = ["toulbar2", str(path), f"-timer={limit:.0f}"]
    with subprocess.Popen(line, stdout=writer, stderr=writer) as process, os.fdopen(reader) as lines:
        os.close(writer)
        try:
            while least > target and (text := lines.readline()):
                if found := re.search(r"New solution.* energy: (\S+)", text):
                    least = min(least, float(found[1]))
        except OSError:  # it has ended
            pass
        elapsed = time.perf_counter() - start
        process.kill()
    return (elapsed if least <= target else limit), least


def race(path: Path, limit: float) -> tuple[float, float]:
    """The seconds that mrfc and toulbar2 take, as whole processes."""
    with tempfile.TemporaryDirectory() as folder:
        copy, evidence = unpacked(path, Path(folder))
        best = run_mrfc(copy, evidence, "--gap", 0, "--time-limit", limit)
        target = best["energy"] + SLACK * abs(best["energy"])
        ours = min((run_mrfc(copy, evidence, "--target", target) for _ in range(REPEATS)), key=itemgetter("wall"))
        theirs, least = run_toulbar2(copy, target, limit)
        if theirs < 1:
            theirs = min(theirs, *(run_toulbar2(copy, target, limit)[0] for _ in range(REPEATS - 1)))
    print(f"  {path.name:26} {best['energy']:12.4f} {'proved' if best['optimal'] else 'open':6}", end=" ")
    print(
        f"{1e3 * (ours['seconds']['load'] + seconds(ours)):9.1f} {1e3 * ours['wall']:9.1f} {1e3 * theirs:9.1f}", end=" "
    )
    print(f"{theirs / ours['wall']:7.2f}x" + (f"  toulbar2 stopped at {least:g}" if least > target else ""))
    return ours["wall"], theirs


def bench_uai(folder: Path, limit: float) -> None:
    paths = sorted(path for path in folder.iterdir() if re.search(r"\.(uai|LG)(\.xz)?$", path.name))
    print(f"milliseconds until within {SLACK:.1%} of the optimum; a toulbar2 that has not got there counts {limit:g} s")
    print(f"  {'file':26} {'optimum':>12} {'':6} {'load+solve':>9} {'mrfc':>8} {'toulbar2':>9}")
    ratios = [theirs / ours for ours, theirs in (race(path, limit) for path in paths)]
    print(f"  mrfc is {geometric_mean(ratios):.2f}x sooner, as a geometric mean of whole processes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uai", type=Path, metavar="FOLDER", help="race on these files, and do nothing else")
    parser.add_argument("--limit", type=float, default=60, metavar="SECONDS", help="for each run of the race")
    arguments = parser.parse_args()
    if arguments.uai:
        bench_uai(arguments.uai, arguments.limit)
    else:
        bench_matching()


if __name__ == "__main__":
    main()
