"""`couple` and `field` with shaped coils, magnets, iron and conductors, against closed forms and differences."""

import math
from dataclasses import replace

import numpy as np
import pytest
from lodestone import Coil, Conductor, Inputs, IronRod, Magnet, Simulation, couple, field

MU_0 = 4e-7 * math.pi
ALUMINIUM = {"thickness_m": 0.001, "conductivity_s_m": 2.5e7}
SOURCES = {
    "circle": Coil(current_a=3.0, radius_m=0.05),
    "winding": Coil(current_a=3.0, radius_m=0.04, section_m=[0.01, 0.02]),
    "rectangle": Coil(current_a=3.0, rectangle_m=[0.09, 0.06]),
    "bent polygon": Coil(current_a=3.0, polygon_m=[[0, 0, 0], [0.01, 0.05, 0], [0, 0.04, 0.05], [0.02, -0.02, 0.03]]),
    "spiral": Coil(current_a=3.0, rectangle_m=[0.06, 0.06], pitch_m=0.004, turns=3),
    "cylinder": Magnet(cylinder=[0.02, 0.01], remanence_t=1.3),
    "ring": Magnet(ring=[0.03, 0.02, 0.01], remanence_t=1.3),
    "box": Magnet(axis=[1, 2, 0], box=[0.02, 0.03, 0.04], remanence_t=1.3),
    "dipole": Magnet(moment_a_m2=[1, 2, 3]),
}
INDUCED = {
    "rod": IronRod(cylinder=[0.004, 0.08], relative_permeability=2000, saturation_t=0.02),
    "shell": Conductor(sphere=0.04, **ALUMINIUM),
    "plate": Conductor(plate=[0.06, 0.04], **ALUMINIUM),
}
PAIRS = [(a, b) for a in ("circle", "rectangle", "box") for b in SOURCES] + [("rectangle", b) for b in INDUCED]


def turned(orientation, rotation_vector):
    """Return a quaternion, as x, y, z, w, after a further turn in world axes."""
    angle = np.linalg.norm(rotation_vector)
    vector = 0.5 * np.sinc(angle / math.tau) * rotation_vector
    scalar = math.cos(angle / 2)
    own_vector, own_scalar = orientation[:3], orientation[3]
    product = scalar * own_vector + own_scalar * vector + np.cross(vector, own_vector)
    return np.append(product, scalar * own_scalar - vector @ own_vector)


def placed_at_random(a_name, b_name):
    rng = np.random.default_rng(PAIRS.index((a_name, b_name)))
    direction = rng.normal(size=3)
    origin = rng.normal(size=3)
    a = replace(SOURCES[a_name], position=origin, orientation=rng.normal(size=4))
    centre = origin + 0.16 * direction / np.linalg.norm(direction)
    return a, replace((SOURCES | INDUCED)[b_name], position=centre, orientation=rng.normal(size=4))


def moved(part, column, step):
    """Return the part after a step in its position (columns 0 to 2), attitude (3 to 5) or current (6)."""
    if column == 6:
        return replace(part, current_a=part.current_a + step) if isinstance(part, Coil) else None
    vector = step * np.eye(3)[column % 3]
    if column < 3:
        return replace(part, position=part.position + vector)
    return replace(part, orientation=turned(part.orientation, vector))


@pytest.mark.parametrize(("a_name", "b_name"), PAIRS)
def test_the_jacobians_are_the_differences(a_name, b_name):
    parts = placed_at_random(a_name, b_name)
    options = {"tolerance": 1e-12, "frequency_hz": 500 if isinstance(parts[1], Conductor) else 0}
    found = couple(*parts, jacobians=True, **options)

    def difference(side, column, step):
        def load(steps):
            pair = list(parts)
            pair[side] = moved(pair[side], column, steps * step)
            return np.concatenate(couple(*pair, **options)[:2])

        return (8 * (load(1) - load(-1)) - load(2) + load(-2)) / (12 * step)

    for side, jacobian in enumerate([found.by_pose_a, found.by_pose_b]):
        expected = np.column_stack([difference(side, column, 1e-4 if column < 3 else 1e-3) for column in range(6)])
        for block in (np.s_[:3, :3], np.s_[:3, 3:], np.s_[3:, :3], np.s_[3:, 3:]):
            error = np.linalg.norm((jacobian - expected)[block])
            assert error <= 1e-7 * np.linalg.norm(expected[block]) + 1e-12 * np.linalg.norm(expected)
        if isinstance(parts[side], Coil):
            assert found.by_current[:, side] == pytest.approx(difference(side, 6, 1e-3), rel=1e-7)


