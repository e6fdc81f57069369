import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import mrfc
import numpy as np
import pytest
from truth import read_summary, statuses, stereo_energy, stereo_pair

PATTERNS = {"left": "pairs/*_left.png", "right": "pairs/*_right.png"}
OUTPUTS = {"d": "out/{name}.npy"}
BATCH = ["batch", "stereo", "-i", "left=pairs/*_left.png", "-i", "right=pairs/*_right.png", "-o", "d=out/{name}.npy"]


def test_patterns_pair_files_by_name_and_bad_items_stop_no_other(command, pairs):
    Path("pairs/a_right.png").unlink()
    Path("pairs/c_left.png").write_text("no image")
    run = command(*BATCH, "--view", "views/{name}.png", "--json")
    assert run.returncode == 1
    assert json.loads(run.stdout)["items"] == {"pending": 0, "done": 2, "kept": 0, "failed": 2}
    assert "[4/4]" in run.stderr and "2 of the 4 items failed" in run.stderr
    rows = read_summary()
    assert "no file for 'a'" in rows["a"]["error"] and "pairs/c_left.png" in rows["c"]["error"]
    assert sorted(os.listdir("views")) == ["b.png", "d.png"]
    for name in "bd":
        assert float(rows[name]["energy"]) == stereo_energy(pairs[name], np.load(rows[name]["output.d"]))


def test_a_wildcard_may_stand_for_nothing(command, pairs):
    for side in ("left", "right"):
        os.rename(f"pairs/a_{side}.png", f"pairs/_{side}.png")
    assert command(*BATCH).returncode == 0
    assert float(read_summary()["_"]["energy"]) == stereo_energy(pairs["a"], np.load("out/_.npy"))


def test_a_manifest_gives_names_params_and_outputs(command, pairs):
    Path("pairs/list.csv").write_text(
        "Name;left;right;lambda;d\n"
        "first;a_left.png;a_right.png;2,5;\n"
        "../second;b_left.png;;;\n"
        "third;c_left.png;c_right.png;7;own.csv\n"
        "fourth;d_left.png;d_right.png;heavy;\n"
    )
    words = "batch stereo --manifest pairs/list.csv -i right=pairs/b_right.png --set lambda=9 -o d=out/{name}.npy"
    assert command(*words.split()).returncode == 1
    rows = read_summary()
    assert float(rows["first"]["energy"]) == stereo_energy(pairs["a"], np.load("out/first.npy"), 2.5)
    assert float(rows["../second"]["energy"]) == stereo_energy(pairs["b"], np.load("out/.._second.npy"), 9)
    assert float(rows["third"]["energy"]) == stereo_energy(pairs["c"], np.loadtxt("pairs/own.csv", delimiter=","), 7)
    assert rows["fourth"]["status"] == "failed" and "heavy" in rows["fourth"]["error"]


def test_only_what_changed_is_done_again(stereo, command, pairs):
    def done_by(model=stereo, **options):
        return "".join(row.name for row in mrfc.batch(model, PATTERNS, OUTPUTS, **options) if row.status == "done")

    assert command(*BATCH).returncode == 0
    first = read_summary()
    os.utime("pairs/a_left.png")
    assert done_by(threads=1) == ""
    assert read_summary() == {name: {**row, "status": "kept"} for name, row in first.items()}
    shutil.copy("pairs/a_left.png", "pairs/b_left.png")
    Path("out/c.npy").unlink()
    np.save("out/d.npy", np.zeros(3))
    assert done_by() == "bcd"
    assert done_by(params={"lambda": 3}) == "abcd"
    assert done_by(params={"lambda": 3}, iterations=2) == "abcd"
    assert done_by(params={"lambda": 3}, iterations=2) == ""
    other = mrfc.load_text(mrfc.library_text("stereo").replace("cap: 60", "cap: 50"))
    assert done_by(other, params={"lambda": 3}, iterations=2) == "abcd"


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_batch_resumes_after_it_was_stopped(program, command, pairs, stop):
    # The item waits at this pipe, so the batch is stopped with two items done and two to do.
    os.rename("pairs/c_left.png", "real.png")
    os.mkfifo("pairs/c_left.png")
    with subprocess.Popen([program, *BATCH, "--threads", "1"], stderr=subprocess.DEVNULL) as process:
        with open("pairs/c_left.png", "wb"):
            assert "another batch with this summary is running" in command(*BATCH).stderr
            process.send_signal(stop)
            os.replace("real.png", "pairs/c_left.png")
        assert process.wait() == (1 if stop == signal.SIGINT else -stop)
    if stop == signal.SIGINT:
        assert statuses() == {"a": "done", "b": "done", "c": "pending", "d": "pending"}
    with open("summary.csv.journal", "a") as journal:
        journal.write("half\ta\tline")
    assert command(*BATCH).returncode == 0
    assert statuses() == {"a": "kept", "b": "kept", "c": "done", "d": "done"}
    assert "4 kept" in command(*BATCH).stdout


