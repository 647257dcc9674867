"""`lodestone replay`, on bags that an independent writer made from closed forms."""

import csv
import json
import math
import shlex

import bags
import pytest
from flights import ekf, header, pose, pose_stamped, stamp, times, write_bag

MASS_KG = 9.583788668
ROBOT = "bodies: {honey: {model: astrobee}}"
TICK_RATE_HZ = 62.5
IDLE, STOP, TRACK = 0, 1, 2


def replay(graph, messages, *words, scenario=ROBOT, bag="flight.bag"):
    """Write a flight and replay it. Return what was printed, and each robot's statistics."""
    if messages:
        write_bag(graph.folder / bag, messages)
    printed = graph.run("lodestone", "replay", bag, graph.scenario(scenario), "--out=live", "--force", *words)
    found = json.loads((graph.folder / "live/replay.json").read_text())
    return printed, {body["name"]: body["separation"] for body in found["bodies"]}


def fam_command(time_s, force=(0, 0, 0), mode=TRACK):
    fields = {"header": header(time_s, "body"), "wrench": {"force": force}, "control_mode": mode}
    return time_s, "/gnc/ctl/command", "ff_msgs/FamCommand", fields


def setpoint(time_s, placed, velocity=(0, 0, 0), topic="/gnc/ctl/traj"):
    return time_s, topic, "ff_msgs/ControlState", {"when": stamp(time_s), "pose": placed, "twist": {"linear": velocity}}


def coasting(duration_s, velocity=(0.1, 0, 0), start=(0, 0, 0), namespace=""):
    positions = [(t, [at + t * speed for at, speed in zip(start, velocity, strict=True)]) for t in times(duration_s)]
    return [ekf(time_s, pose(position), velocity, namespace=namespace) for time_s, position in positions]


def test_setpoints_are_tracked_so_the_flights_part_by_the_recorded_error(graph):
    # The real robot swerved from its line by up to 5 cm, and turned by up to 0.2 rad, at 5 s.
    def recorded(time_s):
        swerve = math.sin(math.pi * time_s / 10) ** 2
        return ekf(time_s, pose((3 + 0.1 * time_s, 0.05 * swerve, 5), 1 + 0.2 * swerve), (0.1, 0, 0), (0, 0, 1e-12))

    line = [setpoint(time_s, pose((3 + 0.1 * time_s, 0, 5), 1), (0.1, 0, 0)) for time_s in times(10, rate_hz=7)]
    printed, found = replay(graph, [*map(recorded, times(10)), *line])
    assert "honey flew the setpoints of /gnc/ctl/traj, and is compared with 201 poses of /gnc/ekf" in printed
    assert "warning" not in printed
    parted = found["honey"]
    # The mean of sin⁴ is 3/8. The nozzles open in steps, which leaves our own robot some error too.
    assert parted["rms_distance_m"] == pytest.approx(0.05 * math.sqrt(3 / 8), abs=5e-4)
    assert parted["max_distance_m"] == pytest.approx(0.05, abs=5e-4) and parted["final_distance_m"] < 5e-4
    assert parted["rms_angle_rad"] == pytest.approx(0.2 * math.sqrt(3 / 8), abs=2e-3)
    assert [parted["max_distance_at_s"], parted["max_angle_at_s"]] == pytest.approx([5, 5], abs=0.11)
    middle = list(csv.DictReader((graph.folder / "live/replay.csv").open()))[100]
    keys = ("t", "distance_m", "recorded_y", "simulated_x", "simulated_y")
    assert [float(middle[key]) for key in keys] == pytest.approx([5, 0.05, 0.05, 3.5, 0], abs=5e-4)
    assert "identical" in graph.run("lodestone", "rerun", "live")

    # The arguments that a replay of a part prints lay the flight over it, with the same distance.
    printed, found = replay(graph, [], "--from=5", "--to=7")
    assert found["honey"]["samples"] == 41 and graph.summary()["time_s"] == 2
    arguments = shlex.split(printed.partition("lodestone view")[2])
    graph.run("lodestone", "report", *arguments, "-o", "both.html")
    assert f"<td>{found['honey']['max_distance_m']:.6g}<td>" in (graph.folder / "both.html").read_text()


