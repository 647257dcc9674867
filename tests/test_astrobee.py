"""NASA's tools, actions, topics and services on a live graph."""

import json
import math
import os
import time
from pathlib import Path

import bags
import pytest

HONEY = "bodies: {honey: {model: astrobee, position_m: [0, 0, 5]}}"
IN_THE_MODULE = "world: iss\nbodies: {honey: {model: astrobee, position_m: [11, -8, 4.8], navigation: filter}}"


def test_three_robots_change_places_each_in_its_own_namespace_and_frames(graph):
    graph.run("lodestone", "up", "iss_swap", "--speed=max", "--out=live", "--no-report")
    graph.run("lodestone", "run", "iss_swap", "--out=alone", "--no-record")
    assert graph.summary() == graph.summary("alone") and graph.summary()["contacts"] == []
    for robot in ("honey", "bumble", "queen"):
        for topic, frames in [("gnc/ekf", f"world,{robot}/body"), ("hw/imu", f"{robot}/imu")]:
            assert frames in graph.export("live", f"--topic={robot}/{topic}", "--to=0")


def test_teleop_is_refused_by_zone_records_a_move_and_flies_it_again(graph):
    up = graph.up(graph.scenario(IN_THE_MODULE), "--speed=20")
    assert "keep-in zone 'jem_cabin' (response: -29)" in graph.run("lodestone", "teleop", "-move", "-pos", "13", code=1)
    assert "(response: -17)" in graph.run("lodestone", "teleop", "-move", "-pos", "11.3", "-vel", "1", code=1)
    graph.run("lodestone", "teleop", "-move", "-pos", "11.3 -7.7", "-ff", "-rec", "hop.fplan")
    graph.run("lodestone", "teleop", "-move", "-pos", "11 -8")
    assert "no meaning" in graph.run("lodestone", "teleop", "-loc", "hr", "-exec", "hop.fplan")
    (graph.folder / "bad.fplan").write_text((graph.folder / "hop.fplan").read_text()[:500])
    assert "bad.fplan" in graph.run("lodestone", "teleop", "-exec", "bad.fplan", code=2)
    assert "-deadline" in graph.run(
        "lodestone", "teleop", "-move", "-pos", "11.3 -4", "-vel", "1e-4", "-deadline", "0.3", code=1
    )
    assert up.press_ctrl_c() == 0
    assert math.dist(graph.summary()["bodies"][0]["position_m"], [11.3, -7.7, 4.8]) < 0.02

    (graph.folder / "hop.fplan").unlink()
    graph.run("lodestone", "rerun", "live", "--out=again")
    assert graph.summary("again")["bodies"] == graph.summary()["bodies"]


def test_the_motion_action_returns_a_segment_that_it_can_fly(graph):
    graph.up(graph.scenario(HONEY), "--speed=max", "--no-record")
    codes, gear, widest_gap_s = graph.client("astrobee.there_and_again")
    assert codes == [1, 1, -11, -33, -12, -31, 1, -35]
    assert gear == 3 and 0.5 < widest_gap_s <= 1


def test_stamps_slow_a_move_and_a_satellites_imu_is_published(graph):
    satellite = "sat: {model: emff_sat, position_m: [0, 3, 0], imu: {}}"
    graph.up(graph.scenario(HONEY.replace("honey:", f"{satellite}, honey:")), "--speed=max", "--no-record")
    assert "sat/imu" in graph.run("lodestone", "echo", "/sat/hw/imu", "--once")
    code, second_leg_s = graph.client("astrobee.stamped_move")
    assert code == 1 and second_leg_s == pytest.approx(40, abs=0.1)


def test_the_arm_works_by_its_tool_and_by_its_action(graph):
    up = graph.up(graph.scenario(HONEY.replace("astrobee", "astrobee_arm")), "--speed=10")
    assert "(response: -10)" in graph.run("lodestone", "arm", "-open", code=1)
    assert "PAN: 0.0 deg TILT:" in graph.run("lodestone", "arm", "-tilt", "45")
    goals = [
        {"command": 5, "pan": 20.0, "tilt": 30.0},
        {"command": 7},
        {"command": 4, "tilt": math.nan},
        {"command": 77},
    ]
    assert graph.client("astrobee.arm", goals) == [[1, [5, 6]], [1, [4]], [-2, []], [-1, []]]
    assert up.press_ctrl_c() == 0
    joints = {joint["name"]: joint["position"] for joint in graph.summary()["bodies"][0]["joints"]}
    assert joints["top_aft_arm_distal_joint"] == pytest.approx(math.radians(20), abs=0.005)


