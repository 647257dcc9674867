"""The Python module's Simulation, against the program."""

import copy
import csv
import io
import json
import math
import signal
import threading
import time

import bags
import lodestone
import numpy as np
import pytest
from lodestone import Inputs, Simulation, SimulationError

HONEY = {"bodies.honey": {"model": "astrobee_rings", "navigation": "filter"}, "bodies.sat.model": "emff_sat"}
HONEY["bodies.sat.position_m"] = np.array([2, 0, 0])


def exported(graph, run):
    """Return the tracks that `lodestone export` prints, in the shape that `read_bag` gives."""
    tracks = {}
    for row in csv.DictReader(io.StringIO(graph.export(run))):
        track = tracks.setdefault(row.pop("body"), {})
        for column, text in row.items():
            track.setdefault(column, []).append(float(text))
    return tracks


def plain(tracks):
    """Return tracks with lists in place of arrays, so that `==` compares them."""
    return {body: {name: column.tolist() for name, column in track.items()} for body, track in tracks.items()}


@pytest.mark.parametrize(
    ("scenario", "for_s"),
    [("rendezvous", 40), ("iss_faults", 4), ("single_latch", 5), ("triangle", 3), ("facility_bounce", 2)],
)
def test_states_summary_and_bag_are_those_of_the_program(graph, scenario, for_s):
    overrides = {"duration_s": for_s, "expect": []}
    settings = [f"--set={path}={value}" for path, value in (overrides | {"seed": 7}).items()]
    graph.run("lodestone", "run", scenario, *settings, "--out=program", "--no-report")
    sim = Simulation(scenario, overrides)
    sim.step(ticks=3)
    sim.reset(seed=7)
    with sim.record(graph.folder / "module"):
        tracks = sim.run()
    assert plain(tracks) == exported(graph, "program") == plain(lodestone.read_bag(graph.folder / "module"))
    assert sim.done and sim.summary() == graph.summary("program") == graph.summary("module")
    assert sim.states.tolist() == [[column[-1] for column in track.values()][1:] for track in tracks.values()]
    assert bags.messages(graph.folder / "module") == bags.messages(graph.folder / "program")


@pytest.mark.parametrize(
    ("scenario", "at_s", "for_s"),
    [("iss_dock", 30, 60), ("rendezvous", 23, 15), ("soft_capture", 4, 3), ("car_step_steer", 1, 1), ("charging", 1, 2)]
    + [("scara_cubes", 1.5, 1), ("triangle", 5, 5), ("facility_bounce", 0.5, 1)],
)
def test_a_restored_state_has_the_same_future_whatever_came_between(scenario, at_s, for_s):
    sim = Simulation(scenario)
    sim.run(duration_s=at_s)
    saved = sim.save()
    twin = copy.deepcopy(sim)
    future = plain(sim.run(duration_s=for_s)), sim.summary()
    sim.restore(saved)
    sim.command(set={"environment.gravity_m_s2": [0.01, 0, 0]})
    assert plain(sim.run(duration_s=min(for_s, 0.5))) != future[0]
    sim.restore(saved)
    assert (plain(sim.run(duration_s=for_s)), sim.summary()) == future
    assert (plain(twin.run(duration_s=for_s)), twin.summary()) == future


def test_the_seed_chooses_the_noise():
    sim = Simulation(None, HONEY)
    readings = []
    for seed in (1, 2, 1):
        sim.reset(seed)
        sim.step(ticks=5)
        readings.append(sim.sensors("honey")["gyro_rad_s"].tolist())
    assert readings[0] == readings[2] != readings[1]


