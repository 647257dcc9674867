"""An rclpy program ends, whatever DDS does as it is shut down."""

import shutil

ROS_PYTHON = shutil.which("python3")
CLIENT = """
import rclpy
from lodestone.ros import shut_down
from lodestone_msgs.action import Motion
from pathlib import Path
from rclpy.action import ActionClient

def dds_threads():
    names = [thread.read_text() for thread in Path("/proc/self/task").glob("*/comm")]
    return sum(name.startswith(("dds.udp", "dds.ev")) for name in names)

rclpy.init()
node = rclpy.create_node("client")
client = ActionClient(node, Motion, "/honey/mob/motion")
node.create_subscription(Motion.Impl.FeedbackMessage, "/nothing", print, 1)
rclpy.spin_once(node, timeout_sec=0.01)
before = dds_threads()
shut_down(node)
print(before > 0, dds_threads())
"""
STUCK = """
import ctypes
import lodestone.ros

class Node:
    waitables = []

    def destroy_node(self):
        # As rclpy would, it keeps the interpreter's lock.
        ctypes.PyDLL(None).pause()

lodestone.ros.SHUTDOWN_TIMEOUT_S = 1
print("the answer")
lodestone.ros.shut_down(Node(), status=3)
"""


def test_nothing_of_dds_is_left_for_the_interpreters_exit(graph):
    assert graph.run(ROS_PYTHON, "-c", CLIENT).splitlines()[-1] == "True 0"


def test_a_shutdown_that_hangs_ends_the_process_with_its_output_and_status(graph):
    printed = graph.run(ROS_PYTHON, "-c", STUCK, code=3)
    assert printed.startswith("the answer\n") and "DDS did not shut down" in printed
