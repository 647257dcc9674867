"""Holds two satellites RANGE apart on their coils. Run it beside `lodestone up range_hold.yaml`."""

import math

from lockstep import join
from lodestone_msgs.msg import CoilDrive, GuestActuation, GuestAnswer, GuestBody, GuestTick

RANGE = 1.2  # m, along x
PULL = 2.96e-4  # N between the x coils at that range, at 1 A in each: `lodestone coils --at 1.2,0,0 --current 1`
FREQUENCY = 83.882  # Hz
MAX_CURRENT = 16.0  # A
RANGE_GAIN = 0.04  # 1/s²
RANGE_RATE_GAIN = 0.4  # 1/s
ATTITUDE_GAIN = 2.0  # N·m for each unit of the quaternion's vector part
BODY_RATE_GAIN = 2.0  # N·m·s/rad


def actuation(body: GuestBody, current: float, phase: float) -> GuestActuation:
    """Drive a satellite's x coil with this current and phase, and hold the satellite level on its wheels."""
    attitude = body.pose.orientation
    rate = body.twist.angular
    # The body feels the opposite of a wheel's torque.
    torques = [ATTITUDE_GAIN * getattr(attitude, axis) + BODY_RATE_GAIN * getattr(rate, axis) for axis in "xyz"]
    coils = [CoilDrive(current=current, frequency=FREQUENCY, phase=phase), CoilDrive(), CoilDrive()]
    return GuestActuation(body=body.name, coils=coils, wheel_torques=torques)


def control(tick: GuestTick) -> GuestAnswer:
    """Return both satellites' commands for this tick, from a PD law on their range."""
    first, second = tick.bodies
    range_error = second.pose.position.x - first.pose.position.x - RANGE
    range_rate = second.twist.linear.x - first.twist.linear.x
    reduced_mass = first.inertia.m / 2
    pull = reduced_mass * (RANGE_GAIN * range_error + RANGE_RATE_GAIN * range_rate)
    # The force goes as the product of the two currents.
    current = min(math.sqrt(abs(pull) / PULL), MAX_CURRENT)
    # Currents in phase attract, and half a cycle apart they repel.
    phase = 0.0 if pull > 0 else math.pi
    return GuestAnswer(actuations=[actuation(first, current, 0.0), actuation(second, current, phase)])


join("range_hold", control)