def test_each_input_does_what_newton_says():
    def after(inputs, ticks):
        sim = Simulation(None, HONEY | {"bodies.honey.navigation": "truth"})
        sim.step(inputs, ticks=ticks)
        return sim

    sim = after(Inputs().wrench("honey", [0, 0.1, 0]).push("sat", (0, 0, 1)).wheels("sat", [0.01, 0, 0]), 250)
    assert sim["honey"].velocity == pytest.approx([0, 0.1 * 4 / sim["honey"].mass_kg, 0], abs=5e-4)
    assert sim["sat"].velocity == pytest.approx([0, 0, 4 / 25]) and sim["sat"].wheel_momentum[0] == pytest.approx(0.04)
    assert sim["sat"].body_rate == pytest.approx([-0.04 / sim["sat"].inertia[0, 0], 0, 0])

    sim = after(Inputs().currents("honey", 10).currents("sat", [10, 0, 0]), 10)
    pull = lodestone.couple(lodestone.Coil(current_a=10), lodestone.Coil([2, 0, 0], current_a=10)).force
    assert sim["sat"].velocity == pytest.approx(pull * 0.16 / 25, rel=1e-4)
    assert sim.topic("sat/emff/wrench")["wrench.force.x"] == pytest.approx([pull[0]], rel=1e-4)
    assert sim.sensors("sat")["coil_currents_a"].tolist() == [10, 0, 0] and sim.sensors("sat")["magnetometer_t"][0] > 0
    apart = after(Inputs().currents("honey", 10, 84, math.pi).currents("sat", [10, 0, 0], 84), 10)
    assert apart["sat"].velocity == pytest.approx(-sim["sat"].velocity, rel=1e-4)

    turned = [0, 0, math.sin(0.1), math.cos(0.1)]
    honey = after(Inputs().setpoint("honey", [0, 0.05, 0], turned), 2500)["honey"]
    assert honey.position == pytest.approx([0, 0.05, 0], abs=0.002)
    assert honey.rotation[:, 0] == pytest.approx([math.cos(0.2), math.sin(0.2), 0], abs=0.005)

    openings = np.eye(12)[2]
    held, slowed = (
        after(Inputs().nozzles("honey", openings, impellers_rad_s), 600).sensors("honey")
        for impellers_rad_s in (None, [101, 101])
    )
    assert held["nozzle_openings"] == pytest.approx(openings) and held["impellers_rad_s"][0] > 200
    assert slowed["impellers_rad_s"] == pytest.approx([101, 101], abs=0.7)


def test_commands_are_a_scripts_and_the_bag_repeats_them(graph):
    with Simulation(None, HONEY).record(graph.folder / "run") as sim:
        goal = sim.command(teleop='-ns honey -move -pos "0 0.2 0"')
        sim.step(Inputs().push("sat", [0, 0.1, 0]), ticks=5)
        sim.command(spawn={"ball": {"shape": {"sphere": 0.1}, "mass_kg": 1, "position_m": [0, 0, 3]}})
        sim.command(spawn={"arm": {"model": "astrobee_arm", "position_m": [0, 0, -3]}})
        sim.command(arm="-ns arm -deploy")
        sim.command(delete="sat")
        sim.run(duration_s=20)
    assert sim.names == ["honey", "ball", "arm"] and sim["honey"].position[1] == pytest.approx(0.2, abs=0.02)
    assert 0 < np.linalg.norm(sim["honey"].estimate.position - sim["honey"].position) < 0.02
    assert [outcome["response"] for outcome in sim.summary()["goals"] if outcome["goal_id"] == goal] == [1]
    assert len(sim.sensors("arm")["joint/top_aft_arm_proximal_joint"]) == 2
    assert "identical" in graph.run("lodestone", "rerun", "run")
    graph.run("lodestone", "rerun", "run", "--set=bodies.ball.mass_kg=2")


