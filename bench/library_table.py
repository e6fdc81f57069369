"""The figures of the library's models, as a Markdown table with a summary."""

from __future__ import annotations

import math
import os
import statistics
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

TIMES = "\N{MULTIPLICATION SIGN}"
THREADS = len(os.sched_getaffinity(0))

LEGEND = """
Times are milliseconds, at each size, of the command's solve on one thread with the default options: until it is within
1% and 0.1% of the best energy that it or the peer found, and until it ends. `>` marks a run that was stopped. The other
columns are for the largest size. Growth is that of the time and of the memory since the size before. Beside the gain
from threads stands what the cores gain with a process of one thread on each. C++ and Python are their times as
multiples of the command's, by the worse of one thread and all. MB is the peak of the whole process. Cold is the time to
compile with an empty cache, and warm that of a whole process on a tiny input.

The last column is how many times sooner mrfc had the peer's energy, at the largest size that the peer has time for.
A peer runs until it is within 1% of mrfc's last energy, but libmaxflow makes one cycle of expansion, with its costs
given, and OpenCV one call. toulbar2's time is that of its process. † marks a peer that minimizes another energy, and
whose result is scored by the model's.
"""


class PeerRace(NamedTuple):
    name: str
    energy: float
    seconds: float
    has_ended: bool
    own_seconds: float
    """Until mrfc had that energy."""


class Timing(NamedTuple):
    """One model at one size, in seconds."""

    size: int
    shape: str
    to_percent: float
    to_permille: float
    to_end: float
    on_all_threads: float | None
    """None where the run on one thread was stopped."""
    side_by_side: float
    hosts: dict[str, float]
    """As multiples of the command's time."""
    peak_bytes: int
    peer: PeerRace | None

    def speedup(self) -> float | None:
        return self.to_end / self.on_all_threads if self.on_all_threads else None

    def ceiling(self) -> float:
        """What the cores gain when they share nothing but the machine."""
        return THREADS * self.to_end / self.side_by_side


class Figures(NamedTuple):
    name: str
    is_grid: bool
    cold: float
    warm: float
    idle_bytes: int
    """The peak on a tiny input."""
    timings: list[Timing]

    def growths(self) -> dict[int, tuple[float, float]]:
        """By size: the ratios of time and of memory to the size before. Memory counts from that of a tiny run."""
        # Less than this is lost among the process's own pages.
        least_bytes = 8e6
        return {
            large.size: (
                large.to_end / small.to_end,
                (large.peak_bytes - self.idle_bytes) / max(small.peak_bytes - self.idle_bytes, least_bytes),
            )
            for small, large in pairwise(self.timings)
            if large.on_all_threads
        }


def figure(value: float | None) -> str:
    """Two digits at least."""
    if value is None:
        return ""
    return "never" if value == math.inf else f"{value:.{0 if value >= 9.95 else 1 if value >= 0.995 else 2}f}"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(hosts: Iterable[str]) -> None:
    titles = [
        "model",
        "input",
        "1%",
        "0.1%",
        "end",
        "growth",
        f"{THREADS} threads",
        *hosts,
        "MB",
        "cold",
        "warm",
        "peer",
    ]
    print_row(*titles)
    print("|---" * len(titles) + "|")


def peer_cell(timings: list[Timing]) -> str:
    for timing in reversed(timings):
        if peer := timing.peer:
            ratio = figure(peer.seconds / peer.own_seconds) + TIMES if peer.own_seconds < math.inf else "never"
            size = "" if timing is timings[-1] else f" at size {timing.size}"
            return f"{peer.name} {'' if peer.has_ended else '>'}{ratio}{size}"
    return ""


def print_rows(figures: Figures, hosts: Iterable[str], each_size: bool) -> None:
    for timings in [[timing] for timing in figures.timings] if each_size else [figures.timings]:
        last = timings[-1]
        print_row(
            figures.name,
            last.shape,
            " / ".join(figure(1e3 * timing.to_percent) for timing in timings),
            " / ".join(figure(1e3 * timing.to_permille) for timing in timings),
            " / ".join(("" if timing.on_all_threads else ">") + figure(1e3 * timing.to_end) for timing in timings),
            ", ".join(f"{ratio:.1f}" for ratio in figures.growths().get(last.size, ())),
            f"{last.speedup():.2f} ({last.ceiling():.2f})" if last.on_all_threads else "",
            *(figure(last.hosts.get(host)) for host in hosts),
            last.peak_bytes // 10**6,
            figure(1e3 * figures.cold),
            figure(1e3 * figures.warm),
            peer_cell(timings),
        )


def print_goal(title: str, values: dict[str, float], goal: float, is_least: bool = False) -> None:
    if not values:
        return
    worst_first = sorted(values, key=values.__getitem__, reverse=not is_least)
    misses = [name for name in worst_first if (values[name] < goal if is_least else values[name] > goal)]
    named = ", ".join(
        f"`{name}` {values[name]:.{0 if goal > 50 else 1 if goal > 5 else 2}f}" for name in misses or worst_first[:1]
    )
    print(
        f"- {title}: the median is {figure(statistics.median(values.values()))}, and {len(values) - len(misses)} of"
        f" {len(values)} are at {'least' if is_least else 'most'} {goal:g}."
        f" {'The others are' if misses else 'The worst is'} {named}."
    )


def print_summary(table: list[Figures]) -> None:
    print(LEGEND)
    speedups = {model.name: ratio for model in table if (ratio := model.timings[-1].speedup())}
    print_goal(f"The gain from {THREADS} threads", speedups, 0.85 * THREADS, is_least=True)
    ceilings = {model.name: model.timings[-1].ceiling() for model in table if model.name in speedups}
    print_goal(f"The gain from {THREADS} processes", ceilings, 0.85 * THREADS, is_least=True)
    growths = {model.name: ratios for model in table if model.is_grid and (ratios := model.growths().values())}
    for index, what in enumerate(("time", "memory")):
        worst = {name: max(ratio[index] for ratio in ratios) for name, ratios in growths.items()}
        print_goal(f"The growth of a grid model's {what}, by its worst step", worst, 12)
    print_goal("Milliseconds to compile", {model.name: 1e3 * model.cold for model in table}, 1000)
    print_goal("Milliseconds of a warm, tiny run", {model.name: 1e3 * model.warm for model in table}, 60)
    if stopped := [f"`{model.name}`" for model in table if not model.timings[-1].on_all_threads]:
        print(f"- Stopped at the largest size, which is then left out above: {', '.join(stopped)}.")