def test_an_exception_in_a_callback_keeps_what_is_done(stereo, pairs):
    with pytest.raises(ZeroDivisionError):
        mrfc.batch(stereo, PATTERNS, OUTPUTS, threads=1, on_item=lambda row: 1 / 0)
    assert statuses() == {"a": "done", "b": "pending", "c": "pending", "d": "pending"}
    assert [row.status for row in mrfc.batch(stereo, PATTERNS, OUTPUTS)] == ["kept", "done", "done", "done"]


def test_no_text_becomes_a_formula(stereo):
    names = ["=1+1", "+A1", "-A1", "@SUM(A1)", ' =HYPERLINK("x",1)', "a;=1", "-7"]
    for name in names:
        np.save(f"{name}.npy", stereo_pair(0)["left"])
    mrfc.batch(stereo, {"left": "*.npy", "right": "*.npy"}, iterations=1)
    rows = read_summary()
    assert set(rows) == {"'" + name for name in names[:5]} | {"a;=1", "-7"}
    assert rows["-7"]["input.left"] == "'-7.npy"
    assert '"a;=1"' in Path("summary.csv").read_text()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"outputs": {"d": "pairs/{name}_left.png"}}, "would be taken for an input"),
        ({"outputs": {"d": "pairs/{name}_d_left.png"}}, "would be taken for an input"),
        ({"outputs": {"d": "link/{name}_left.png"}}, "would overwrite the input 'left' of 'a'"),
        ({"outputs": {"d": "new/../link/{name}_left.png"}}, "would overwrite the input 'left' of 'a'"),
        ({"outputs": {"d": "all.npy"}}, "would overwrite an output of 'a'"),
        ({"outputs": {"d": "{name}.png"}, "view": "./{name}.png"}, "would overwrite an output of 'a'"),
        ({"outputs": {"d": "{name}.csv"}, "summary": "b.csv"}, "would overwrite the summary"),
        ({"summary": "notes.csv"}, "not that of a batch"),
        ({"outputs": {"d": "{name}.xyz"}}, "'.xyz' is not supported"),
        ({"outputs": {"e": "{name}.npy"}}, "no field 'e'"),
        ({"inputs": {**PATTERNS, "right": "pairs/*.gif"}}, "no file matches"),
        ({"inputs": {**PATTERNS, "right": "pairs/*right.png"}}, "no files of these patterns belong together"),
        ({"inputs": {"left": "pairs/a_left.png"}}, "needs a manifest or file patterns"),
        ({"inputs": {"left": PATTERNS["left"]}}, "input 'right' is not given"),
        ({"inputs": {**PATTERNS, "right": "gone.png"}}, "gone.png: error: cannot read"),
        ({"solver": "trw"}, "did you mean 'trws'"),
    ],
)
def test_a_wrong_request_changes_no_file(stereo, pairs, changes, message):
    Path("link").symlink_to("pairs")
    Path("notes.csv").write_text("mine")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    with pytest.raises(mrfc.Error, match=message):
        mrfc.batch(stereo, **{"inputs": PATTERNS, **changes})
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before
