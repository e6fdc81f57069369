import os

import mrfc
import numpy as np
import pytest
from truth import stereo_energy, stereo_pair

RNG = np.random.default_rng(4)
IMAGE = np.kron(RNG.integers(0, 3, (5, 6)), np.ones((7, 7)))[:33, :41] * 65 + 60 + RNG.normal(0, 25, (33, 41))


def spec(cost="0", labels="range: [0, 2]", pairs="connectivity: 4", border="clamp", sites="", weight="9"):
    return mrfc.load_text(f"""
inputs:
  image:
    type: real[H, W]
    border: {border}
  shift:
    type: int[H, W]
    default: 0
  inside:
    type: bool[H, W]
    default: true
sites:
  pixels: {{grid: [H, W], {"" if "border" in labels else "mask: inside"}}}
  {sites}
labels:
  f: {{over: pixels, {labels}}}
neighborhoods:
  near: {{over: pixels, {pairs}}}
potentials:
  data:
    over: p in pixels
    likelihood: abs(image[p] - 60 - 65 * f[p])
  smooth:
    over: p, q in near
    prior: {weight} * (f[p] != f[q])
  tested:
    over: p in pixels
    prior: {cost}
""")


def assert_true_energy(model, inputs, **options):
    tiled = mrfc.solve_tiles(model, inputs, tile=(9, 14), overlap=0, iterations=3, **options)
    assert tiled.tiles == 12
    assert tiled.terms == pytest.approx(model.evaluate(inputs, tiled).terms, rel=1e-11)


def test_the_energy_is_that_of_the_whole_and_near_its_minimum(stereo):
    pair = stereo_pair(1, 70, 150)
    np.save("left.npy", np.asfortranarray(pair["left"]))
    counts = []
    inputs = {**pair, "left": "left.npy"}
    options = {"tile": 32, "overlap": 8, "outputs": {"d": "d.npy"}, "on_tile": lambda *count: counts.append(count)}
    tiled = mrfc.solve_tiles(stereo, inputs, {"lambda": 30}, **options)
    assert tiled.energy == stereo_energy(pair, np.load("d.npy"), 30)
    assert tiled.energy <= 1.002 * stereo.solve(pair, {"lambda": 30}).lower_bound
    assert counts == [(k + 1, 15) for k in range(15)]
    assert np.array_equal(tiled["d"], np.load("d.npy")) and sorted(os.listdir()) == ["d.npy", "left.npy"]


@pytest.mark.parametrize(
    "changes",
    [
        {"cost": "0.01 * sum(image[p + [dy, 3 * f[p]]] for dy in range(-2, 1))", "border": "mirror"},
        {"cost": "0.01 * sample(image, p.y - 1.7 * f[p], p.x + 0.4)", "border": "zero"},
        {"cost": "5 * abs(f[p + [0, -3]] - 2 * f[p] + f[p + [2, 0]])", "pairs": "radius: 2.5"},
        {"weight": "0.1 * abs(image[q + 3 * (q - p)])"},
        {"cost": "abs(f[p + [-2, 2]] - f[p])", "labels": "range: [0, 2], border: clamp"},
        {"cost": "(p.x == 0 or p.y >= H - 2) * (f[p] + 1) + 0.01 * image[p.y, max(p.x - 4, 1)]"},
    ],
)
def test_costs_that_reach_over_seams_count_once(changes):
    assert_true_energy(spec(**changes), {"image": IMAGE, "inside": RNG.random(IMAGE.shape) < 0.95})


@pytest.mark.parametrize("name", ["line-process", "linked-lines", "flow"])
def test_fields_of_reals_of_vectors_and_on_pairs(name):
    model = mrfc.load(name, {"reach": 2} if name == "flow" else {})
    assert_true_energy(model, {key: np.roll(IMAGE, k, 1) for k, key in enumerate(model.input_names)})


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"cost": "p.x * f[p]"}, "'tested' depends on where a site lies along W"),
        ({"cost": "(p.y % 2) * f[p]"}, "'tested' depends on where a site lies along H"),
        ({"cost": "(p.x < p.y) * f[p]"}, "'tested' depends on where a site lies"),
        ({"cost": "f[p] / W"}, "'tested' depends on the grid's size W"),
        ({"cost": "image[0, 0] * f[p]"}, "place that does not follow its clique"),
        ({"cost": "image[p.x, p.y] * f[p]"}, "place that does not follow its clique"),
        ({"cost": "image[p.y, p.x + shift[p]] * f[p]"}, "a distance that has no bound"),
        ({"cost": "image[p + [0, 1]] * f[p]", "border": "wrap"}, "wraps around the edge"),
        ({"pairs": "connectivity: 4, wrap: true"}, "'near' wraps around the grid"),
        ({"labels": "range: [0, 2], usage_cost: 5"}, "'usage_cost' of 'f' ties all its sites together"),
        ({"labels": "range: [0, W]"}, "grid's size"),
        ({"sites": "whole: {count: 1}"}, "'whole' are not on a grid"),
    ],
)
def test_what_cannot_be_tiled_is_refused_with_the_cause(changes, cause):
    with pytest.raises(mrfc.Error, match=f"<spec>:.*cannot be solved in tiles: .*{cause}"):
        mrfc.solve_tiles(spec(**changes), {"image": IMAGE}, tile=16)


def test_a_raster_is_only_ever_read_in_windows(stereo):
    class Huge:
        shape = (300_000, 200_000, 3)

        def __getitem__(self, window):
            raise LookupError(window)

    with pytest.raises(LookupError) as raised:
        mrfc.solve_tiles(stereo, {"left": Huge(), "right": Huge()}, tile=5000, overlap=10)
    assert all(5010 < axis.stop - axis.start < 5100 for axis in raised.value.args[0][:2])


def test_a_failure_names_its_tile_and_leaves_the_files():
    image = IMAGE.copy()
    image[30, 40] = np.nan
    np.save("image.npy", image)
    np.save("f.npy", [7])
    with pytest.raises(mrfc.Error, match=r"(?s)holds nan at \[16, 10\].*tile \[14:33, 30:41\]"):
        mrfc.solve_tiles(spec(), {"image": "image.npy"}, tile=16, overlap=0, outputs={"f": "f.npy"})
    with pytest.raises(mrfc.UsageError, match="would overwrite the input 'image'"):
        mrfc.solve_tiles(spec(), {"image": np.load("image.npy", "r")}, outputs={"f": "./image.npy"})
    with pytest.raises(mrfc.Error, match="another has W = 41"):
        mrfc.solve_tiles(spec(), {"image": IMAGE, "shift": np.zeros((33, 40))})
    assert sorted(os.listdir()) == ["f.npy", "image.npy"] and np.load("f.npy") == [7]
