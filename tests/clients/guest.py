"""A guest scientist's first program. To fly, it needs only rclpy and geometry_msgs."""

import math

import rclpy
from geometry_msgs.msg import PoseStamped
from lodestone.ros import shut_down

rclpy.init()
node = rclpy.create_node("guest")
poses = []
node.create_subscription(PoseStamped, "/honey/loc/pose", lambda message: poses.append(message.pose), 10)
goals = node.create_publisher(PoseStamped, "/honey/mob/goal", 10)

goal = PoseStamped()
goal.pose.position.x = 0.4
goal.pose.position.y = -0.2
goal.pose.position.z = 5.1
goal.pose.orientation.z = math.sin(0.3)
goal.pose.orientation.w = math.cos(0.3)
node.create_timer(0.1, lambda: goals.publish(goal))


def has_arrived(pose):
    distance = math.dist((pose.position.x, pose.position.y, pose.position.z), (0.4, -0.2, 5.1))
    return distance < 0.001 and abs(pose.orientation.z - math.sin(0.3)) < 0.001


while not (poses and has_arrived(poses[-1])):
    rclpy.spin_once(node)
print("arrived")
shut_down(node)
