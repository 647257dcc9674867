"""A force model: a spring from the origin to a ball. Run it beside `lodestone up custom_force.yaml`."""

from geometry_msgs.msg import Vector3, Wrench
from lockstep import join
from lodestone_msgs.msg import GuestAnswer, GuestLoad, GuestTick

STIFFNESS = 2.0  # N/m


def spring(tick: GuestTick) -> GuestAnswer:
    ball = next(body for body in tick.bodies if body.name == "ball")
    # A load is held for the whole tick, so it is taken where the ball will be half way through.
    place, velocity, ahead_s = ball.pose.position, ball.twist.linear, tick.step_s / 2
    pull = {axis: -STIFFNESS * (getattr(place, axis) + getattr(velocity, axis) * ahead_s) for axis in "xyz"}
    return GuestAnswer(loads=[GuestLoad(body="ball", wrench=Wrench(force=Vector3(**pull)))])


join("custom_force", spring)
