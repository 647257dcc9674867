"""The examples, and one controller in the module, in the program, in a sweep and on ROS."""

import csv
import re
import shutil
import sys

import lodestone
import pytest
from graph import ROOT
from lodestone.controller import load
from PIL import Image

EXAMPLES = ROOT / "examples"
ROS_PYTHON = shutil.which("python3")
LQR = f"{EXAMPLES}/lqr_range.py:RangeHold"

FUSSY = """
import lodestone
class Fussy:
    def __init__(self):
        self.ticks = 0
    def step(self, tick):
        print("this is not a frame")
        self.ticks += 1
        assert self.ticks == tick.index + 1
        mass_kg = tick["ball"].mass_kg
        if mass_kg == 2:
            return 1 / 0
        if mass_kg == 3:
            __import__("os")._exit(1)
        return lodestone.Inputs().push("bal" if mass_kg == 4 else "ball", [1, 0, 0])
"""


def cases(folder):
    with (folder / "cases.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_thesis_in_twenty_lines(graph):
    assert len((EXAMPLES / "thesis.py").read_text().splitlines()) <= 20
    printed = graph.run(sys.executable, EXAMPLES / "thesis.py")
    assert printed.count("done") == 3 and "in_home_rings: 0.500" in printed and "in_home_coils: 0.340" in printed
    assert len(Image.open(graph.folder / "thesis.png").getcolors(10**6)) > 100


def test_the_lqr_holds_the_range_and_gives_the_same_states_in_the_module_the_program_and_on_ros(graph):
    loose, held = map(float, re.findall(r"([\d.]+) m apart", graph.run(sys.executable, EXAMPLES / "lqr_range.py")))
    assert abs(loose - 1) > 0.2 and abs(held - 1) < 0.001
    scenario = EXAMPLES / "lqr_range.yaml"
    shorter = ["--set=duration_s=20", "--set=expect=[]", "--no-report"]
    with lodestone.Simulation(scenario, {"duration_s": 20}).record(graph.folder / "module") as sim:
        sim.run(load(LQR))
    graph.run("lodestone", "run", scenario, "--controller", LQR, "--out=program", *shorter)
    guest = graph.start(ROS_PYTHON, "-m", "lodestone.ros", LQR)
    graph.run("lodestone", "up", scenario, "--speed=max", "--out=live", *shorter)
    assert guest.wait() == 0, guest.output()
    assert graph.export("module") == graph.export("program") == graph.export("live")


def test_a_sweep_flies_it_on_any_threads_and_names_it_in_each_cases_command(graph):
    words = ["lodestone", "sweep", EXAMPLES / "lqr_range_study.yaml", "--set=draws=3"]
    assert "--controller" in graph.run(*words, code=2)
    graph.run(*words, "--controller", LQR, "--out=two")
    graph.run(*words, "--controller", LQR, "--out=one", "--threads=1")
    rows = cases(graph.folder / "one")
    assert rows == cases(graph.folder / "two") and [row["outcome"] for row in rows] == ["met"] * 3
    graph.run("sh", "-c", rows[2]["command"] + " --out again --no-report")
    currents = lodestone.read_bag(graph.folder / "again", "bumble/emff/coil_current")["data.0"]
    assert currents.max() == float(rows[2]["current_a"])


def test_a_controller_that_fails_costs_one_case_and_a_changed_one_cannot_resume(graph):
    (graph.folder / "fussy.py").write_text(FUSSY)
    graph.scenario("{duration_s: 0.16, bodies: {ball: {shape: {sphere: 0.1}, mass_kg: 1}}}")
    variables = "variables: {bodies.ball.mass_kg: {grid: [1, 2, 3, 4, 5]}}, columns: {v: {field: ball.vx, take: final}}"
    (graph.folder / "study.yaml").write_text(f"{{scenario: scenario.yaml, {variables}}}")
    words = ["lodestone", "sweep", "study.yaml", "--threads=1", "--out=study", "--controller"]
    graph.run(*words, "fussy.py:Fussy")
    rows = cases(graph.folder / "study")
    assert [row["outcome"] for row in rows] == ["met", "failed", "failed", "failed", "met"]
    for row, cause in zip(rows[1:4], ["fussy.py:12: ZeroDivisionError", "has ended", "unknown body"], strict=True):
        assert cause in row["reason"]
    assert float(rows[4]["v"]) == pytest.approx(0.16 / 5)

    (graph.folder / "fussy.py").write_text(FUSSY.replace("[1, 0, 0]", "[2, 0, 0]"))
    (graph.folder / "broken.py").write_text("class Broken(:")
    for controller_spec, cause in [
        ("fussy.py:Fussy", "another study"),
        ("fussy.py:Fusy", "it has Fussy"),
        ("fussy.py", "FILE.py:CLASS"),
        ("none.py:Fussy", "cannot read none.py"),
        ("broken.py:Broken", "line 1"),
    ]:
        assert cause in graph.run(*words, controller_spec, code=2)


def test_a_trained_policy_beats_doing_nothing_on_unseen_seeds_and_flies_on_ros(graph):
    printed = graph.run(sys.executable, EXAMPLES / "train_policy.py", "30")
    nothing, learnt = map(float, re.findall(r"unseen seeds: (\S+)", printed))
    assert nothing < learnt / 0.4 < 0, printed
    guest = graph.start(ROS_PYTHON, "-m", "lodestone.ros", f"{EXAMPLES}/policy.py:Learnt")
    graph.run("lodestone", "up", EXAMPLES / "policy.yaml", "--speed=max", "--out=live", "--no-report")
    assert guest.wait() == 0 and [expectation["met"] for expectation in graph.summary()["expectations"]] == [True, True]


IMPORTING = """import json, pathlib, lodestone, gains
class Pusher:
    def step(self, tick):
        import late
        data = json.loads(pathlib.Path("data.json").read_text())
        with open("log.txt", "a") as log:
            print(tick.index, file=log)
        return lodestone.Inputs().push("ball", [gains.X, late.Y, data["z"]])
"""


@pytest.mark.parametrize("changed", ["gains.py", "late.py", "data.json"])
def test_a_sweep_does_not_resume_once_a_file_that_its_controller_read_has_changed(graph, changed):
    files = {"pusher.py": IMPORTING, "gains.py": "X = 5.0", "late.py": "Y = 5.0", "data.json": '{"z": 5.0}'}
    columns = "columns: {x: {field: ball.vx, take: final}, y: {field: ball.vy, take: final}}"
    files["study.yaml"] = "scenario: scenario.yaml\nvariables: {seed: {seeds: 4}}\n" + columns
    for name, text in files.items():
        (graph.folder / name).write_text(text)
    graph.scenario("{duration_s: 1, tick_s: 0.1, bodies: {ball: {shape: {sphere: 0.1}, mass_kg: 1}}}")
    words = ["lodestone", "sweep", "study.yaml", "--out=study", "--controller=pusher.py:Pusher"]
    graph.run(*words, "--shard=1/4")
    assert "1 of 4 cases to run" in graph.run(*words, "--shard=2/4")

    (graph.folder / changed).write_text(files[changed].replace("5.0", "9.0"))
    assert f"{changed}, which has changed" in graph.run(*words, code=2)
    graph.run(*words, "--force")
    for row in cases(graph.folder / "study"):
        assert float(row["x"]) == pytest.approx(9 if changed == "gains.py" else 5)
        assert float(row["y"]) == pytest.approx(9 if changed == "late.py" else 5)


def test_a_what_if_says_that_it_replays_a_controllers_commands_with_no_feedback(graph):
    shorter = ["--set=duration_s=1", "--set=expect=[]", "--no-report"]
    graph.run("lodestone", "run", EXAMPLES / "lqr_range.yaml", "--controller", LQR, "--out=guided", *shorter)
    graph.run("lodestone", "run", "rendezvous", "--out=scripted", *shorter)
    assert "no feedback" not in graph.run("lodestone", "rerun", "guided")
    assert "no feedback" not in graph.run("lodestone", "rerun", "scripted", "--set=emff.model=dipole")
    assert "no feedback" in graph.run("lodestone", "rerun", "guided", "--set=emff.model=dipole", "--out=changed")
    assert any("no feedback" in warning for warning in graph.summary("changed")["warnings"])
