"""The probe's node, and ways to wait on it."""

import faulthandler

import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.qos import DurabilityPolicy, QoSProfile

LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# A test waits 120 s for a process. Just before that, a client prints its stack, to show where it is stuck.
STUCK_AFTER_S = 110

faulthandler.dump_traceback_later(STUCK_AFTER_S)
rclpy.init()
node = rclpy.create_node("probe")


def spin_until(condition):
    """Spin the node until `condition` gives a true value, and return that."""
    while not (result := condition()):
        rclpy.spin_once(node, timeout_sec=0.02)
    return result


def result_of(future):
    spin_until(future.done)
    return future.result()


def call(service, name, /, **fields):
    """Wait for a service, call it with these fields, and return its response."""
    client = node.create_client(service, name)
    spin_until(client.service_is_ready)
    return result_of(client.call_async(service.Request(**fields)))


def pose(numbers, frame=""):
    """Return a PoseStamped from x, y, z, qx, qy, qz and qw."""
    message = PoseStamped()
    message.header.frame_id = frame
    position = message.pose.position
    rotation = message.pose.orientation
    position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w = map(float, numbers)
    return message


def subscribe(message_type, topic, qos=5000):
    """Subscribe to a topic, and return a list that fills with its messages."""
    messages = []
    node.create_subscription(message_type, topic, messages.append, qos)
    return messages


def seconds(stamp):
    return (stamp.sec * 10**9 + stamp.nanosec) / 1e9


def xyz(vector):
    return [vector.x, vector.y, vector.z]
