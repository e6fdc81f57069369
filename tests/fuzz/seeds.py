"""Makes the fuzzers' first inputs, and a dictionary of the language, from the project's own files.

usage: seeds.py MRFC FOLDER
"""

import io
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
SPECS = sorted([*ROOT.glob("specs/*.yaml"), *ROOT.glob("tests/**/*.yaml")])
COLOR = np.asarray(Image.open(ROOT / "docs/gallery/flow.png").convert("RGB").resize((3, 2)))
GREY = COLOR[..., 0]


def specs() -> Iterator[bytes]:
    return (path.read_bytes() for path in SPECS)


def expressions() -> Iterator[bytes]:
    for text in specs():
        yield from re.findall(rb"(?:prior|likelihood|require|when): (.+)", text)
    for cost in re.findall(r'FORM\("(.+?)", ', (ROOT / "tests/random/expressions.cpp").read_text()):
        yield cost.format("f[p]", "f[q]", "image[p][0]").encode()
        yield cost.format("u[p][0]", "u[q][1]", "d[p]").encode()
    yield b"0 if m[p] == NULL else sum(rho(u[p + [0, k]] - T @ u[q])[m[p]] * mu[f[q]] for k in range(tau))"


def networks(program: str) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("a.uai", "a.LG"):
            path = Path(folder, name)
            subprocess.run([program, "convert", "texture", "--set", "size=2", "-o", path], check=True)
            for evidence in (b"", b"\n", b"|1 0 1", b"|1 2 0 1 3 0"):
                yield path.read_bytes() + evidence
    yield b"BAYES 3 2 1 3 2 1 0 3 0 1 2 # a note\n2 .5 .5 6 0 1 1e-400 .25 .25 .5"


def matchings() -> Iterator[bytes]:
    yield b"c a note\np 2 2 3 2\ni0 0 1.5 2.5\na 0 0 0 -1\na 1 0 1 2.5\na 2 1 1 -3\ne 0 2 -1\ne 1 2 4\nn0 0 1\n"


def arrays() -> Iterator[bytes]:
    for dtype in ("?", "u1", ">u2", "u4", "u8", "i1", "i2", ">i4", "i8", "f2", "f4", ">f8", "g"):
        for array in (COLOR, np.asfortranarray(GREY), GREY[:0]):
            file = io.BytesIO()
            np.save(file, array.astype(dtype))
            yield file.getvalue()


def pixmaps() -> Iterator[bytes]:
    for plain, binary, image in ((2, 5, GREY), (3, 6, COLOR)):
        yield b"P%d\n# a note\n3 2\n255\n" % plain + " ".join(map(str, image.flat)).encode()
        yield b"P%d 3 2 255\n" % binary + image.tobytes()
        yield b"P%d 3 2 65535\r\n" % binary + image.astype(">u2").tobytes()


def float_maps() -> Iterator[bytes]:
    yield b"Pf\n3 2\n-1.0\n" + GREY.astype("<f4").tobytes()
    yield b"PF\r\n3 2\r\n1\r\n" + COLOR.astype(">f4").tobytes()


def main(program: str, folder: Path) -> None:
    seeds = {
        "spec": specs(),
        "expression": expressions(),
        "uai": networks(program),
        "dd": matchings(),
        "npy": arrays(),
        "pnm": pixmaps(),
        "pfm": float_maps(),
    }
    for target, inputs in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(inputs):
            (folder / target / f"seed-{number}").write_bytes(seed)
    code = " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs/language.md").read_text()))
    words = {*re.findall(r"[a-zA-Z_]\w+", code, re.ASCII), "1e308", "1e-400", "2147483647", "9223372036854775807"}
    (folder / "words.dict").write_text("".join(f'"{word}"\n' for word in sorted(words)))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
