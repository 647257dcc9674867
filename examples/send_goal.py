"""Fly a robot to a position with the Motion action: send_goal.py ROBOT X Y Z"""

import sys

import rclpy
from geometry_msgs.msg import Point, Pose, PoseStamped
from lodestone.ros import shut_down
from lodestone_msgs.action import Motion
from rclpy.action import ActionClient

robot, (x, y, z) = sys.argv[1], map(float, sys.argv[2:5])

rclpy.init()
node = rclpy.create_node("send_goal")
client = ActionClient(node, Motion, f"/{robot}/mob/motion")
if not client.wait_for_server(timeout_sec=30):
    shut_down(node, status=1)
    sys.exit(f"no robot called {robot} answers")

pose = PoseStamped(pose=Pose(position=Point(x=x, y=y, z=z)))
sent = client.send_goal_async(Motion.Goal(command=Motion.Goal.MOVE, flight_mode="nominal", states=[pose]))
rclpy.spin_until_future_complete(node, sent)
done = sent.result().get_result_async()
rclpy.spin_until_future_complete(node, done)

result = done.result().result
print(f"Result: {result.fsm_result} (response: {result.response})")
status = 0 if result.response > 0 else 1
shut_down(node, status)
sys.exit(status)