def test_a_bag_is_read_as_an_independent_reader_reads_it(graph):
    with Simulation(None, HONEY).record(graph.folder / "run") as sim:
        sim.run(duration_s=1)
    imu = lodestone.read_bag(graph.folder / "run", "honey/hw/imu")
    decoded = bags.decoded(graph.folder / "run")
    assert imu["angular_velocity.y"].tolist() == [message.angular_velocity.y for _, message in decoded["/honey/hw/imu"]]
    assert set(imu["header.frame_id"]) == {"honey/imu"} and imu["t"][-1] == sim.time_s
    assert imu["angular_velocity.y"][-1] == sim.sensors("honey")["gyro_rad_s"][1]
    selected = lodestone.read_bag(
        graph.folder / "run", "/honey/hw/imu", fields=["angular_velocity"], from_s=0.5, rate_hz=4
    )
    assert list(selected) == ["t", *(f"angular_velocity.{axis}" for axis in "xyz")] and len(selected["t"]) == 3
    with pytest.raises(KeyError, match="angular_velocity"):
        lodestone.read_bag(graph.folder / "run", "honey/hw/imu", fields=["angular_velocty.x"])
    with pytest.raises(ValueError, match="did you mean '/honey/hw/imu'"):
        lodestone.read_bag(graph.folder / "run", "honey/hw/imo")
    with pytest.raises(FileNotFoundError):
        lodestone.read_bag(graph.folder / "none")
    with pytest.raises(OSError, match="holds a run already"):
        Simulation(None, HONEY).record(graph.folder / "run")


def test_a_recording_that_is_never_closed_is_whole(tmp_path):
    Simulation(None, HONEY).record(tmp_path).step(ticks=10)
    assert len(lodestone.read_bag(tmp_path)["honey"]["t"]) == 11
    assert json.loads((tmp_path / "summary.json").read_text())["status"] == "stopped"


LOOP = []
LOOP.append(LOOP)
PUSH = ("sat", [1, 0, 0])
BAD = [
    (lambda sim: sim.step(Inputs().push(*PUSH).wrench("hony", [0, 0, 0])), ValueError, "did you mean 'honey'"),
    (lambda sim: sim.step(Inputs().push(*PUSH).currents("sat", [1, 2])), ValueError, "3 coil"),
    (lambda sim: sim.step(Inputs().push(*PUSH).wheels("honey", [1])), ValueError, "0 wheel"),
    (lambda sim: sim.step(Inputs().push(*PUSH).push("sat", link="arm")), ValueError, "unknown link"),
    (lambda sim: sim.step(Inputs().nozzles("honey", [0.5] * 11)), ValueError, "12 nozzles"),
    (lambda sim: sim.step(Inputs().nozzles("honey", [1.5] * 12)), ValueError, "from 0 to 1"),
    (lambda sim: sim.step(Inputs().wrench("sat")), ValueError, "not a robot"),
    (lambda sim: sim.step(Inputs().wrench("honey", [0, 1])), ValueError, "force_n must have 3"),
    (lambda sim: sim.step(Inputs().wrench("honey", np.zeros((3, 3)))), ValueError, "flat list"),
    (lambda sim: sim.step(Inputs().wrench("honey", None, [0, math.nan, 0])), ValueError, "torque_n_m must be finite"),
    (lambda sim: sim.step(Inputs().setpoint("honey", [0, 0, 0], [0, 0, 0, 0])), ValueError, "quaternion"),
    (lambda sim: sim.step(Inputs().currents("sat", [])), ValueError, "empty"),
    (lambda sim: sim.step(ticks=-1), ValueError, "0 or more"),
    (lambda sim: sim.step([1, 2, 3]), TypeError, "Inputs"),
    (lambda sim: sim.command(current={"honey": [3], "sat": [1]}), ValueError, "3 coil"),
    (lambda sim: sim.command(current={"honey": [math.inf]}), ValueError, "current.honey must be finite"),
    (lambda sim: sim.command(telop="-stop"), ValueError, "did you mean 'teleop'"),
    (lambda sim: sim.command(), ValueError, "exactly one of"),
    (lambda sim: sim.command(set={"emff.model": LOOP}), ValueError, "nested"),
    (lambda sim: sim.command(delete=object()), TypeError, "command.delete"),
    (lambda sim: sim.command(spawn={"other": {"model": "astrobee"}}), ValueError, "overlap"),
    (lambda sim: sim.reset(-1), ValueError, "seed must be"),
    (lambda sim: sim.run(), ValueError, "never ends"),
    (lambda sim: sim.run(duration_s=math.nan), ValueError, "duration_s"),
    (lambda sim: sim.run(type("Wrong", (), {"step": lambda *_: 1}), duration_s=1), TypeError, "Inputs or None"),
    (lambda sim: sim.record("nowhere"), SimulationError, "first tick"),
    (lambda sim: sim["bumble"], KeyError, "honey, sat"),
    (lambda sim: sim.sensors("hony"), KeyError, "did you mean"),
    (lambda sim: sim.topic("honey/imu"), KeyError, "unknown topic"),
    (lambda sim: Simulation("rendezvous", {"bodies.honey.mas_kg": 1}), ValueError, "did you mean 'mass_kg'"),
    (lambda sim: Simulation("rendezvos"), ValueError, "did you mean 'rendezvous'"),
]


