"""Random scenarios that mix magnets, coils, joints, wheels, contact and orbit, each flown at a tick and at half of it.

`LODESTONE_SEEDS=0..200` gives that range of seeds in place of the usual few.
"""

import os

import lodestone
import numpy as np
import pytest
import yaml

DURATION_S = 1.0
# The inertias are those of a 0.2 m rod.
LINK = """<link name="{name}"><inertial><origin xyz="0.1 0 0"/><mass value="{mass}"/>
<inertia ixx="{thin}" iyy="{across}" izz="{across}" ixy="0" ixz="0" iyz="0"/></inertial></link>"""
JOINT = """<joint name="{name}" type="continuous"><parent link="{parent}"/><child link="{child}"/>
<origin xyz="0.2 0 0"/><axis xyz="{axis}"/></joint>"""


def seeds():
    first, end = os.environ.get("LODESTONE_SEEDS", "0..24").split("..")
    return range(int(first), int(end))


class RandomScenario:
    def __init__(self, seed, folder):
        self.random = np.random.default_rng(seed)
        self.folder = folder
        self.tick_s = float(self.random.choice([0.01, 0.05, 0.25]))
        world = self.random.choice(["free", "free", "field", "orbit"])
        self.has_circuits = self.chance(0.25)
        self.carrier_hz = float(self.random.choice([0, 0, 3, 60]))
        self.keeps_momentum = world == "free"
        self.script = []
        positions = [[0, 0, 0], [1.2, 0, 0], [0, 1.2, 0]][: self.random.integers(2, 4)]
        bodies = {f"b{index}": self.body(f"b{index}", position) for index, position in enumerate(positions)}
        if self.chance(0.4):
            bodies["ball"] = self.ball(bodies["b0"])
        self.keys = {
            "duration_s": DURATION_S,
            "emff": {"circuits": self.has_circuits},
            "materials": {"pad": {"stiffness": 1e5, "exponent": 1.5, "friction": 0.2, "slip_speed_m_s": 1e-3}},
            "bodies": bodies,
            "script": self.script,
        }
        if world == "orbit":
            self.keys["world"] = "orbit"
        elif world == "field":
            self.keys["environment"] = {"magnetic_field_t": self.vector(2e-4)}

    def chance(self, probability):
        return bool(self.random.random() < probability)

    def log_uniform(self, low, high):
        """Draw a number whose logarithm is uniformly distributed."""
        return float(np.exp(self.random.uniform(np.log(low), np.log(high))))

    def vector(self, high):
        return self.random.uniform(-high, high, 3).tolist()

    def body(self, name, position):
        is_jointed = name != "b0" and self.chance(0.5)
        keys = self.arm(name) if is_jointed else {"shape": {"sphere": 0.25}, "mass_kg": self.log_uniform(2, 30)}
        keys |= {
            "material": "pad",
            "position_m": np.add(position, self.vector(0.05)).tolist(),
            "rpy_deg": self.vector(20 if is_jointed else 90),
            "velocity_m_s": self.vector(0.05),
            "body_rate_rad_s": self.vector(self.log_uniform(0.01, 0.3 if is_jointed else 4)),
        }
        if self.chance(0.4):
            keys["wheels"] = [{"axis": self.vector(1), "max_torque_n_m": 0.05, "max_momentum_n_m_s": 0.1}]
            keys["wheel_momentum_n_m_s"] = [float(self.random.uniform(-0.1, 0.1))]
            self.script.append({"at_s": 0.25, "wheels": {name: [self.random.uniform(-0.1, 0.1)]}})
        mount = {"position_m": self.vector(0.04)} | ({"link": "tip"} if is_jointed else {})
        if self.chance(0.5):
            return keys | {"magnets": [{"moment_a_m2": self.vector(60)} | mount]}
        return keys | self.coil(mount, may_be_shorted=name != "b0")

    def coil(self, mount, may_be_shorted):
        circuit = {"resistance_ohm": self.log_uniform(0.1, 10), "inductance_h": 0.005, "max_voltage_v": 60}
        keys = {"coils": [{"radius_m": 0.12, "turns": 100, "axis": self.vector(1), "circuit": circuit} | mount]}
        beat_hz = self.log_uniform(0.05, 4) if self.carrier_hz and self.chance(0.5) else 0
        drive = {"current_a": self.log_uniform(3, 15), "frequency_hz": self.carrier_hz + beat_hz}
        keys["coil_drive"] = [{"load_ohm": 0} if self.has_circuits and may_be_shorted and self.chance(0.3) else drive]
        if self.chance(0.25):
            keys["battery"] = {"capacity_j": 1000, "charge_j": self.log_uniform(1, 100)}
        return keys

    def arm(self, name):
        """Write a model of three links on two hinges, which are free, sprung or under a servo, and return its keys."""
        masses = {"base": self.log_uniform(5, 30), "boom": self.log_uniform(0.5, 3), "tip": self.log_uniform(0.5, 3)}
        links = [LINK.format(name=link, mass=kg, thin=1e-3 * kg, across=4e-3 * kg) for link, kg in masses.items()]
        hinges = [
            JOINT.format(name="shoulder", parent="base", child="boom", axis="0 0 1"),
            JOINT.format(name="elbow", parent="boom", child="tip", axis="0 1 0"),
        ]
        (self.folder / f"{name}.urdf").write_text(f'<robot name="arm">{"".join(links + hinges)}</robot>')
        joints = {}
        for joint in ("shoulder", "elbow"):
            kind = self.random.choice(["free", "sprung", "servo"])
            if kind == "sprung":
                joints[joint] = {"stiffness": self.log_uniform(0.1, 100), "position": 0.02, "rest": 0}
            elif kind == "servo":
                joints[joint] = {"drive": "position"}
                goal = {"position": self.random.uniform(-0.5, 0.5), "over_s": 0.5, "smooth": True}
                self.script.append({"at_s": 0.25, "joints": {name: {joint: goal}}})
        return {"model": f"{name}.urdf", "joints": joints}

    def ball(self, target):
        """Return a ball that strikes the target from below."""
        return {
            "shape": {"sphere": 0.05},
            "mass_kg": self.log_uniform(0.2, 2),
            "material": "pad",
            "position_m": np.add(target["position_m"], [0.05, 0.03, -0.45]).tolist(),
            "velocity_m_s": [0, 0, self.log_uniform(0.3, 1.5)],
        }

    def fly(self, tick_s):
        """Return the bodies' last states, and the momentum and angular momentum at the start and the end."""
        (self.folder / "scenario.yaml").write_text(yaml.safe_dump(self.keys | {"tick_s": tick_s}))
        simulation = lodestone.Simulation(self.folder / "scenario.yaml")
        momenta = [momentum(simulation)]
        simulation.run()
        assert simulation.summary()["failures"] == []
        return simulation.states, np.array([*momenta, momentum(simulation)])


def momentum(simulation):
    totals = simulation.topic("/totals")
    return [totals[f"{kind}.{axis}"][0] for kind in ("momentum", "angular_momentum") for axis in "xyz"]


@pytest.mark.parametrize("seed", seeds())
def test_halving_the_tick_changes_nothing_and_momentum_is_kept(seed, tmp_path):
    scenario = RandomScenario(seed, tmp_path)
    states, momenta = scenario.fly(scenario.tick_s)
    halved_states, _ = scenario.fly(scenario.tick_s / 2)
    assert abs(states - halved_states).max() < 1e-4
    assert not scenario.keeps_momentum or abs(momenta[1] - momenta[0]).max() < 1e-5
