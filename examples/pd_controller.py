"""A PD controller in lockstep that holds honey level at TARGET. Run it beside `lodestone up pd_controller.yaml`."""

import numpy as np
from geometry_msgs.msg import Quaternion, Vector3, Wrench
from lockstep import join
from lodestone_msgs.msg import GuestAnswer, GuestControl, GuestTick
from numpy.typing import NDArray

Vector = NDArray[np.float64]
TARGET = np.array([11.2, -7.7, 4.7])  # m


def array(vector: Vector3) -> Vector:
    return np.array([vector.x, vector.y, vector.z])


def message(vector: Vector) -> Vector3:
    return Vector3(x=vector[0], y=vector[1], z=vector[2])


def into_body(attitude: Quaternion, vector: Vector) -> Vector:
    axis = -array(attitude)
    turned: Vector = vector + 2 * np.cross(axis, np.cross(axis, vector) + attitude.w * vector)
    return turned


def control(tick: GuestTick) -> GuestAnswer:
    honey = next(body for body in tick.bodies if body.name == "honey")
    pose, twist, inertia = honey.estimated_pose, honey.estimated_twist, honey.inertia
    accel_world = 0.09 * (TARGET - array(pose.position)) - 0.6 * array(twist.linear)
    alpha_body = -2.0 * np.copysign(1, pose.orientation.w) * array(pose.orientation) - 2.0 * array(twist.angular)
    wrench = Wrench(
        force=message(inertia.m * into_body(pose.orientation, accel_world)),
        torque=message(np.array([inertia.ixx, inertia.iyy, inertia.izz]) * alpha_body),
    )
    return GuestAnswer(controls=[GuestControl(body="honey", level=GuestControl.WRENCH, wrench=wrench)])


join("pd_controller", control)