@pytest.mark.parametrize("axes", ["body", "world"])
def test_a_wrench_moves_our_robot_by_its_own_mass(graph, axes):
    # The robot faces along y, and is pushed forward. The real one had twice the mass.
    force_n = 0.2
    accel_m_s2 = force_n / MASS_KG
    messages = [pose_stamped(t, "/pose", pose((0, accel_m_s2 / 2 * t**2 / 2, 0), math.pi / 2)) for t in times(8)]
    for time_s in times(8, TICK_RATE_HZ):
        in_world = {"header": header(time_s, "/world"), "wrench": {"force": (0, force_n, 0)}}
        stamped = (time_s, "/thrust", "geometry_msgs/WrenchStamped", in_world)
        messages.append(stamped if axes == "world" else fam_command(time_s, (force_n, 0, 0)))
    words = ["--commands=/thrust"] if axes == "world" else []
    _, found = replay(graph, messages, *words, bag="flight")
    # The flaps take some ticks to open, and open in steps.
    assert found["honey"]["max_distance_m"] == pytest.approx(accel_m_s2 / 2 * 8**2 / 2, rel=0.05)
    assert found["honey"]["max_distance_at_s"] == 8
    _, found = replay(graph, [], *words, f"--set=bodies.honey.mass_kg={2 * MASS_KG}", bag="flight")
    assert found["honey"]["max_distance_m"] < 0.015


def test_nozzle_commands_in_nasas_layout_repeat_the_run_that_gave_them(graph):
    move = f"""{ROBOT}\nduration_s: 6\nscript: [teleop: '-move -pos "1 0.5 0.2" -att 1']"""
    graph.run("lodestone", "run", graph.scenario(move), "--out=first", "--no-report")
    topics = bags.decoded(graph.folder / "first")
    messages = []
    for time_ns, command in topics["/honey/hw/pmc/command"]:
        goals = [(goal.motor_speed, list(goal.nozzle_positions)) for goal in command.goals]
        fields = {"header": header(time_ns / 1e9, "body"), "goals": goals}
        messages.append((time_ns / 1e9, "/hw/pmc/command", "ff_hw_msgs/PmcCommand", fields))
    for time_ns, truth in topics["/honey/loc/truth/pose"]:
        at, turn = truth.pose.position, truth.pose.orientation
        placed = ((at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w))
        # It starts at rest. A twist that is always zero would be taken as unset, and be estimated.
        messages.append(ekf(time_ns / 1e9, placed, (1e-12, 0, 0), (1e-12, 0, 0)))
    travelled_m = math.hypot(*graph.summary("first")["bodies"][0]["position_m"])
    printed, found = replay(graph, messages, scenario=move)
    assert "script is left out" in printed and "nozzle commands of /hw/pmc/command" in printed
    # The impellers' speed is recorded in whole counts, which is within 0.25%, and thrust goes as its square.
    assert travelled_m > 0.05 and found["honey"]["max_distance_m"] < 0.005 * travelled_m
    # Its own bag gives the run again from the setpoints, and from the wrenches.
    for topic in ("gnc/ctl/traj", "gnc/ctl/command"):
        assert replay(graph, [], f"--commands={topic}", bag="first")[1]["honey"]["max_distance_m"] < 1e-6


def test_a_robot_drifts_before_its_wrenches_begin_and_after_they_end(graph):
    printed, found = replay(graph, coasting(5) + [fam_command(1 + time_s) for time_s in times(1)])
    assert found["honey"]["max_distance_m"] < 1e-3
    assert "pauses 1 time(s)" in printed and "has sent nothing" not in printed
    assert any("pauses" in warning for warning in graph.summary()["warnings"])


@pytest.mark.parametrize(("mode", "speed_m_s"), [(IDLE, 0.1), (STOP, 0)])
def test_a_stale_setpoint_is_not_flown_while_the_controller_idles_or_stops(graph, mode, speed_m_s):
    stale = [each for t in times(12) for each in (fam_command(t, mode=mode), setpoint(t, pose((0, 9, 0))))]
    replay(graph, coasting(12) + stale)
    assert graph.summary()["bodies"][0]["velocity_m_s"] == pytest.approx([speed_m_s, 0, 0], abs=5e-3)


