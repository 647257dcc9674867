"""Fly a robot to a position with the Motion action: send_goal.py ROBOT X Y Z"""

import sys

import rclpy
from geometry_msgs.msg import Point, Pose, PoseStamped
from lodestone.ros import shut_down
from lodestone_msgs.action import Motion
from rclpy.action import ActionClient

robot = sys.argv[1]
x, y, z = map(float, sys.argv[2:5])

rclpy.init()
node = rclpy.create_node("send_goal")
client = ActionClient(node, Motion, f"/{robot}/mob/motion")
if not client.wait_for_server(timeout_sec=30):
    shut_down(node, status=1)
    sys.exit(f"no robot called {robot} answers")

pose = PoseStamped(pose=Pose(position=Point(x=x, y=y, z=z)))
goal = Motion.Goal(command=Motion.Goal.MOVE, flight_mode="nominal", states=[pose])

# An action answers twice: when it accepts the goal, and when the move has ended.
goal_future = client.send_goal_async(goal)
rclpy.spin_until_future_complete(node, goal_future)
result_future = goal_future.result().get_result_async()
rclpy.spin_until_future_complete(node, result_future)

result = result_future.result().result
print(f"Result: {result.fsm_result} (response: {result.response})")
# Positive response codes mean success.
status = 0 if result.response > 0 else 1
shut_down(node, status)
sys.exit(status)
