"""Sweeps as processes, through Slurm and in a browser; and the arm and the facility on a live graph."""

import csv
import os
import shutil
import signal
import subprocess

import bags
import pyarrow.parquet
import pytest
from graph import HOSTILE, ROOT, wait_until

ARM = """
bodies: {arm: {model: berthing_arm, rpy_deg: [0, 0, 90]}}
signals:
  x: {body: arm, link: tip, measure: x_m}
  y: {body: arm, link: tip, measure: y_m}
  z: {body: arm, link: tip, measure: z_m}
"""
# It would run, or change a file's name, if a shell or Slurm read it as anything but text.
AWKWARD = "a b; $(touch pwned) `touch pwned` %j 'q\""


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def finished_cases(folder):
    return [line for path in folder.glob("parts/*.jsonl") for line in path.read_text().splitlines()]


def can_run_slurm():
    has_all = os.geteuid() == 0 and all(shutil.which(name) for name in ("slurmctld", "slurmd", "munged", "ip"))
    return has_all and subprocess.run(["unshare", "--net", "true"], check=False).returncode == 0


@pytest.mark.timeout(400)
def test_a_tenth_of_the_papers_study_with_its_report_and_a_worst_case_run_again(graph, open_page):
    words = ["lodestone", "sweep", "soft_capture", "--set=every=10", "--parquet", "--out=study"]
    printed = subprocess.run(words, cwd=graph.folder, capture_output=True, text=True, check=True).stdout
    cases = rows(graph.folder / "study/cases.csv")
    assert "50000 draws" in printed and 16_500 < int(printed.split(" clear")[0].split()[-1]) < 17_600
    assert 60 < len(cases) < 75 and {case["outcome"] for case in cases} == {"full", "partial", "none"}
    assert all((case["outcome"] == "full") == (case["latched"] == "3.0") for case in cases)
    table = pyarrow.parquet.read_table(graph.folder / "study/cases.parquet").to_pydict()
    assert table["y_m"] == [float(case["y_m"]) for case in cases] and list(table) == list(cases[0])

    tab = open_page("study/report.html").tab
    assert tab.locator("svg circle").count() == len(cases)
    assert all(words in tab.inner_text("body") for words in ("95% interval", "Margin", "hubble/pin1", "Fine range"))
    worst = max(cases, key=lambda case: float(case["pin1_n"] or 0))
    assert tab.locator("h3:text-is('pin1_n') + p + pre").inner_text() == worst["command"]
    graph.run("sh", "-c", worst["command"] + " --out live")
    loads = [
        signals.value[signals.name.index("pin1_load_n")]
        for _, signals in bags.decoded(graph.folder / "live")["/signals"][1:]
    ]
    assert (graph.summary()["outcome"], max(loads)) == (worst["outcome"], float(worst["pin1_n"]))


def test_a_killed_sweep_goes_on_without_repeating_or_losing_a_case(graph):
    words = ["lodestone", "sweep", "iss_dock", "--set=draws=30", "--threads=1"]
    sweep = graph.start(*words, "--out=killed")
    wait_until(lambda: len(finished_cases(graph.folder / "killed")) >= 5, "five cases")
    sweep.popen.send_signal(signal.SIGSTOP)
    assert "another run is writing" in graph.run(*words, "--out=killed", code=2)
    sweep.popen.kill()
    sweep.wait()
    done = len(finished_cases(graph.folder / "killed"))
    with next(graph.folder.glob("killed/parts/*-all.jsonl")).open("a") as part:
        part.write('{"case": 29, "outc')
    assert done < 30 and f"{30 - done} of 30 cases to run" in graph.run(*words, "--out=killed")
    assert len(finished_cases(graph.folder / "killed")) == 30
    graph.run(*words[:-1], "--out=whole")
    assert (graph.folder / "killed/cases.csv").read_bytes() == (graph.folder / "whole/cases.csv").read_bytes()