def test_each_robot_takes_its_own_namespace_and_keeps_a_setpoint_at_rest(graph):
    messages = []
    for name, start, goal in [("honey", (0, 0, 0), (0.03, 0, 0)), ("bumble", (0, 2, 0), (0, 2, 0.06))]:
        messages += coasting(20, (0, 0, 0), start, namespace=f"/{name}")
        messages.append(setpoint(0, pose(goal), topic=f"/{name}/gnc/ctl/setpoint"))
    both = "bodies: {honey: {model: astrobee}, bumble: {model: astrobee, position_m: [1, 0, 0]}}"
    printed, found = replay(graph, messages, scenario=both)
    assert [found[name]["final_distance_m"] for name in ("honey", "bumble")] == pytest.approx([0.03, 0.06], abs=1e-3)
    assert "warning" not in printed
    assert replay(graph, [], "--body=honey=bumble")[1]["honey"]["final_distance_m"] == pytest.approx(0.06, abs=1e-3)


def test_a_flight_on_the_granite_table_starts_in_its_plane(graph):
    noisy = [ekf(t, pose((0.02 * t, 0, -0.72)), (0.02, 0, 1e-3), (1e-3, 0, 0)) for t in times(2)]
    table = "world: granite\nbodies: {honey: {model: astrobee, position_m: [0.5, 0, -0.72]}}"
    assert replay(graph, noisy + list(map(fam_command, times(2))), scenario=table)[1]["honey"]["max_distance_m"] < 1e-3


def test_a_mistake_is_refused_with_its_cause_and_replaces_nothing(graph):
    replay(graph, coasting(1) + list(map(fam_command, times(1))), bag="flight")
    write_bag(graph.folder / "silent.bag", coasting(1))
    one_goal = (0.5, "/hw/pmc/command", "ff_hw_msgs/PmcCommand", {"goals": [{}]})
    write_bag(graph.folder / "half.bag", [*coasting(1), one_goal])
    (graph.folder / "mine").mkdir()
    (graph.folder / "mine/replay.csv").write_text("mine")
    other = "--set=bodies.other={model: astrobee, position_m: [0.1, 0, 1]}"
    wall = ["--set=bodies.honey.position_m=[5, 0, 0]", "--set=bodies.wall={shape: {sphere: 1}, fixed: true}"]
    for bag, words, cause in [
        ("silent.bag", [], "silent.bag: this bag has no commands"),
        ("half.bag", [], "half.bag: /hw/pmc/command at 1700000000.5 s: this vehicle has 12 nozzles"),
        ("flight", ["--commands=/ctl"], "choose with --commands from /gnc/ctl/command"),
        ("flight", ["--body=hony=/gnc/ekf"], "did you mean 'honey'?"),
        ("flight", [other], "match them with --body"),
        ("flight", ["--set=bodies.honey.fixed=true"], "has no robot"),
        ("flight", ["--from=2"], "the poses go from 0 s to 1 s"),
        ("flight", wall, "flight at 0 s: the scenario cannot start as the flight did"),
        ("flight", ["--out=flight", "--force"], "the bag to replay lies in this folder"),
        ("live/bag/bag_0.mcap", ["--out=live", "--force"], "the bag to replay lies in this folder"),
        ("flight", ["--out=live"], "--force"),
        ("flight", ["--out=mine", "--force"], "replay.csv: no run wrote this"),
    ]:
        assert cause in graph.run("lodestone", "replay", bag, "scenario.yaml", *words, code=2), words
    assert (graph.folder / "mine/replay.csv").read_text() == "mine" and not (graph.folder / "flight/bag").exists()
    # A plain run that takes a replay's place leaves none of its results behind.
    graph.run("lodestone", "run", "scenario.yaml", "--set=duration_s=0.1", "--out=live", "--force")
    assert list(graph.folder.glob("live/replay.*")) == []
