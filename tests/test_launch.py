"""The launch files. Where ROS has no `launch`, a few stand-in classes read them."""

import importlib.util
import math
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from graph import PROGRAMS, ROOT, wait_until

needs_ros2 = pytest.mark.skipif(
    shutil.which("ros2") is None,
    reason="NOT RUN: `ros2` is not on the PATH (the PyPI build of ROS lacks it); source a full Jazzy to run this",
)


def launched(file, missing=(), **arguments):
    """The command line of each node that the launch file describes, in a ROS that lacks the packages `missing`."""

    def record(*words, **options):
        return SimpleNamespace(words=words, **options)

    def prefix_of(package):
        if package in missing:
            raise KeyError(package)
        return ROOT / "install"

    names = ("DeclareLaunchArgument", "GroupAction", "LogInfo", "OpaqueFunction", "Shutdown")
    actions = SimpleNamespace(**dict.fromkeys(names, record))
    modules = {
        "launch": SimpleNamespace(Action=object, LaunchContext=object, LaunchDescription=list),
        "launch.actions": actions,
        "launch.events.process": SimpleNamespace(ProcessExited=object),
        "launch_ros.actions": SimpleNamespace(Node=record),
        "ament_index_python.packages": SimpleNamespace(get_package_prefix=prefix_of, PackageNotFoundError=KeyError),
    }
    spec = importlib.util.spec_from_file_location("launch_file", ROOT / "install/share/lodestone/launch" / file)
    module = importlib.util.module_from_spec(spec)
    with patch.dict(sys.modules, modules):
        spec.loader.exec_module(module)
    (group,) = module.generate_launch_description()
    *declared, opaque = group.words[0]
    values = {argument.words[0]: getattr(argument, "default_value", None) for argument in declared}
    assert set(arguments) <= set(values)
    return [
        [PROGRAMS / node.executable if node.package == "lodestone" else node.executable, *node.arguments]
        + (["--ros-args", "-r", f"__ns:=/{node.namespace}"] if hasattr(node, "namespace") else [])
        for node in opaque.function(SimpleNamespace(launch_configurations=values | arguments))
    ]


def test_the_launch_file_and_up_start_the_same_nodes(graph):
    expected = ["/bumble/mobility", "/contact", "/dynamics", "/emff", "/formation", "/honey/mobility", "/recorder"]
    up = graph.up("rendezvous")
    assert graph.client("nodes", 7) == expected

    def identities(commands):
        return sorted((Path(words[0]).name, [word for word in words[1:] if "__ns" in word]) for words in commands)

    started = [words for pid, words in up.members().items() if pid != up.popen.pid]
    assert identities(launched("sim.launch.py", scenario="rendezvous")) == identities(started)


def test_rviz_and_the_view_start_only_when_asked_for():
    plain = launched("sim.launch.py")
    both = launched("sim.launch.py", rviz="true", view="true")
    ((rviz, flag, configuration),) = [words for words in both[1:] if words not in plain]
    assert (rviz, flag) == ("rviz2", "-d") and Path(configuration).is_file()
    assert both[0] == [*plain[0], "--view"]
    with pytest.raises(RuntimeError, match="needs the package rviz2"):
        launched("sim.launch.py", missing=["rviz2"], rviz="true")


def test_nasas_named_robots_are_spawned_at_nasas_places():
    commands = launched("sim.launch.py", world="iss", honey="true", queen="true", default_robot="false")
    spawns = [(words[-1], words[2]) for words in commands if Path(words[0]).name == "mobility"]
    assert spawns == [("__ns:=/honey", "--pose=11 -7 4.8"), ("__ns:=/queen", "--pose=11 -10 4.8")]


def test_on_the_granite_table_the_named_robots_start_inside_its_zone(graph):
    everyone = dict.fromkeys(("honey", "bumble", "queen"), "true")
    graph.run("lodestone", "run", "one_newton", "--out=live")
    commands = launched("sim.launch.py", world="granite", speed="10", out="live", force="true", **everyone)
    dynamics, *others = [graph.start(*words) for words in commands]
    for mobility, name in zip(others[-3:], everyone, strict=True):
        mobility.wait_for(f"spawned {name}")
    graph.run(PROGRAMS / "teleop", "-ns", "honey", "-move", "-pos", "0 0.3")
    assert dynamics.press_ctrl_c() == 0


