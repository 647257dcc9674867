"""Nodes on two hosts, a network that loses things, and who can see the graph."""

import json
import shutil
from pathlib import Path

import bags
import pytest
from graph import OTHER_NODES, PROGRAMS, ROOT, TWO_ROBOTS
from hosts import ADDRESSES, two_hosts

RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"


def assert_all_end_as_one_process(graph, nodes, *flags):
    assert [node.wait() for node in nodes] == [0] * len(nodes), [node.output() for node in nodes]
    bags.assert_same_as_one_process(graph, "live", *flags)


@pytest.mark.parametrize("way", ["subnet", "peers"])
def test_nodes_on_another_host_give_the_states_of_one_process(graph, way):
    hosts = two_hosts(graph)
    flags = ["rendezvous", "--no-report"]
    chosen = [
        f"{RANGE}=SUBNET" if way == "subnet" else f"ROS_STATIC_PEERS={address}" for address in reversed(ADDRESSES)
    ]
    here, there = ([*host, "env", variable] for host, variable in zip(hosts, chosen, strict=True))
    nodes = [graph.start(*here, PROGRAMS / "dynamics", *flags, "--speed=max", "--out=live")]
    nodes += [graph.start(*there, *words) for words in OTHER_NODES]
    assert_all_end_as_one_process(graph, nodes, *flags)
    assert graph.summary()["contacts"] and graph.summary()["goals"]


def test_up_is_hidden_from_another_host_unless_it_is_told_otherwise(graph):
    here, there = two_hosts(graph)
    del graph.env[RANGE]
    listener = graph.start(*there, "env", f"{RANGE}=SUBNET", "lodestone", "echo", "clock")
    up = graph.start(*here, "lodestone", "up", graph.scenario(TWO_ROBOTS), "--no-record", "--set=duration_s=5")
    assert up.wait() == 0 and listener.popen.poll() is None and "clock:" not in listener.output()
    up = graph.start(*here, "lodestone", "up", "scenario.yaml", "--no-record", "--subnet")
    listener.wait_for("clock:")


@pytest.mark.parametrize(
    ("variables", "is_installed", "wanted"),
    [
        ({RANGE: "SUBNET"}, True, f"{RANGE}=LOCALHOST"),
        ({RANGE: "OFF"}, False, f"{RANGE}=OFF"),
        ({"ROS_DISTRO": "humble"}, False, "ROS_LOCALHOST_ONLY=1"),
        ({"ROS_DISTRO": "humble", "ROS_LOCALHOST_ONLY": "0"}, True, "ROS_LOCALHOST_ONLY=1"),
    ],
)
def test_what_an_installed_ros_chooses_is_not_taken_for_the_users_choice(graph, variables, is_installed, wanted):
    if is_installed:
        (graph.folder / "share/ros_environment").mkdir(parents=True)
        graph.env["AMENT_PREFIX_PATH"] += f":{graph.folder}"
    # A host of its own, so that a failure here opens nothing.
    host = two_hosts(graph)[0]
    graph.env |= variables
    up = graph.start(*host, "lodestone", "up", "--no-record")
    for program in ("dynamics", "emff"):
        assert wanted in Path(f"/proc/{up.await_member(program)}/environ").read_text().split("\0")


@pytest.mark.parametrize(
    ("distro", "kind", "discovery_range", "wanted"),
    [
        ("jazzy", "sourced", "SUBNET", "LOCALHOST,"),
        ("jazzy", "wheels", "SUBNET", "SUBNET,"),
        ("jazzy", "wheels", "", "LOCALHOST,"),
        ("humble", "sourced", "", ",1"),
    ],
)
def test_setup_keeps_a_shell_to_localhost_by_the_variable_of_its_ros(graph, distro, kind, discovery_range, wanted):
    graph.env |= {"ROS_DISTRO": distro, RANGE: discovery_range, "ROS_LOCALHOST_ONLY": "0" if distro == "humble" else ""}
    script = f". {ROOT}/scripts/environment.sh; _lodestone_finish {kind}; echo ${RANGE},$ROS_LOCALHOST_ONLY"
    assert graph.run("sh", "-c", script).strip() == wanted


def test_dropped_delayed_and_repeated_ticks_and_answers_change_nothing(graph):
    routes = [["/near/_calls", "/lodestone/_calls"], ["/lodestone/_replies", "/near/_replies"]]
    words = json.dumps(["relay.spoil", routes, "live/summary.json"])
    relay = graph.start(shutil.which("python3"), ROOT / "tests/clients/probe.py", words)
    flags = [
        "rendezvous",
        "--no-report",
        "--set=duration_s=12",
        "--set=expect=[]",
        "--set=bodies.honey.navigation=filter",
    ]
    remaps = [word for name in ("_calls", "_replies") for word in ("-r", f"/lodestone/{name}:=/near/{name}")]
    nodes = [graph.start(PROGRAMS / "dynamics", *flags, "--speed=max", "--out=live", "--ros-args", *remaps)]
    nodes += [graph.start(*words) for words in OTHER_NODES]
    assert_all_end_as_one_process(graph, [*nodes, relay], *flags)
    counts = json.loads(relay.output().splitlines()[-1])
    assert len(counts) == 8 and min(counts.values()) > 20, counts