@pytest.mark.parametrize(("mistake", "kind", "cause"), BAD, ids=[case[2] for case in BAD])
def test_a_mistake_raises_with_its_cause_and_changes_nothing(mistake, kind, cause):
    sim = Simulation(None, HONEY)
    sim.step(ticks=3)
    twin = sim.copy()
    with pytest.raises(kind, match=cause):
        mistake(sim)
    assert plain(sim.run(duration_s=0.2)) == plain(twin.run(duration_s=0.2))


def test_the_end_and_a_failure_are_errors_that_a_restore_or_a_reset_mends(caplog):
    sim = Simulation(None, HONEY | {"duration_s": 1})
    start = sim.save()
    with pytest.raises(SimulationError, match="sat diverged"):
        sim.step(Inputs().push("sat", None, [1e30, 1e30, 0]))
    with pytest.raises(SimulationError, match="sat diverged"):
        sim.step()
    assert sim.summary()["status"] == "failed"
    sim.restore(start)
    sim.step(Inputs().wrench("honey"))
    sim.step(ticks=10**9)
    assert sim.done and sim.time_s == 1.008 and "its guest has sent nothing" in caplog.text
    with pytest.raises(SimulationError, match="has ended"):
        sim.step()
    sim.reset()
    assert not sim.done and sim.time_s == 0


LONG_CALLS = {
    "step": lambda: Simulation(None, HONEY).step(ticks=10**12),
    "run": lambda: Simulation(None, HONEY).run(duration_s=1e9),
    "couple": lambda: lodestone.couple(lodestone.Coil(), lodestone.Coil(np.full((10**6, 3), [1e-5, 0, 0]))),
}


@pytest.mark.parametrize("call", LONG_CALLS)
def test_ctrl_c_interrupts_a_long_call_while_other_threads_run(call):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    # This thread can send it only if the call has let go of the interpreter's lock.
    sender = threading.Thread(target=lambda: (time.sleep(0.5), signal.raise_signal(signal.SIGINT)))
    try:
        with pytest.raises(KeyboardInterrupt):
            sender.start()
            LONG_CALLS[call]()
    finally:
        sender.join()
        signal.signal(signal.SIGINT, before)


def test_the_summary_has_every_warning_that_is_logged(caplog):
    sim = lodestone.Simulation("rings_range", {"emff.model": "thesis_printed", "duration_s": 1})
    sim.command(current={"bumble": [1000]})
    sim.step(ticks=3)
    assert len(caplog.messages) >= 2 and sim.summary()["warnings"] == caplog.messages


def test_a_load_of_zero_shorts_a_coil_and_none_leaves_it_driven():
    bodies = {"a": {"model": "emff_sat"}, "b": {"model": "emff_sat", "position_m": [1, 0, 0]}}

    def induced_a(loads):
        sim = Simulation(None, {"bodies": bodies, "emff.circuits": True})
        sim.step(Inputs().currents("a", [10, 0, 0], 83.882).currents("b", [0, 0, 0], 83.882, load_ohm=loads), ticks=30)
        return abs(sim.sensors("b")["coil_currents_a"][0])

    mutual_h = lodestone.couple(lodestone.Coil(), lodestone.Coil([1, 0, 0])).inductance
    # The coil is tuned, so only its 1 Ω opposes the induced voltage.
    assert induced_a([0, None, None]) == pytest.approx(2 * math.pi * 83.882 * mutual_h * 10, rel=1e-3)
    assert induced_a([None, 0, 0]) < 1e-3
