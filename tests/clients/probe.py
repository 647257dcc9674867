"""An rclpy client for the tests. Takes a JSON list, a function's name and its arguments, and prints JSON.

A function of another file in this folder is named as `file.function`.
"""

import importlib
import json
import sys

from common import LATCHED, call, node, pose, result_of, spin_until
from geometry_msgs.msg import PoseStamped
from lodestone.ros import shut_down
from lodestone_msgs.action import Motion
from lodestone_msgs.msg import MotionResult
from rcl_interfaces.srv import GetParameters, ListParameters, SetParameters
from rclpy.action import ActionClient
from rclpy.parameter import Parameter, parameter_value_to_python
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray


def get(target, name):
    return parameter_value_to_python(call(GetParameters, f"{target}/get_parameters", names=[name]).values[0])


def names(target):
    return call(ListParameters, f"{target}/list_parameters").result.names


def set_each(target, values):
    parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values]
    results = call(SetParameters, f"{target}/set_parameters", parameters=parameters).results
    return [result.successful or result.reason for result in results]


def currents(robot, lists):
    """Publish each list in turn, and wait until the coils carry the last."""
    received = []
    node.create_subscription(
        Float64MultiArray, f"/{robot}/emff/coil_current", lambda m: received.append(list(m.data)), 10
    )
    publisher = node.create_publisher(Float64MultiArray, f"/{robot}/emff/current", 10)
    spin_until(lambda: received and publisher.get_subscription_count())
    for amperes in lists:
        publisher.publish(Float64MultiArray(data=amperes))
    spin_until(lambda: received[-1] == lists[-1])
    return sorted({tuple(amperes) for amperes in received})


def joint_goals(body, goals, name, position):
    """Publish each goal in turn, and wait until the joint `name` is at `position`."""
    received = []
    node.create_subscription(JointState, f"/{body}/joint_states", received.append, 10)
    publisher = node.create_publisher(JointState, f"/{body}/joint_goals", 10)
    spin_until(lambda: received and publisher.get_subscription_count())
    for fields in goals:
        publisher.publish(JointState(**fields))
    spin_until(lambda: abs(received[-1].position[received[-1].name.index(name)] - position) < 1e-4)
    return received[-1].name


def publish_goals(robot, goals):
    results = []
    node.create_subscription(MotionResult, f"/{robot}/mob/result", results.append, LATCHED)
    publisher = node.create_publisher(PoseStamped, f"/{robot}/mob/goal", 10)
    spin_until(publisher.get_subscription_count)
    for count, goal in enumerate(goals):
        publisher.publish(pose(*goal))
        spin_until(lambda count=count: len(results) > count)
    return [[result.response, result.fsm_result] for result in results]


def act(robot, goals):
    """Send each goal. One marked `then` is cancelled, or left running for the next, once it gives feedback."""
    client = ActionClient(node, Motion, f"/{robot}/mob/motion")
    spin_until(client.server_is_ready)
    sent = []
    for fields in goals:
        then = fields.pop("then", None)
        feedback = []
        goal = Motion.Goal(**fields | {"states": [pose(numbers) for numbers in fields.get("states", [])]})
        handle = result_of(client.send_goal_async(goal, feedback_callback=feedback.append))
        outcome = handle.get_result_async()
        spin_until(feedback.__len__ if then else outcome.done)
        if then == "cancel":
            result_of(handle.cancel_goal_async())
            spin_until(outcome.done)
        sent.append((outcome, feedback))
    return [
        {
            "status": result_of(outcome).status,
            "response": outcome.result().result.response,
            "waypoints": sorted({message.feedback.progress.index for message in feedback}),
        }
        for outcome, feedback in sent
    ]


def nodes(count):
    def listed():
        found = node.get_node_names_and_namespaces()
        shown = [f"{space.rstrip('/')}/{name}" for name, space in found if name[0] != "_" and name != "probe"]
        return len(shown) >= count and sorted(shown)

    return spin_until(listed)


function, *arguments = json.loads(sys.argv[1])
module, _, function = function.rpartition(".")
print(json.dumps(getattr(importlib.import_module(module or "__main__"), function)(*arguments)))
shut_down(node)