@pytest.mark.parametrize("level", ["setpoint", "wrench", "fam", "pmc"])
def test_a_plain_publisher_flies_the_robot_and_its_silence_stops_it(graph, level):
    # The publisher runs on wall time, so a busy machine's pauses must not count as its silence.
    long_timeouts = ["--set=mobility.safety.command_timeout_s=2.5", "--set=mobility.safety.setpoint_timeout_s=2.5"]
    up = graph.up(graph.scenario(HONEY), "--speed=2", *long_timeouts)
    velocity, position = graph.client("astrobee.steer", level, 8 if level == "setpoint" else 3)
    up.wait_for("its guest has sent nothing")
    if level == "setpoint":
        assert math.dist(position, [0, 0.1, 5]) < 0.005
    elif level == "pmc":
        assert velocity[1] > 0.01
    else:
        assert math.dist(velocity, [0, 0.1 / 9.584 * 3, 0]) < 0.003


def test_a_flood_of_goals_is_refused_while_the_robot_holds(graph):
    graph.up(graph.scenario(HONEY))
    refusals, strayed_m = graph.client("astrobee.flood", 2)
    assert len(refusals) == 1 and "a flood of goals" in refusals[0]
    assert strayed_m < 0.002


def test_nasas_services_set_the_inertia_the_zones_and_the_filter(graph):
    graph.up(graph.scenario(IN_THE_MODULE), "--speed=3")
    answers = graph.client("astrobee.services")
    assert "mass" in answers.pop("bad mass") and ["jem_cabin", 1] in answers.pop("zones before")
    rack = [["rack", 0]]
    assert answers == {"mass": True, "set": True, "zones after": rack, "bad zone": False, "zones at last": rack}
    assert "'rack'" in graph.run("lodestone", "teleop", "-move", "-pos", "11 -4", code=1)


def test_mass_and_inertia_are_parameters_with_ranges(graph):
    up = graph.up(graph.scenario(HONEY), "--speed=3")
    inertia = [0.3, 0.0, 0.0, 0.0, 0.3, 0.0, 0.0, 0.0, 0.4]
    values = [["mass_kg", 12], ["inertia_kg_m2", inertia], ["mass_kg", -1.0], ["inertia_kg_m2", [9.0, *inertia[1:]]]]
    results = graph.client("set_each", "/dynamics", [[f"bodies.honey.{name}", value] for name, value in values])
    assert [result is True for result in results] == [True, True, False, False]
    assert graph.client("get", "/dynamics", "bodies.honey.inertia_kg_m2") == inertia
    assert up.press_ctrl_c() == 0
    worlds = bags.decoded(graph.folder / "live")["/lodestone/world"]
    assert json.loads(worlds[-1][1].json)["bodies"][0]["vehicle"]["mass"]["mass_kg"] == 12


def test_a_robot_outside_the_zones_or_inside_a_wall_is_reported(graph):
    up = graph.up("--set=world=iss")
    assert "would overlap 'jem'" in graph.run("lodestone", "spawn", "honey", "--pose", "12.1 -5 4.8", code=2)
    assert "outside every keep-in zone" in graph.run("lodestone", "spawn", "honey", "--pose", "0 0 0")
    assert "outside every keep-in zone" in graph.run("lodestone", "echo", "diagnostics", "--once")
    assert up.press_ctrl_c() == 0


def test_after_a_goal_an_idle_node_waits_as_it_did_before(graph):
    """A node that spins would use a whole core. One that waits uses a few hundredths of it."""
    up = graph.up(graph.scenario(HONEY))
    stat = Path(f"/proc/{up.member('mobility')[0]}/stat")

    def share_of_a_core():
        def used_s():
            return sum(map(int, stat.read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")

        before_s = used_s()
        time.sleep(4)
        return (used_s() - before_s) / 4

    before = share_of_a_core()
    assert graph.client("act", "honey", [{"command": 3, "states": [[0.06, 0, 5, 0, 0, 0, 1]]}])[0]["response"] == 1
    time.sleep(15)
    after = share_of_a_core()
    print(f"{before:.1%} of a core before, and {after:.1%} after")
    assert after < before + 0.02


def test_nodes_log_to_rosout(graph):
    graph.up(graph.scenario(IN_THE_MODULE + "\nscript: [{teleop: -loc no}]"))
    assert graph.client("astrobee.logged", "lost its fix") == ["dynamics", 30]
