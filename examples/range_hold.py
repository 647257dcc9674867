"""Holds two satellites RANGE apart on their coils. Run it beside `lodestone up range_hold.yaml`."""

import math

from lockstep import join
from lodestone_msgs.msg import CoilDrive, GuestActuation, GuestAnswer, GuestBody, GuestTick

RANGE = 1.2  # m, along x
PULL = 2.96e-4  # N between the x coils at that range, at 1 A in each: `lodestone coils --at 1.2,0,0 --current 1`
FREQUENCY = 83.882  # Hz


def actuation(body: GuestBody, current: float, phase: float) -> GuestActuation:
    turn, rate = body.pose.orientation, body.twist.angular
    # The body feels the opposite of a wheel's torque.
    torques = [2.0 * getattr(turn, axis) + 2.0 * getattr(rate, axis) for axis in "xyz"]
    coils = [CoilDrive(current=current, frequency=FREQUENCY, phase=phase), CoilDrive(), CoilDrive()]
    return GuestActuation(body=body.name, coils=coils, wheel_torques=torques)


def control(tick: GuestTick) -> GuestAnswer:
    a, b = tick.bodies
    error, rate = b.pose.position.x - a.pose.position.x - RANGE, b.twist.linear.x - a.twist.linear.x
    pull = a.inertia.m / 2 * (0.04 * error + 0.4 * rate)
    # Currents in phase attract, and half a cycle apart they repel.
    current = min(math.sqrt(abs(pull) / PULL), 16.0)
    return GuestAnswer(actuations=[actuation(a, current, 0.0), actuation(b, current, 0.0 if pull > 0 else math.pi)])


join("range_hold", control)
