"""A force model: a spring from the origin to a ball. Run it beside `lodestone up custom_force.yaml`."""

from geometry_msgs.msg import Vector3, Wrench
from lockstep import join
from lodestone_msgs.msg import GuestAnswer, GuestLoad, GuestTick

STIFFNESS = 2.0  # N/m


def spring(tick: GuestTick) -> GuestAnswer:
    """Return the spring's force on the ball for this tick, in world axes."""
    ball = next(body for body in tick.bodies if body.name == "ball")
    # A load is held for the whole tick, so it is taken where the ball will be half way through.
    position = ball.pose.position
    velocity = ball.twist.linear
    half_step_s = tick.step_s / 2
    force = Vector3(
        x=-STIFFNESS * (position.x + velocity.x * half_step_s),
        y=-STIFFNESS * (position.y + velocity.y * half_step_s),
        z=-STIFFNESS * (position.z + velocity.z * half_step_s),
    )
    return GuestAnswer(loads=[GuestLoad(body="ball", wrench=Wrench(force=force))])


join("custom_force", spring)
