"""Docking and its loads: on a live graph, in the bag and in the report."""

import math
import subprocess
import sys

import bags
import pytest
from graph import ROOT

NEAR_THE_DOCK = "{world: iss, bodies: {honey: {model: astrobee, position_m: [10.3, -9.8, 4.3], navigation: filter}}}"
BLOW = """
duration_s: 0.1
contact: {record_substeps: true}
materials: {steel: {stiffness: 1.0e7, exponent: 1}}
bodies:
  wall: {shape: {box: [0.2, 2, 2]}, fixed: true, material: steel, load_sensors: {foot: {position_m: [0, 0, -1]}}}
  ball: {shape: {sphere: 0.05}, mass_kg: 1, material: steel, position_m: [0.16, 0, 0], velocity_m_s: [-0.5, 0, 0]}
"""


def stamp_s(message):
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9


@pytest.mark.parametrize(("scenario", "duration_s"), [("iss_dock", 95), ("rings_dock", 135)])
def test_nodes_and_one_process_write_the_same_bag_of_a_docking(graph, scenario, duration_s):
    flags = [scenario, f"--set=duration_s={duration_s}", "--set=expect=[]", "--no-report"]
    graph.run("lodestone", "up", *flags, "--speed=max", "--out=live")
    graph.run("lodestone", "run", *flags, "--out=alone")
    assert graph.summary()["latches"][0]["event"] == "capture"
    assert bags.messages(graph.folder / "live") == bags.messages(graph.folder / "alone")


def test_the_tool_docks_and_undocks_and_reports_a_dead_latch_and_the_bag_repeats_it(graph):
    up = graph.up(graph.scenario(NEAR_THE_DOCK), "--speed=max", "--set=mobility.docking.tries=1", "--no-report")
    assert "give -dock or -undock" in graph.run("lodestone", "dock", "-berth", "1", code=2)
    docked = graph.run("lodestone", "dock", "-dock")
    assert "DOCKING_MOVING_TO_COMPLETE_POSE" in docked and "[SUCCESS] Docked in berth 1 (Code 1)" in docked
    assert "undock it first" in graph.run("lodestone", "teleop", "-move", "-pos", "11", code=1)
    assert "(Code 2)" in graph.run("lodestone", "dock", "-undock")
    answers = graph.client("docking.set_latches", [["dock", "berth1", 2], ["dock", "berth9", 0], ["dock", "berth1", 7]])
    assert [success for success, _ in answers] == [True, False, False] and "berth9" in answers[1][1]
    assert "it has backed away (Code -11)" in graph.run("lodestone", "dock", "-dock", code=1)
    assert up.press_ctrl_c() == 0 and up.members() == {}
    assert "identical" in graph.run("lodestone", "rerun", "live")


def test_the_action_refuses_is_cancelled_and_docks_and_the_topics_tell_of_it(graph):
    graph.up(graph.scenario(NEAR_THE_DOCK), "--speed=8", "--no-report")
    assert graph.client("docking.cancel") == 5
    observed = graph.client(
        "docking.dock", [{"command": 9}, {"command": 1}, {"command": 2}, {"command": 1, "berth": 1}]
    )
    assert observed["codes"] == [-1, -2, 3, 1] and {2, 3, 4} <= set(observed["states"])
    assert observed["captures"] == [["dock", "honey", "berth1"]] and observed["held"] == ["berth1"]
    assert observed["frame"] == "dock/sensors/mount"


@pytest.mark.parametrize("scope", [0, 2], ids=["all", "state"])
def test_a_reset_during_a_docking_ends_the_goal_and_the_robot_docks_afresh(graph, scope):
    up = graph.up(graph.scenario(NEAR_THE_DOCK), "--speed=15", "--no-report")
    code, position = graph.client("docking.reset_while_docking", "DOCKING_MOVING_TO_COMPLETE_POSE", scope)
    assert code <= 0 and position == [10.3, -9.8, 4.3]
    assert "[SUCCESS] Docked in berth 1" in graph.run("lodestone", "dock", "-dock")
    assert up.press_ctrl_c() == 0
    for run in ["live", "live/reset-1"][: 2 if scope == 0 else 1]:
        assert "identical" in graph.run("lodestone", "rerun", run)


def test_a_blow_of_one_millisecond_is_in_the_bag_the_summary_and_the_report(graph, open_page):
    graph.run("lodestone", "run", graph.scenario(BLOW), "--out=live")
    topics = bags.decoded(graph.folder / "live")
    omega = math.sqrt(1e7)
    events = [message for _, message in topics["/contact_events"]]
    assert [event.kind for event in events] == [0, 1]
    assert [stamp_s(event) for event in events] == pytest.approx([0.02, 0.02 + math.pi / omega], abs=1e-6)
    ((_, loads),) = topics["/contact_loads"]
    assert (loads.pairs[0].peak_force_n, loads.pairs[0].impulse.x) == pytest.approx((0.5 * omega, 1), rel=1e-3)
    assert loads.sensors[0].least.torque.y == pytest.approx(-0.5 * omega, rel=1e-3)
    assert len(topics["/contact_substeps"]) > 10
    for _, instant in topics["/contact_substeps"]:
        depth_m = 0.5 / omega * math.sin(omega * (stamp_s(instant) - 0.02))
        assert (instant.points[0].normal.x, instant.points[0].depth_m) == pytest.approx((1, depth_m), abs=1e-7)
    worst = graph.summary()["loads"][0]["extremes"][0]
    assert worst["of"] == "fx_min" and worst["torque_n_m"][1] == pytest.approx(worst["force_n"][0])
    text = open_page("live/report.html").tab.inner_text("body")
    assert "foot" in text and "-1581" in text


def test_the_scara_study_picks_a_cube_that_lies_off_and_loses_one_that_is_out_of_reach(graph):
    study = [sys.executable, ROOT / "examples/scara_studies.py", "map", "--x=10,70", "--y=0", "--turn=30"]
    printed = subprocess.run(study, cwd=graph.folder, capture_output=True, text=True, check=True).stdout
    assert [line.split(",")[3] for line in printed.splitlines()] == ["picked", "yes", "no"]
