"""Coils on arrays, and linear models, against tables and closed forms."""

import csv
import io
import json
import math

import numpy as np
import pytest
from graph import ROOT
from lodestone import Coil, Inputs, Simulation, couple, field, linearize

MU_0 = 4e-7 * math.pi
HANGING = {"orientation": [0, 1, 0, 1], "joints": {"joint_1/2": {"velocity": 0}}}


def test_one_call_gives_the_reference_table():
    with (ROOT / "tests/reference/general.csv").open() as file:
        rows = list(csv.DictReader(line for line in file if not line.startswith("#")))

    def columns(*names):
        return np.squeeze([[float(row[name]) for name in names] for row in rows])

    a, b = ([columns(f"{key}_{side}") for key in ("current", "radius", "turns")] for side in "ab")
    found = couple(Coil([0, 0, 0], [1, 0, 0], *a), Coil(columns(*"xyz"), columns("nx", "ny", "nz"), *b))
    force = columns("fx", "fy", "fz")
    torque = columns("tx", "ty", "tz")
    lever = b[1][:, None]
    size = np.linalg.norm(np.hstack([force, torque / lever]), axis=1)
    error = np.linalg.norm(np.hstack([found.force - force, (found.torque - torque) / lever]), axis=1)
    assert len(rows) > 20 and (error <= 1e-9 * size + 1e-18).all()
    assert found.inductance == pytest.approx(columns("mutual"), rel=1e-8, abs=1e-16)


def test_the_field_on_the_axis_and_far_away_and_shapes_broadcast():
    x = np.linspace(-2, 2, 41)
    on_axis = field(Coil(current_a=[[1], [3]]), np.outer(x, [1, 0, 0]))
    assert on_axis.shape == (2, 41, 3)
    assert on_axis[1, :, 0] == pytest.approx(MU_0 * 300 * 0.35**2 / 2 / (0.35**2 + x**2) ** 1.5, rel=1e-12)
    far = np.random.default_rng(1).normal(size=(50, 3)) * 300
    tilted = Coil([1, 2, 3], [2, -1, 2])
    assert field(tilted, far) == pytest.approx(field(tilted, far, model="dipole"), rel=1e-3)
    assert couple(Coil(), Coil([1, 0, 0])).inductance.shape == ()
    assert couple(Coil(), Coil(np.empty((0, 3)))).force.shape == (0, 3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: couple(Coil(), Coil([[1, 0, 0], [0, 0, 0]])), "pose 1: .* wires cross"),
        (lambda: couple(Coil(), Coil([1, 0])), "b.position must have 3"),
        (lambda: couple(Coil(), Coil([1, math.nan, 0])), "b.position must be finite"),
        (lambda: couple(Coil(turns=[1, 2]), Coil(np.ones((3, 3)))), "do not broadcast"),
        (lambda: couple(Coil(axis=[0, 0, 0]), Coil([1, 0, 0])), "zero axis"),
        (lambda: couple(Coil(radius_m=-1), Coil([1, 0, 0])), "must be positive"),
        (lambda: couple(Coil(current_a=1j), Coil([1, 0, 0])), "real numbers"),
        (lambda: couple(Coil(), Coil([1, 0, 0]), tolerance=0), "tolerance"),
        (lambda: couple(Coil(), Coil([1e300, 0, 0])), "too large"),
        (lambda: field(Coil(), [0, 0.35, 0]), "on the wire"),
        (lambda: field(Coil(), [1, 0, 0], model="dipol"), "did you mean 'dipole'"),
        (lambda: linearize("spin_open_loop", frame="body"), "unknown frame"),
        (lambda: linearize(Simulation()), "this world has 0"),
    ],
)
def test_bad_input_is_a_value_error(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize(("yaw_inertia", "e_fold_s"), [(0.711, 15.1), (1e-3, 27.8)])
def test_the_spinning_pair_has_the_rate_that_was_worked_out(yaw_inertia, e_fold_s):
    """With next to no inertia, each axis stays on the line of centres."""
    light = {f"bodies.{name}.inertia_kg_m2": np.eye(3) * yaw_inertia for name in ("honey", "bumble")}
    model = linearize(Simulation("spin_steady", light if yaw_inertia < 0.1 else {}))
    print(f"an error grows by e in {1 / model.eigenvalues()[0].real:.3f} s")
    assert 1 / model.eigenvalues()[0].real == pytest.approx(e_fold_s, rel=0.01)
    assert model.frame_rate == pytest.approx([0, 0, math.tau / 69.413], rel=1e-4) and abs(model.drift).max() < 1e-7


def test_a_spin_about_the_middle_axis_is_unstable_at_eulers_rate():
    box = {"shape": {"sphere": 0.1}, "mass_kg": 4, "inertia_kg_m2": np.diag([2, 3, 4]), "body_rate_rad_s": [0, 0.5, 0]}
    model = linearize(Simulation(None, {"bodies.box": box | {"rpy_deg": [20, 30, 40]}}))
    assert model.eigenvalues()[0] == pytest.approx(0.5 * math.sqrt(1 / 8), rel=1e-5)
    rates = model.select([f"box.rate_{axis}" for axis in "xyz"], [f"box.torque_{axis}" for axis in "xyz"])
    np.testing.assert_allclose(rates.B, np.diag([1 / 2, 1 / 3, 1 / 4]), atol=1e-7)
    with pytest.raises(KeyError, match="box.rate_x"):
        model.select(["box.wx"])


def test_a_lone_body_that_drifts_and_turns_keeps_the_worlds_axes():
    robot = {"model": "astrobee", "velocity_m_s": [0.2, 0, 0], "body_rate_rad_s": [0, 0, 0.01]}
    assert not linearize(Simulation(None, {"bodies.a": robot})).frame_rate.any()


def test_an_orbit_gives_the_matrix_of_clohessy_and_wiltshire():
    ball = {"shape": {"sphere": 0.1}, "mass_kg": 2}
    n = 1.126378e-3
    model = linearize(Simulation(None, {"world": "orbit", "environment.orbit.j2": False, "bodies.a": ball}))
    found = model.select([f"a.{name}" for name in ("x", "y", "z", "vx", "vy", "vz")]).A[3:]
    wanted = [[3 * n * n, 0, 0, 0, 2 * n, 0], [0, 0, 0, -2 * n, 0, 0], [0, 0, -n * n, 0, 0, 0]]
    np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-11)