def test_the_model_argument_swaps_the_scenarios_robots(graph):
    commands = launched("sim.launch.py", scenario="torque_rings", model="astrobee_thesis", speed="max", out="live")
    # Launch ends the other nodes once this one has ended.
    assert [graph.start(*words) for words in commands][0].wait() == 0
    graph.run("lodestone", "run", "torque_stock", "--out=alone", "--set=duration_s=20")
    assert graph.export("live") == graph.export("alone")


def test_a_robot_from_spawn_launch_flies_and_its_node_can_be_started_again(graph):
    for words in launched("sim.launch.py", dds="false", sviz="true", speed="20", record="false"):
        graph.start(*words)
    (words,) = launched("spawn.launch.py", ns="honey", pose="-1 0 5")
    first = graph.start(*words)
    first.wait_for("spawned honey")
    move = graph.start(PROGRAMS / "teleop", "-ns", "honey", "-move", "-pos", "3 0 5")
    move.wait_for("POS:")
    first.press_ctrl_c()
    move.wait_for("waiting for /honey/mobility")
    graph.start(*words)
    assert move.wait() == 0, move.output()


@needs_ros2
def test_the_thesis_appendix_works_with_the_real_ros2(graph):
    def ros2(*words):
        return graph.run("ros2", *words)

    def param(*words):
        return ros2("param", *words, "--no-daemon", "--spin-time", "3")

    sim = graph.start(
        "ros2", "launch", "lodestone", "sim.launch.py", "dds:=false", "sviz:=true", "speed:=10", "out:=live"
    )
    spawns = [
        graph.start("ros2", "launch", "lodestone", "spawn.launch.py", f"ns:={name}", f"pose:={pose}")
        for name, pose in [("honey", "0 0 5"), ("bumble", "5 0 5")]
    ]
    for spawn in spawns:
        spawn.wait_for("spawned")
    ros2("run", "lodestone", "teleop", "-ns", "honey", "-move", "-pos", "3 0 5")
    ros2("run", "lodestone", "teleop", "-ns", "bumble", "-move", "-att", "-1.5 0 0 1")
    assert "- bumble" in ros2("topic", "echo", "gazebo/model_states", "--once", "--no-daemon", "--spin-time", "3")
    assert "successful" in param("set", "/emff", "model", "dipole")
    assert "dipole" in param("get", "/emff", "model")
    assert "pos_kp: 0.6" in param("dump", "/honey/mobility")
    goal = "{command: 3, states: [{pose: {position: {x: 3.0, y: 0.5, z: 5.0}}}]}"
    printed = ros2("action", "send_goal", "--feedback", "/honey/mob/motion", "lodestone_msgs/action/Motion", goal)
    assert "SUCCEEDED" in printed and "CONTROLLING" in printed

    sim.press_ctrl_c()
    wait_until(lambda: not any(process.members() for process in [sim, *spawns]), "every launch to end")
    honey = next(body for body in graph.summary()["bodies"] if body["name"] == "honey")
    assert math.dist(honey["position_m"], [3, 0.5, 5]) < 0.01
    assert (graph.folder / "live/bag/metadata.yaml").exists()


@needs_ros2
def test_the_real_launch_composes_the_files_and_fails_with_the_run(graph):
    lab = graph.start("ros2", "launch", ROOT / "tests/cases/launch_include/lab.launch.py")
    for name in ("honey", "bumble"):
        lab.wait_for(f"spawned {name}")
    lab.press_ctrl_c()
    (graph.folder / "unmet.yaml").write_text("{scenario: one_newton, duration_s: 0.1}")
    for scenario, status in [("one_newton", 0), ("unmet.yaml", 1)]:
        launch = graph.start("ros2", "launch", "lodestone", "sim.launch.py", f"scenario:={scenario}", "speed:=max")
        assert launch.wait() == status, launch.output()
        wait_until(lambda launch=launch: not launch.members(), "every node to end")
