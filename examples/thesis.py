"""The thesis in thesis.png: Astrobee flies 0.5 m as it is and with RINGS on, and is drawn in by its coils."""

import lodestone
import matplotlib.pyplot as plt

figure, (position_axes, speed_axes) = plt.subplots(2, sharex=True, layout="constrained")
for scenario in ("in_home_stock", "in_home_rings", "in_home_coils"):
    sim = lodestone.Simulation(scenario)
    honey = sim.run()["honey"]
    position_axes.plot(honey["t"], honey["x"], label=scenario)
    speed_axes.plot(honey["t"], honey["vx"])
    print(f"{scenario}: {honey['x'][-1]:.4f} m after {sim.time_s} s, {sim.summary()['status']}")

position_axes.set_ylabel("x (m)")
speed_axes.set(xlabel="time (s)", ylabel="speed along x (m/s)")
position_axes.legend()
figure.savefig("thesis.png")
