"""Many robots in one `mobility` process."""

import json
import os
import signal
from pathlib import Path

import bags
from graph import PROGRAMS

LEVEL = [0, 0, 0, 1]


def fleet(count, **keys):
    """Return a scenario with robots in a row, of which the first and the last fly."""
    bodies = {f"r{index}": {"model": "astrobee", "position_m": [2 * index, 0, 0]} for index in range(count)}
    bodies["r1"]["navigation"] = "filter"
    script = [{"teleop": f"-ns r{index} -move -pos '{2 * index} 0.2'", "may_fail": True} for index in (0, count - 1)]
    return json.dumps({"bodies": bodies, "script": script, **keys})


def mobility_processes(process):
    return [pid for pid, argv in process.members().items() if Path(argv[0]).name == "mobility"]


def test_forty_robots_share_one_process_and_write_the_bag_of_one_process(graph):
    scenario = graph.scenario(fleet(40, duration_s=2))
    up = graph.up(scenario, "--speed=1", "--no-report")
    assert len(mobility_processes(up)) == 1
    assert up.wait() == 0, up.output()
    graph.run("lodestone", "run", scenario, "--out=alone", "--no-report")
    assert bags.messages(graph.folder / "live") == bags.messages(graph.folder / "alone")


def test_each_robot_of_a_fleet_has_its_own_node_and_the_fleet_can_be_restarted(graph):
    up = graph.up(graph.scenario(fleet(6)), "--speed=10", "--no-report")
    robots = [f"/r{index}/mobility" for index in range(6)]
    assert graph.client("nodes", 11) == sorted(["/contact", "/dynamics", "/emff", "/formation", "/recorder", *robots])
    graph.run("lodestone", "teleop_tool", "-ns", "r2", "-set_face_forward", "on")
    assert [graph.client("get", node, "moves.face_forward") for node in robots[2:4]] == [True, False]
    moves = [graph.start("lodestone", "teleop", "-ns", f"r{index}", "-move", "-att", 0.5) for index in (3, 4)]
    assert [move.wait() for move in moves] == [0, 0]
    assert "duplicate name" in graph.run(PROGRAMS / "mobility", "--ros-args", "-r", "__ns:=/r3", code=2)

    os.kill(up.member("mobility")[0], signal.SIGKILL)
    up.wait_for("mobility --fleet r0 r1 r2 r3 r4 r5")
    restarted = graph.start(PROGRAMS / "mobility", "--fleet", *(f"r{index}" for index in range(6)))
    up.wait_for("carrying on")
    assert up.press_ctrl_c() == 0 and restarted.wait() == 0
    assert "identical" in graph.run("lodestone", "rerun", "live")


def test_robots_that_are_spawned_beyond_a_few_share_one_process(graph):
    up = graph.up("--speed=10", "--no-report")
    requests = [[f"r{index}", [2 * index, 0, 0, *LEVEL], {"uri": "astrobee"}] for index in range(8)]
    assert [code for code, _ in graph.client("simulator.spawn_each", requests)] == [1] * 8
    graph.run("lodestone", "teleop", "-ns", "r7", "-move", "-pos", "14 0.2")
    assert len(mobility_processes(up)) == 5
    assert graph.client("simulator.delete", "r7") == 1
    assert graph.client("simulator.spawn_each", [["r7", [0, 3, 0, *LEVEL], {"uri": "astrobee"}]]) == [[1, "r7"]]
    graph.run("lodestone", "teleop", "-ns", "r7", "-move", "-pos", "0.2")
    assert up.press_ctrl_c() == 0 and up.members() == {}
    assert "identical" in graph.run("lodestone", "rerun", "live")


def test_a_fleet_with_bad_names_is_refused(graph):
    mobility = PROGRAMS / "mobility"
    assert "a is given twice" in graph.run(mobility, "--fleet", "a", "b", "a", code=2)
    assert "--fleet" in graph.run(mobility, "--fleet", "a b", code=2)
    assert "cannot be remapped" in graph.run(mobility, "--fleet", "a", "--ros-args", "-r", "__ns:=/b", code=2)