@pytest.mark.parametrize(("a_name", "b_name"), [pair for pair in PAIRS if pair[1] in SOURCES])
def test_loads_are_equal_and_opposite_and_a_tolerance_is_honoured(a_name, b_name):
    a, b = placed_at_random(a_name, b_name)
    on_b, on_a = couple(a, b), couple(b, a)
    size = np.linalg.norm(on_b.force)
    assert np.linalg.norm(on_b.force + on_a.force) < 1e-8 * size
    assert np.linalg.norm(on_b.torque + on_a.torque + np.cross(b.position - a.position, on_b.force)) < 1e-8 * size
    for tolerance in (1e-2, 1e-4, 1e-6):
        assert np.linalg.norm(couple(a, b, tolerance=tolerance).force - on_b.force) <= tolerance * size


def test_a_polygon_of_many_sides_is_a_circle_and_poses_broadcast():
    angles = np.arange(720) * math.tau / 720
    # This radius gives the polygon the circle's area.
    radius_m = 0.35 / math.sqrt(np.sinc(2 / 720))
    polygon = Coil(polygon_m=radius_m * np.column_stack([np.cos(angles), np.sin(angles)]))
    others = Coil([[[0.5, 0.2, 0]], [[2, -1, 1]]], axis=[[1, 0, 0], [0, 1, 1], [1, 1, 0]])
    found, expected = couple(polygon, others), couple(Coil(), others)
    assert found.force.shape == (2, 3, 3)
    assert found.force == pytest.approx(expected.force, rel=1e-7, abs=1e-13)
    assert found.inductance == pytest.approx(expected.inductance, rel=1e-7)


def test_the_field_on_the_axis_of_a_cylinder_magnet_is_the_textbooks():
    x = np.linspace(-0.05, 0.05, 20)
    expected = 0.65 * sum(end * (x + end * 0.005) / np.hypot(0.02, x + end * 0.005) for end in (1, -1))
    assert field(SOURCES["cylinder"], np.outer(x, [1, 0, 0]))[:, 0] == pytest.approx(expected, rel=1e-8)


def test_a_shell_shields_its_inside_and_loads_the_coil_as_a_shorted_turn_does():
    large = Coil(radius_m=4.0)
    applied_t = MU_0 * 100 / 8.0
    lag = 1j * math.tau * 500 * MU_0 * 2.5e7 * 1e-4 * 0.04 / 3
    shell = replace(INDUCED["shell"], thickness_m=1e-4)
    inside_t = field(shell, [0.01, 0, 0], source=large, frequency_hz=500)[0]
    assert inside_t == pytest.approx(-applied_t * lag / (1 + lag), rel=5e-3)
    added_h = -math.tau * 0.04**3 * applied_t**2 / MU_0 * lag / (1 + lag)
    assert couple(large, shell, frequency_hz=500).inductance == pytest.approx(added_h, rel=5e-3)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: couple(INDUCED["rod"], Coil([1, 0, 0])), TypeError, "a must be a Coil or Magnet"),
        (lambda: couple(Coil(), Magnet([1, 0, 0], cylinder=[0.01, 0.01])), ValueError, "needs its remanence_t"),
        (lambda: couple(Coil(), Coil([1, 0, 0], rectangle_m=[0.1])), ValueError, "rectangle_m"),
        (lambda: couple(Coil(), Coil([1, 0, 0], polygon_m=[[0, 0], [1, 1], [2, 2]])), ValueError, "not on one line"),
        (lambda: couple(Coil(), SOURCES["box"], frequency_hz=50), ValueError, "does not alternate"),
        (lambda: couple(Coil(), replace(SOURCES["box"], orientation=[0, 0, 0, 0])), ValueError, "orientation"),
        (lambda: couple(SOURCES["box"], Conductor([0.015, 0, 0], plate=[2, 2], **ALUMINIUM)), ValueError, "too large"),
        (lambda: field(INDUCED["shell"], [1, 0, 0]), TypeError, "source must be"),
    ],
)
def test_bad_parts_are_refused_with_the_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_a_controller_commands_tones_and_only_the_shared_one_pulls():
    body = {"shape": {"sphere": 0.1}, "mass_kg": 1e4, "coils": [{"radius_m": 0.35, "turns": 100}]}
    sim = Simulation(None, {"bodies": {"a": body, "b": body | {"position_m": [1, 0, 0]}}, "tick_s": 0.02})
    sim.step(Inputs().tones("a", [[3, 4]], [80, 200]).tones("b", [[2, 5]], [80, 300]), ticks=50)
    force_n = 3 * 2 * couple(Coil(), Coil([1, 0, 0])).force[0]
    # The other tones beat, a whole number of times in this second.
    assert sim["b"].velocity[0] == pytest.approx(force_n / 1e4, rel=1e-4)
