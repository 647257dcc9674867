"""teleop, spawn and echo."""

import math
import os
import signal

import pytest
import yaml
from graph import TWO_ROBOTS


def test_the_steps_of_the_thesis_appendix_work_with_our_own_commands(graph):
    up = graph.up("--speed=max")
    graph.run("lodestone", "spawn", "honey", "--pose", "0 0 5")
    moved = graph.run("lodestone", "teleop", "-move", "-pos", "3 0 5")
    assert "Result: Motion completed successfully (response: 1)" in moved
    graph.run("lodestone", "spawn", "bumble", "--pose", "5 0 5", "--model", "astrobee_rings")
    graph.run("lodestone", "teleop", "-ns", "bumble", "-move", "-att", "-1.5 0 0 1")

    states = next(yaml.safe_load_all(graph.run("lodestone", "echo", "gazebo/model_states", "--once")))
    assert states["name"] == ["honey", "bumble"]
    assert math.dist(states["pose"][0]["position"].values(), [3, 0, 5]) < 0.01
    assert math.dist(states["pose"][1]["orientation"].values(), [0, 0, math.sin(-0.75), math.cos(0.75)]) < 0.005
    assert up.press_ctrl_c() == 0
    assert up.members() == {}


def test_bad_requests_exit_2_with_one_message(graph):
    up = graph.up(graph.scenario(TWO_ROBOTS))
    for words, cause in [
        (["teleop", "-stop"], "choose a robot with -ns: honey, bumble"),
        (["teleop", "-ns", "hony", "-stop"], "did you mean 'honey'?"),
        (["teleop", "-ns", "honey", "-prep", "-mode", "fast"], "unknown flight mode 'fast'"),
        (["spawn", "honey", "--pose", "9 9 9"], "duplicate name"),
        (["spawn", "queen", "--pose", "0.1 0 5"], "would overlap 'honey'"),
        (["spawn", "queen", "--pose", "0 0.5 5", "--model", "astrobee_rings"], "wires cross"),
        (["spawn", "queen", "--pose", "1 2 3 0 0 0 0"], "zero quaternion"),
        (["spawn", "queen", "--pose", "-1 2"], 'expected "x y z"'),
        (["spawn", "2b"], "cannot name a body"),
        (["echo", "gazebo/model_state", "--connect", "3"], "did you mean '/gazebo/model_states'?"),
    ]:
        printed = graph.run("lodestone", *words, code=2)
        assert cause in printed and printed.count("error") == 1
    assert up.press_ctrl_c() == 0
    assert [body["position_m"] for body in graph.summary()["bodies"]] == [[0, 0, 5], [5, 0, 5]]


def test_teleop_shows_progress_and_fails_when_its_move_does(graph):
    wall = "  wall: {shape: {box: [0.1, 3, 3]}, fixed: true, position_m: [-0.5, 0, 5]}\n"
    graph.up(graph.scenario(TWO_ROBOTS + wall), "--speed=10")
    printed = graph.run("lodestone", "teleop", "-ns", "honey", "-move", "-pos", "-2", code=1)
    assert "[CONTROLLING]" in printed and "(response: -23)" in printed


def test_ctrl_c_cancels_the_move_and_the_end_of_the_simulation_fails_it(graph):
    up = graph.up(graph.scenario(TWO_ROBOTS))
    first, second = (graph.start("lodestone", "teleop", "-ns", ns, "-move", "-pos", "50") for ns in ("honey", "bumble"))
    first.wait_for("POS:")
    second.wait_for("POS:")
    assert first.press_ctrl_c() == 1 and "Cancelled" in first.output()
    up.press_ctrl_c()
    assert second.wait() == 1 and "the simulation ended" in second.output()


def test_teleop_knows_the_world_of_a_paused_simulation_and_waits_through_the_pause(graph):
    graph.up(graph.scenario(TWO_ROBOTS), "--speed=20", "--paused")
    assert "did you mean" in graph.run("lodestone", "teleop", "-ns", "hony", "-stop", code=2)
    move = graph.start("lodestone", "teleop", "-ns", "honey", "-move", "-pos", "0.2")
    move.wait_for("the simulation is paused")
    graph.client("simulator.set_state", "playing")
    assert move.wait() == 0


def test_teleop_works_the_filter_through_its_services_and_the_bag_has_the_commands(graph):
    up = graph.up(graph.scenario("bodies: {honey: {model: astrobee, navigation: filter}}"), "--speed=10")
    for flags in (["-loc", "no"], ["-loc", "ml"], ["-reset"], ["-bias"]):
        assert "Result: Done (response: 1)" in graph.run("lodestone", "teleop", *flags)
    graph.run("lodestone", "teleop", "-idle")
    assert up.press_ctrl_c() == 0
    commands = graph.export("live", "--topic=/lodestone/commands")
    assert [commands.count(name) for name in ("use_fixes", "reset_filter", "estimate_bias")] == [2, 1, 1]


def test_with_no_simulation_the_tools_say_so(graph):
    assert "lodestone up" in graph.run("lodestone", "teleop", "-stop", "-connect", "0.5", code=1)
    assert "no simulation" in graph.run("lodestone", "echo", "clock", "--connect", "1", code=1)


@pytest.mark.parametrize("is_frozen", [False, True], ids=["sees the restart", "misses the restart"])
def test_teleop_reports_the_outcome_of_a_move_whose_node_was_restarted(graph, is_frozen):
    up = graph.up(graph.scenario("bodies: {honey: {model: astrobee}}"), "--no-record")
    move = graph.start("lodestone", "teleop", "-move", "-pos", "3")
    move.wait_for("POS:")
    if is_frozen:
        move.popen.send_signal(signal.SIGSTOP)
    pid, words = up.member("mobility")
    os.kill(pid, signal.SIGKILL)
    up.wait_for("waiting for /honey/mobility")
    graph.start(*words)
    assert graph.client("set_each", "/dynamics", [["speed", "max"]]) == [True]
    graph.run("lodestone", "echo", "honey/mob/result", "--once")
    move.popen.send_signal(signal.SIGCONT)
    assert move.wait() == 0 and "Motion completed successfully" in move.output()
