"""The shipped examples, and guests in the lockstep."""

import math
import shutil
import signal

import pytest
from graph import ROOT, TWO_ROBOTS

EXAMPLES = ROOT / "examples"
PYTHON = shutil.which("python3")


def fly_with(graph, guest, scenario, out, *flags):
    process = graph.start(*guest)
    graph.run("lodestone", "up", EXAMPLES / scenario, f"--out={out}", *flags)
    assert process.wait() == 0, process.output()
    return graph.export(out)


def test_the_goal_example_flies_a_robot(graph):
    up = graph.up(graph.scenario(TWO_ROBOTS), "--speed=20")
    assert "(response: 1)" in graph.run(PYTHON, EXAMPLES / "send_goal.py", "bumble", "5", "0.3", "5.1")
    assert up.press_ctrl_c() == 0
    assert math.dist(graph.summary()["bodies"][1]["position_m"], [5, 0.3, 5.1]) < 0.005


def test_the_python_controller_gives_identical_states_at_any_speed_and_in_a_rerun(graph):
    guest = [PYTHON, EXAMPLES / "pd_controller.py"]
    slow, fast = (fly_with(graph, guest, "pd_controller.yaml", speed, f"--speed={speed}") for speed in ("1", "max"))
    graph.run("lodestone", "rerun", "max", "--out=again")
    assert slow == fast == graph.export("again")


def test_a_force_model_in_python_or_rust_gives_the_closed_form(graph):
    guests = {"python": [PYTHON, EXAMPLES / "custom_force.py"], "rust": [ROOT / "target/release/examples/custom_force"]}
    python, rust = (fly_with(graph, guest, "custom_force.yaml", out, "--speed=max") for out, guest in guests.items())
    assert python == rust
    assert graph.summary("rust")["bodies"][0]["position_m"][0] == pytest.approx(math.cos(10), abs=1e-4)


def test_a_named_guest_is_waited_for_and_may_start_again(graph):
    guest = [PYTHON, EXAMPLES / "custom_force.py"]
    whole = fly_with(graph, guest, "custom_force.yaml", "whole", "--speed=max")
    up = graph.up(EXAMPLES / "custom_force.yaml", "--speed=2")
    up.wait_for('waiting for guest "custom_force"')
    first = graph.start(*guest)
    up.wait_for("carrying on")
    first.popen.send_signal(signal.SIGKILL)
    up.wait_for("waiting for guest", times=2)
    graph.start(*guest)
    assert up.wait() == 0 and graph.export("live") == whole


def test_a_guest_that_came_by_itself_is_let_go_when_it_falls_silent(graph):
    up = graph.up(EXAMPLES / "pd_controller.yaml", "--set=guests=[]", "--set=duration_s=null", "--set=expect=[]")
    guest = graph.start(PYTHON, EXAMPLES / "pd_controller.py")
    up.wait_for("has joined")
    # One that is killed before its first answer has never flown the robot.
    graph.run("lodestone", "echo", "lodestone/commands", "--once")
    guest.popen.send_signal(signal.SIGKILL)
    up.wait_for("goes on without it")
    up.wait_for("its guest has sent nothing")
