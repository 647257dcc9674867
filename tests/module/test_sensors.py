"""What `Simulation.sensors` gives for the IMU and the range sensor."""

import numpy as np
import pytest
from lodestone import Inputs, Simulation


def test_a_body_that_is_no_robot_has_its_imu_and_no_range():
    satellite = {"model": "emff_sat", "imu": {"position_m": [0.1, 0, 0]}, "body_rate_rad_s": [0, 0, 2]}
    sim = Simulation(None, {"bodies.a": satellite, "environment.range_sensing": True})
    sim.step(ticks=5)
    readings = sim.sensors("a")
    assert readings["gyro_rad_s"] == pytest.approx([0, 0, 2], abs=1e-3)
    assert readings["accelerometer_m_s2"] == pytest.approx([-0.4, 0, 0], abs=0.04)
    assert "range_m" not in readings


def test_a_guest_that_flies_at_a_bag_reads_its_distance_all_the_way():
    sim = Simulation("iss_obstacle", {"script": [], "expect": []})
    start = sim["honey"].position
    errors_m = []
    while not sim.summary()["contacts"]:
        honey = sim["honey"]
        sim.step(Inputs().wrench("honey", np.array([0, 0.1, 0]) @ honey.rotation, -honey.body_rate), ticks=5)
        # The bag's face is 2.3 m from where the robot's centre starts, and the robot's own is 0.16 m from that centre.
        gap_m = 2.3 - 0.16 - (sim["honey"].position - start)[1]
        errors_m.append(abs(sim.sensors("honey")["range_m"][0] - gap_m))
    assert len(errors_m) > 200 and max(errors_m) < 0.02
