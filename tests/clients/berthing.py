"""A joystick for the berthing arm."""

from common import node, seconds, spin_until, subscribe
from geometry_msgs.msg import Twist, TwistStamped
from lodestone_msgs.msg import Signals
from std_msgs.msg import String


def steer():
    """The tip's place after a twist in the world, after a silence, and after a twist in its own axes."""
    signals = subscribe(Signals, "/signals", 1)
    plain, stamped, mode = (
        node.create_publisher(message_type, f"/arm/{topic}", 5)
        for message_type, topic in [(Twist, "cmd_vel"), (TwistStamped, "twist"), (String, "manipulator_mode")]
    )
    spin_until(lambda: signals and all(publisher.get_subscription_count() for publisher in (plain, stamped, mode)))

    def hold(for_s, publish=lambda: None):
        end_s = seconds(signals[-1].header.stamp) + for_s
        while seconds(signals[-1].header.stamp) < end_s:
            publish()
            signals.clear()
            spin_until(lambda: signals)
        return list(signals[-1].value)

    up = Twist()
    ahead = TwistStamped()
    up.linear.z = 0.03
    ahead.twist.linear.x = -0.03
    ahead.header.frame_id = "tip"
    mode.publish(String(data="sleepy"))
    hold(5, lambda: plain.publish(up))
    places = [hold(12), hold(3)]
    hold(5, lambda: stamped.publish(ahead))
    return [*places, hold(12)]
