"""The probe's node, and ways to wait on it."""

import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.qos import DurabilityPolicy, QoSProfile

LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)

rclpy.init()
node = rclpy.create_node("probe")


def spin_until(condition):
    while not (result := condition()):
        rclpy.spin_once(node, timeout_sec=0.02)
    return result


def result_of(future):
    spin_until(future.done)
    return future.result()


def call(service, name, /, **fields):
    client = node.create_client(service, name)
    spin_until(client.service_is_ready)
    return result_of(client.call_async(service.Request(**fields)))


def pose(numbers, frame=""):
    message = PoseStamped()
    message.header.frame_id = frame
    position, rotation = message.pose.position, message.pose.orientation
    position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w = map(float, numbers)
    return message


def heard(kind, topic, qos=5000):
    """A list that fills with the topic's messages."""
    messages = []
    node.create_subscription(kind, topic, messages.append, qos)
    return messages


def seconds(stamp):
    return (stamp.sec * 10**9 + stamp.nanosec) / 1e9


def xyz(vector):
    return [vector.x, vector.y, vector.z]