def expm(matrix):
    small = matrix / 2**30
    change = small + small @ small / 2
    for _ in range(30):
        change = 2 * change + change @ change
    return np.eye(len(matrix)) + change


@pytest.mark.parametrize(
    ("scenario", "overrides", "body", "for_s"),
    [
        ("chain_swing", {"bodies.chain": HANGING}, "chain", 0.5),
        (None, {"bodies.honey.model": "astrobee_arm", "bodies.honey.propulsion": "idle"}, "honey", 0.5),
        ("granite_pair", {"bodies.honey.propulsion": "idle"}, "honey", 0.5),
    ],
)
def test_the_model_foretells_what_a_small_input_does(scenario, overrides, body, for_s):
    sim = Simulation(scenario, overrides | {"script": [], "expect": []})
    model = linearize(sim)
    pushed = sim.copy()
    column = next(index for index, name in enumerate(model.inputs) if name.startswith(body + "."))
    name = model.inputs[column].split(".")[1]
    if name == "force_x":
        pushed.command(push={"body": body, "force_n": [1e-4, 0, 0], "axes": "body"})
        state = f"{body}.vx"

        def value(simulation):
            return simulation[body].velocity[0]

    else:
        pushed.command(joints={body: {name: {"effort": 1e-4}}})
        state = f"{body}.{name}.velocity"

        def value(simulation):
            return simulation.sensors(body)[f"joint/{name}"][1]

    sim.run(duration_s=for_s)
    pushed.run(duration_s=for_s)
    augmented = np.block([[model.A, model.B[:, [column]]], [np.zeros((1, len(model.A) + 1))]])
    predicted = expm(augmented * sim.time_s)[model.states.index(state), -1] * 1e-4
    assert value(pushed) - value(sim) == pytest.approx(predicted, rel=0.01) and predicted != 0


def test_coils_and_wheels_are_inputs_at_the_currents_that_flow():
    sim = Simulation(
        None, {"bodies": {"a": {"model": "emff_sat"}, "b": {"model": "emff_sat", "position_m": [2, 0, 0]}}}
    )
    sim.step(Inputs().currents("a", [16, 0, 0]))
    model = linearize(sim).select(["b.vy", "b.rate_x", "b.wheel0.momentum"], ["b.coil1.current", "b.wheel0.torque"])
    shear = couple(Coil(current_a=16), Coil([2, 0, 0], [0, 1, 0])).force[1]
    np.testing.assert_allclose(model.B, [[shear / 25, 0], [0, -1 / 1.375], [0, 1]], rtol=1e-6, atol=1e-10)


def test_the_command_prints_the_same_model_its_eigenvalues_and_its_response(graph):
    words = ["lodestone", "linearize", "spin_steady"]
    model = linearize("spin_steady")
    printed = json.loads(graph.run(*words, "--json"))
    assert (printed["A"], printed["B"], printed["states"]) == (model.A.tolist(), model.B.tolist(), model.states)
    printed_eigenvalues = np.array(printed["eigenvalues"]) @ [1, 1j]
    assert len(printed_eigenvalues) == 24 and all(
        abs(printed_eigenvalues - eigenvalue).min() < 2e-4 for eigenvalue in model.eigenvalues()
    )
    assert "grows by e in 15.09 s" in graph.run(*words) and "no equilibrium" in graph.run(*words, "--frame=world")

    pair = ["--response", "bumble.coil0.current", "bumble.x"]
    hertz, gain, phase = np.loadtxt(io.StringIO(graph.run(*words, *pair)), delimiter=",", skiprows=1).T
    np.testing.assert_allclose(gain * np.exp(1j * np.radians(phase)), model.response(*pair[1:], hertz), rtol=1e-6)
    assert gain[-1] == pytest.approx(0.1006908 / 13.7 / 24.578 / (math.tau * 10) ** 2, rel=1e-4)
    graph.run(*words, *pair, "-o", "bode.svg")
    assert "gain (dB)" in (graph.folder / "bode.svg").read_text()
    assert "did you mean 'bumble.x'" in graph.run(*words, *pair[:2], "bumble.X", code=2)
    assert "lasts from 0 to 20" in graph.run(*words, "--at=21", code=2)
