"""A PD controller in lockstep that holds honey level at TARGET. Run it beside `lodestone up pd_controller.yaml`."""

import numpy as np
from geometry_msgs.msg import Quaternion, Vector3, Wrench
from lockstep import join
from lodestone_msgs.msg import GuestAnswer, GuestControl, GuestTick
from numpy.typing import NDArray

Vector = NDArray[np.float64]
TARGET = np.array([11.2, -7.7, 4.7])  # m, in the world

# The gains give accelerations, so they suit a robot of any mass and inertia.
POSITION_GAIN = 0.09  # 1/s²
VELOCITY_GAIN = 0.6  # 1/s
ATTITUDE_GAIN = 2.0  # rad/s² for each unit of the quaternion's vector part
RATE_GAIN = 2.0  # 1/s


def to_array(vector: Vector3) -> Vector:
    """Return a message's x, y and z as an array."""
    return np.array([vector.x, vector.y, vector.z])


def to_message(vector: Vector) -> Vector3:
    """Return an array of three numbers as a message."""
    return Vector3(x=vector[0], y=vector[1], z=vector[2])


def world_to_body(attitude: Quaternion, vector: Vector) -> Vector:
    """Rotate a vector from world axes into the axes of a body that has this attitude."""
    axis = -to_array(attitude)
    rotated: Vector = vector + 2 * np.cross(axis, np.cross(axis, vector) + attitude.w * vector)
    return rotated


def control(tick: GuestTick) -> GuestAnswer:
    """Return the force and torque, in body axes, that honey's fans should give during this tick."""
    honey = next(body for body in tick.bodies if body.name == "honey")
    pose = honey.estimated_pose
    twist = honey.estimated_twist
    inertia = honey.inertia
    accel_world = POSITION_GAIN * (TARGET - to_array(pose.position)) - VELOCITY_GAIN * to_array(twist.linear)
    # q and -q are the same attitude. The sign of w picks the shorter way back to level.
    attitude_error = np.copysign(1, pose.orientation.w) * to_array(pose.orientation)
    angular_accel_body = -ATTITUDE_GAIN * attitude_error - RATE_GAIN * to_array(twist.angular)
    wrench = Wrench(
        force=to_message(inertia.m * world_to_body(pose.orientation, accel_world)),
        torque=to_message(np.array([inertia.ixx, inertia.iyy, inertia.izz]) * angular_accel_body),
    )
    return GuestAnswer(controls=[GuestControl(body="honey", level=GuestControl.WRENCH, wrench=wrench)])


join("pd_controller", control)
