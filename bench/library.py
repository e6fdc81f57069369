"""Times every library model on its generated sample, at three sizes, and prints a Markdown table."""

from __future__ import annotations

import argparse
import math
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import mrfc
import numpy as np
from jobs import REPEATS, ROOT, Array, Report, run_once, seconds, time_to
from library_table import THREADS, Figures, PeerRace, Timing, print_head, print_rows, print_summary
from rivals import RIVALS, Contest, Rival

# The scale of each model's small sample. A hundred times that is about a second's work.
SCALES = {
    "adaptive": 0.3,
    "align": 10,
    "auto-logistic": 0.3,
    "broken-surface": 0.3,
    "contours": 0.1,
    "edges": 0.03,
    "feature-stereo": 0.03,
    "flow": 0.05,
    "gaussian": 10,
    "graph": 30,
    "grouping": 1,
    "horn-schunck": 2,
    "inpaint": 0.01,
    "levels": 0.2,
    "line-process": 0.3,
    "linked-lines": 0.3,
    "matching": 0.05,
    "membrane": 0.3,
    "mesh": 0.3,
    "multi-level-logistic": 0.03,
    "occlusion": 0.1,
    "pose": 0.1,
    "recognition": 0.05,
    "regions": 0.2,
    "register": 0.1,
    "restore": 0.2,
    "segment": 0.3,
    "shading": 0.03,
    "stereo": 0.3,
    "string": 3,
    "surface": 1,
    "texture": 0.5,
    "textures": 0.3,
    "total-variation": 1,
    "triangles": 0.05,
    "unsupervised": 0.3,
    "volume": 0.2,
}
# A model with no inputs has a param `size`, the side of its grid. This is the side at a scale of 1.
SIDE = 128
ALL_THREADS = 0


@dataclass
class Case:
    """A model with its sample in a folder."""

    name: str
    folder: Path
    params: dict[str, int]

    @classmethod
    def write(cls, name: str, scale: float, folder: Path) -> Case:
        folder.mkdir()
        if not mrfc.load(name).input_names:
            return cls(name, folder, {"size": round(SIDE * math.sqrt(scale))})
        subprocess.run([ROOT / "build/write_sample", name, str(scale), folder], check=True)
        return cls(name, folder, {})

    def inputs(self) -> dict[str, Array]:
        return {path.stem: np.load(path) for path in self.folder.iterdir()}

    def shape(self) -> str:
        """That of the largest input, or of the grid."""
        largest = max(self.inputs().values(), key=np.size).shape if not self.params else 2 * (self.params["size"],)
        return "\N{MULTIPLICATION SIGN}".join(map(str, largest))

    def command(self, *options: object) -> list[str]:
        inputs = [f"--input={path.stem}={path}" for path in self.folder.iterdir()]
        params = [f"--set={name}={value}" for name, value in self.params.items()]
        return [str(ROOT / "build/mrfc"), "run", self.name, "--json", *inputs, *params, *map(str, options)]


def repeated(run: Callable[[], float]) -> float:
    """The least of a few runs' seconds, since the first may wait for the system's memory. A long run is made once."""
    times = [run()]
    while len(times) < REPEATS and sum(times) < 1.2:
        times.append(run())
    return min(times)


def by_command(case: Case, threads: int, cap: float) -> Report:
    # An interrupt ends a run with its best labeling. A time limit would change how the solvers spend their time.
    stopper = ["timeout", "--foreground", "--preserve-status", "--signal=INT", str(cap)]
    return run_once([*stopper, *case.command("--threads", threads)])


def side_by_side(case: Case, cap: float) -> float:
    """The mean seconds of one-thread runs, one on each core at once."""
    with ThreadPoolExecutor(THREADS) as pool:
        return statistics.mean(map(seconds, pool.map(lambda _: by_command(case, 1, cap), range(THREADS))))


def in_turns(case: Case, cap: float) -> tuple[dict[int, Report], float]:
    """The fastest runs by thread count, and the seconds side by side. They take turns, since the machine drifts."""
    ones = [by_command(case, 1, cap)]
    # A run that was stopped has no time to compare with.
    if not has_ended(ones[0]):
        return {1: ones[0]}, math.inf
    alls, apart = [], []
    for _ in range(max(2, min(5, round(2 / seconds(ones[0]))))):
        apart.append(side_by_side(case, cap))
        alls.append(by_command(case, ALL_THREADS, cap))
        ones.append(by_command(case, 1, cap))
    # The first run may have had to compile a kernel, which takes memory too.
    one = min(ones, key=seconds) | {"peak_bytes": ones[-1]["peak_bytes"]}
    return {1: one, ALL_THREADS: min(alls, key=seconds)}, min(apart)


