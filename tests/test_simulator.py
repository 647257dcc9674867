"""Pause, step, reset, spawn, delete and place, through simulation_interfaces."""

import math

import bags
import pytest
from graph import TWO_ROBOTS

OK = 1
NOT_FOUND = 2
FAILED = 4
TRACKING = 2
MOVING = (
    TWO_ROBOTS + """script: [{teleop: '-ns honey -move -pos "0 9"'}, {at_s: 1, spawn: {queen: {model: astrobee}}}]"""
)
FIRST_TICKS = [tick * 16 / 1000 for tick in range(101)]


def at(x):
    return [x, 0, 5, 0, 0, 0, 1]


def test_a_step_answers_when_exactly_that_many_ticks_have_run(graph):
    graph.up(graph.scenario(TWO_ROBOTS))
    assert graph.client("simulator.pause_and_step") == {
        "step while playing": FAILED,
        "pause": [OK, 101],
        "stepped": [[OK, steps, steps] for steps in (100, 1, 0, 100)],
        "play": OK,
    }


def test_after_a_reset_no_old_stamp_appears_and_control_resumes_at_once(graph):
    up = graph.up(graph.scenario(MOVING), "--speed=10")
    stamps, first_mode, position, entities = graph.client("simulator.reset", 0)
    assert stamps == [FIRST_TICKS[:20]] * 2
    assert (first_mode, position, entities) == (TRACKING, [0, 0, 5], ["honey", "bumble"])
    assert graph.client("simulator.set_state", "quitting") == OK and up.wait() == 0
    bags.assert_complete(graph.folder / "live", graph.summary()["ticks"])
    assert graph.export("live").startswith(graph.export("live/reset-1"))


def test_resets_in_flight_start_the_same_run_again(graph):
    up = graph.up(graph.scenario(MOVING), "--speed=5")
    assert [stamps[:101] for stamps in graph.client("simulator.reset_in_flight", 3)] == [FIRST_TICKS] * 3
    assert "Result: Stopped" in graph.run("lodestone", "teleop", "-ns", "queen", "-stop")
    assert up.press_ctrl_c() == 0 and up.members() == {}
    assert len({graph.export(run, "--to=1.6") for run in ("live", "live/reset-1", "live/reset-3")}) == 1


@pytest.mark.parametrize("scope", [1, 2], ids=["time", "state"])
def test_a_reset_may_leave_the_state_or_the_time(graph, scope):
    graph.up(graph.scenario(MOVING), "--speed=10")
    stamps, _, position, entities = graph.client("simulator.reset", scope)
    assert (stamps[0][0] == 0, position == [0, 0, 5]) == (scope == 1, scope == 2)
    assert entities == ["honey", "bumble", "queen"]


def test_a_spawn_tells_its_client_nothing_of_a_file_that_is_no_model(graph):
    secret = "hunter2"
    for name in ("key.txt", "key.yaml", "key.urdf", "key.stl", "key"):
        (graph.folder / name).write_text(f"{secret}: {secret}\n")
    graph.up(graph.scenario(TWO_ROBOTS), "--paused")
    requests = []
    for path in map(str, graph.folder.glob("key*")):
        link = f'<link name="a"><collision><geometry><mesh filename="{path}"/></geometry></collision></link>'
        texts = [f"model: {path}", f"{{shape: {{mesh: {path}}}, mass_kg: 1}}", f'<robot name="a">{link}</robot>']
        requests += [["spy", at(2), {"uri": path}], *(["spy", at(2), {"resource_string": text}] for text in texts)]
    replies = graph.client("simulator.spawn_each", requests)
    assert len(replies) == 20 and [text for code, text in replies if code == OK or secret in text] == []


def test_bodies_are_spawned_placed_and_deleted_and_the_bag_repeats_it(graph):
    up = graph.up(graph.scenario(TWO_ROBOTS), "--paused", "--speed=10")
    requests = [
        ["ball", at(2), {"resource_string": "{shape: {sphere: 0.1}, mass_kg: 1}"}],
        ["honey", at(-2), {"uri": "astrobee", "allow_renaming": True}],
        ["honey", at(-4), {"uri": "astrobee"}],
        ["2b", at(-4), {"uri": "astrobee"}],
        ["queen", at(-4), {}],
        ["queen", at(-4), {"resource_string": "<robot"}],
        ["queen", at(0.1), {"uri": "astrobee"}],
    ]
    spawned = graph.client("simulator.spawn_each", requests)
    assert [code for code, _ in spawned] == [OK, OK, 101, 102, 104, 106, 109]
    assert spawned[1][1] == "honey_2" and "overlap 'honey'" in spawned[-1][1]
    placed, position, deleted, entities, chosen = graph.client("simulator.place_and_delete")
    assert (placed, deleted) == ([OK, FAILED, 101, NOT_FOUND], [OK, NOT_FOUND])
    assert math.dist(position, [3, 2, 2]) < 1e-12
    assert (entities, chosen) == (["honey", "ball", "honey_2"], ["honey", "honey_2"])
    graph.run("lodestone", "teleop", "-ns", "honey_2", "-move", "-pos", "-2.2")
    graph.run("lodestone", "spawn", "bumble", "--pose", "7 0 0")
    graph.run("lodestone", "teleop", "-ns", "bumble", "-move", "-pos", "7.2")
    assert up.press_ctrl_c() == 0
    graph.run("lodestone", "rerun", "live", "--out=again")
    assert graph.export("again") == graph.export("live")


def test_frames_bounds_names_and_accelerations_follow_the_standard(graph):
    top = "--set=bodies.top={shape: {sphere: 1}, mass_kg: 5}"
    graph.up(graph.scenario(TWO_ROBOTS), top, "--set=script=[{push: {body: top, torque_n_m: [0, 0, 1]}}]", "--paused")
    wanted = {"name": "marble", "position": [0, 1, 5], "near": ["marble"], "tagged": 0, "spin up": 0.5}
    assert graph.client("simulator.frames_bounds_and_names") == wanted | {"carried": [0.1, 0.036, 0]}
