"""Separate nodes give the same run as one process."""

import os
import shutil
import time

import bags
import pytest
from graph import PROGRAMS, ROOT, TWO_ROBOTS

SPAWNS_AND_SETTINGS = """
duration_s: 20
bodies:
  honey: {model: astrobee_rings, coil_current_a: [10]}
  wall: {shape: {box: [0.1, 2, 2]}, fixed: true, position_m: [-2, 0, 0]}
script:
  - {at_s: 1, spawn: {bumble: {model: astrobee_rings, position_m: [1.5, 0.2, 0], coil_current_a: [-8]}}}
  - {at_s: 2, spawn: {ball: {shape: {sphere: 0.05}, mass_kg: 1, position_m: [-1, 0, 0], velocity_m_s: [-1, 0, 0]}}}
  - {at_s: 3, teleop: '-ns bumble -move -att 0.5'}
  - {at_s: 4, set: {emff.model: dipole, bodies.honey.mobility.gains.pos_kp: 0.9}}
"""


def assert_same_run(graph, *words):
    graph.run("lodestone", "run", *words, "--out", "alone")
    assert graph.export("live") == graph.export("alone")
    assert bags.messages(graph.folder / "live") == bags.messages(graph.folder / "alone")
    assert graph.summary("live") == graph.summary("alone")


@pytest.mark.parametrize("busy_processes", [0, 2 * os.cpu_count()], ids=["quiet", "loaded"])
def test_coils_a_move_and_a_contact_give_identical_bags(graph, busy_processes):
    for _ in range(min(busy_processes, 16)):
        graph.start("sh", "-c", "while :; do :; done")
    up = graph.start("lodestone", "up", "rendezvous", "--speed", "max", "--out", "live")
    assert up.wait() == 0, up.output()
    assert up.members() == {}
    assert_same_run(graph, "rendezvous")
    assert graph.summary()["contacts"] and graph.summary()["goals"]


def test_spawns_and_settings_give_identical_bags(graph):
    scenario = graph.scenario(SPAWNS_AND_SETTINGS)
    graph.run("lodestone", "up", scenario, "--speed", "max", "--out", "live")
    assert_same_run(graph, scenario)


def test_nodes_start_in_any_order_and_their_parameters_hold_from_the_first_tick(graph):
    shared = ["--ros-args", "--params-file", ROOT / "params/mobility.yaml"]
    nodes = [
        graph.start(PROGRAMS / "recorder"),
        graph.start(PROGRAMS / "mobility", *shared, "-r", "__ns:=/bumble", "-p", "gains.pos_kp:=1"),
        graph.start(
            PROGRAMS / "dynamics", *shared, "-p", "scenario:=rendezvous", "-p", "speed:=max", "-p", "out:=live"
        ),
        graph.start(PROGRAMS / "contact"),
        graph.start(PROGRAMS / "mobility", "--ros-args", "-r", "__ns:=/honey"),
    ]
    nodes[2].wait_for("paused at 0 s, waiting for /emff")
    nodes.append(graph.start(PROGRAMS / "emff", *shared, "-p", "tolerance:=1e-4", "-p", "coil_current_a.honey:=[3.0]"))
    assert [node.wait() for node in nodes] == [0] * 6, [node.output() for node in nodes]
    settings = ["emff.tolerance=1e-4", "emff.coil_current_a.honey=[3]", "bodies.bumble.mobility.gains.pos_kp=1"]
    graph.run("lodestone", "run", "rendezvous", "--out", "alone", *(f"--set={setting}" for setting in settings))
    assert graph.export("live") == graph.export("alone")


def test_a_parameter_file_may_name_its_nodes_with_wildcards(graph):
    sections = {
        "/**/mobility": "gains: {pos_kp: 0.7, vel_kd: 1.1}",
        "honey/mobility": "gains.pos_kp: 0.8",
        "/*/other": "x: 1",
    }
    (graph.folder / "own.yaml").write_text(
        "".join(f"{name}: {{ros__parameters: {{{parameters}}}}}\n" for name, parameters in sections.items())
    )
    graph.start(PROGRAMS / "dynamics", graph.scenario(TWO_ROBOTS), "--no-record", "--paused")
    for robot, flags in [("honey", []), ("bumble", ["-p", "gains.vel_kd:=1.3"])]:
        graph.start(PROGRAMS / "mobility", "--ros-args", "-r", f"__ns:=/{robot}", "--params-file", "own.yaml", *flags)
    for name in ("emff", "contact"):
        graph.start(PROGRAMS / name)
    graph.processes[0].wait_for("running")
    found = [
        graph.client("get", f"/{robot}/mobility", f"gains.{name}")
        for robot in ("honey", "bumble")
        for name in ("pos_kp", "vel_kd")
    ]
    assert found == [0.8, 1.1, 0.7, 1.3]


def test_the_simulation_never_runs_faster_than_its_speed(graph):
    started = time.monotonic()
    graph.run("lodestone", "up", "torque_coils", "--speed", "4", "--no-record")
    assert time.monotonic() - started > 8 / 4
    assert not (graph.folder / "runs").exists()


def test_a_failed_run_and_bad_input_have_their_exit_status(graph):
    collide = "--set=bodies.honey.collide=false"
    assert "wires cross" in graph.run("lodestone", "up", "in_home_coils", collide, "--speed=max", "--out=live", code=1)
    bags.assert_complete(graph.folder / "live", graph.summary()["ticks"])
    assert graph.run("lodestone", "up", "one_newton", "--set=duraton_s=1", code=2).count("error") == 1
    assert "--force" in graph.run("lodestone", "up", "one_newton", "--out=live", code=2)
    assert "--ros-args" in graph.run(PROGRAMS / "emff", "--ros-args", "-p", code=2)


def test_the_demo_prints_a_table_of_met_expectations(graph):
    printed = graph.run(shutil.which("python3"), ROOT / "scripts/demo.py")
    assert "4.577264" in printed and "FAILED" not in printed
    assert len(list(graph.folder.glob("runs/demo/*/bag/metadata.yaml"))) == 8
