"""A joystick for the berthing arm."""

from common import heard, node, seconds, spin_until
from geometry_msgs.msg import Twist, TwistStamped
from lodestone_msgs.msg import Signals
from std_msgs.msg import String


def steer():
    """The tip's place after a twist in the world, after a silence, and after a twist in its own axes."""
    signals = heard(Signals, "/signals", 1)
    plain, stamped, mode = (
        node.create_publisher(kind, f"/arm/{topic}", 5)
        for kind, topic in [(Twist, "cmd_vel"), (TwistStamped, "twist"), (String, "manipulator_mode")]
    )
    spin_until(lambda: signals and all(own.get_subscription_count() for own in (plain, stamped, mode)))

    def hold(for_s, publish=lambda: None):
        end_s = seconds(signals[-1].header.stamp) + for_s
        while seconds(signals[-1].header.stamp) < end_s:
            publish()
            signals.clear()
            spin_until(lambda: signals)
        return list(signals[-1].value)

    up, ahead = Twist(), TwistStamped()
    up.linear.z, ahead.twist.linear.x, ahead.header.frame_id = 0.03, -0.03, "tip"
    mode.publish(String(data="sleepy"))
    hold(5, lambda: plain.publish(up))
    places = [hold(12), hold(3)]
    hold(5, lambda: stamped.publish(ahead))
    return [*places, hold(12)]