def by_cpp(case: Case, threads: int) -> float:
    params = [word for pair in case.params.items() for word in pair]
    line = [str(word) for word in (ROOT / "build/timed_host", case.name, case.folder, threads, *params)]
    return repeated(lambda: float(subprocess.check_output(line)))


def by_python(case: Case, threads: int) -> float:
    def run() -> float:
        model, inputs = mrfc.load(case.name, case.params), case.inputs()
        start = time.perf_counter()
        solution = model.solve(inputs, threads=threads)
        return time.perf_counter() - start - solution.compile_seconds

    return repeated(run)


INTERFACES = {"C++": by_cpp, "Python": by_python}


def has_ended(report: Report) -> bool:
    return bool(report["stop_reason"] != "cancelled")


def above(energy: float, share: float) -> float:
    # The constant is for an energy of 0.
    return energy + share * abs(energy) + 1e-9


def race(rival: Rival, case: Case, own: Report, cap: float) -> PeerRace:
    energy, taken = rival.run(Contest(mrfc.load(case.name), case.inputs(), above(own["energy"], 0.01), cap))
    return PeerRace(rival.name, energy, min(taken, cap), taken < math.inf, time_to(own, above(energy, 1e-6)))


def time_case(case: Case, size: int, rival: Rival | None, options: argparse.Namespace) -> Timing:
    runs, apart = in_turns(case, options.cap)
    one = runs[1]
    peer = race(rival, case, one, options.cap) if rival else None
    best = min(one["energy"], peer.energy if peer and peer.has_ended else math.inf)
    hosts = {
        name: max(INTERFACES[name](case, threads) / seconds(run) for threads, run in runs.items())
        for name in (options.interfaces if has_ended(one) else ())
    }
    return Timing(
        size=size,
        shape=case.shape(),
        to_percent=time_to(one, above(best, 0.01)),
        to_permille=time_to(one, above(best, 0.001)),
        to_end=seconds(one),
        on_all_threads=seconds(runs[ALL_THREADS]) if has_ended(one) else None,
        side_by_side=apart,
        hosts=hosts,
        peak_bytes=one["peak_bytes"],
        peer=peer,
    )


def time_model(name: str, folder: Path, options: argparse.Namespace) -> Figures:
    tiny = Case.write(name, min(SCALES[name], 1) / 10, folder / "tiny")

    def cold() -> float:
        os.environ["MRFC_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
        return float(run_once(tiny.command())["seconds"]["compile"])

    def warm() -> float:
        start = time.perf_counter()
        subprocess.check_output(tiny.command())
        return time.perf_counter() - start

    is_grid = not {"LP1", "LP2"}.isdisjoint(mrfc.load(name).classes)
    figures = Figures(name, is_grid, min(cold(), cold()), repeated(warm), run_once(tiny.command())["peak_bytes"], [])
    rival = RIVALS.get(name) if options.peers else None
    for size in sorted(set(options.sizes)):
        timing = time_case(Case.write(name, size * SCALES[name], folder / str(size)), size, rival, options)
        figures.timings.append(timing)
        # A peer that would outlast the cap at the next size is dropped.
        if timing.peer and 10 * timing.peer.seconds > options.cap:
            rival = None
    return figures


def parse_options() -> argparse.Namespace:
    names = mrfc.library_names()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=names, default=names, metavar="NAME")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1, 10, 100], help="as multiples of the small one")
    parser.add_argument(
        "--interfaces", nargs="*", choices=INTERFACES, default=INTERFACES, help="to compare with the command"
    )
    parser.add_argument("--peers", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--each-size", action="store_true", help="print a row for each size")
    parser.add_argument("--cap", type=float, default=5, metavar="SECONDS", help="when a run is stopped (default 5)")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    print_head(options.interfaces)
    table = []
    for name in options.models:
        with tempfile.TemporaryDirectory() as folder:
            table.append(time_model(name, Path(folder), options))
        print_rows(table[-1], options.interfaces, options.each_size)
    print_summary(table)


if __name__ == "__main__":
    main()