@pytest.mark.skipif(not can_run_slurm(), reason="NOT RUN: it needs root, and Slurm as .ci/run installs it")
def test_slurm_gives_the_same_table_and_takes_names_as_data(graph, open_page):
    folder = graph.folder / AWKWARD
    folder.mkdir()
    (folder / "study.yaml").write_text((ROOT / "studies/rings_dock.yaml").read_text())
    note = f"--set=variables.{HOSTILE.replace('=', ' ')}={{path: bodies.bumble.drag_area_m2, grid: [0]}}"
    words = ["lodestone", "sweep", f"{AWKWARD}/study.yaml", "--set=draws=7", note]
    # It would hide the job from squeue.
    graph.env["SQUEUE_NAMES"] = "another"
    printed = graph.run(ROOT / "tests/with_slurm.sh", *words, f"--out={AWKWARD}/{AWKWARD}", "--slurm", "--tasks=3")
    graph.run(*words, "--out=alone")
    assert "submitted job" in printed and len(list((folder / AWKWARD).glob("parts/*-of-3.jsonl"))) == 3
    assert (folder / AWKWARD / "cases.csv").read_bytes() == (graph.folder / "alone/cases.csv").read_bytes()
    assert list(graph.folder.rglob("pwned")) == []
    assert open_page("alone/report.html").tab.locator("img").count() == 0


def test_twists_on_topics_move_the_arms_tip_and_silence_stops_it(graph):
    up = graph.up(graph.scenario(ARM), "--speed=4", "--no-report")
    raised, later, drawn_back = graph.client("berthing.steer")
    assert raised[:2] == pytest.approx([0, 8.2], abs=0.002) and 0.05 < raised[2] < 0.2
    assert later == pytest.approx(raised, abs=0.001)
    assert drawn_back[::2] == pytest.approx(raised[::2], abs=0.002) and 0.05 < 8.2 - drawn_back[1] < 0.2
    up.wait_for("unknown variant `sleepy`")
    assert up.press_ctrl_c() == 0 and "identical" in graph.run("lodestone", "rerun", "live")


def test_a_mechanisms_states_and_stop_are_the_same_on_nodes(graph):
    flags = ["hubble_berthing", "--set=stop.early=separation_m < 0.1", "--set=expect=[]", "--no-report"]
    graph.run("lodestone", "up", *flags, "--speed=max", "--out=live")
    graph.run("lodestone", "run", *flags, "--out=alone")
    assert graph.summary()["stopped_by"] == "early"
    assert bags.messages(graph.folder / "live") == bags.messages(graph.folder / "alone")
    graph.run(
        "lodestone", "plot", "live", "/signals.value.pin1_load_n", "--against=/signals.value.pin1_axial_m", "-o=a.svg"
    )
    assert "pin1_axial_m" in (graph.folder / "a.svg").read_text()


def test_a_table_in_another_process_closes_the_loop_and_its_silence_stops_the_test(graph):
    flags = ["facility_bounce", "--set=tick_s=0.004", "--set=expect=[]", "--set=duration_s=null"]
    flags += ["--set=facility.silence_s=3", "--set=stop.gone=ball_x_m > 0.17"]
    flags += ["--set=signals.ball_x_m={body: ball, measure: x_m}"]
    outside = ["--set=facility.part=vehicles", "--set=clock=realtime", "--no-report"]
    table = graph.start("lodestone", "table", *flags)
    graph.run("lodestone", "up", *flags, *outside, "--out=live")
    # The lags of the whole model give 1.27, and the time on the wire adds to them.
    assert 1.2 < graph.summary()["bodies"][1]["velocity_m_s"][0] / 0.03 < 3
    assert graph.summary()["contacts"] == [] and graph.summary()["facility"]["force_n"] > 700
    assert "identical" in graph.run("lodestone", "rerun", "live")
    assert table.press_ctrl_c() == 0

    flags.append("--set=bodies.ball.velocity_m_s.0=0")
    table = graph.start("lodestone", "table", *flags)
    up = graph.up(*flags, *outside, "--force")
    graph.run("lodestone", "echo", "lodestone/commands", "--once")
    table.popen.kill()
    assert up.wait() == 1 and "sensor has been silent" in up.output()
