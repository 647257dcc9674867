"""The formation's action, and the topics for coils and wheels."""

from common import node, result_of, spin_until, subscribe
from geometry_msgs.msg import Point, Quaternion
from lodestone_msgs import msg
from lodestone_msgs.action import Formation
from rclpy.action import ActionClient
from std_msgs.msg import Float64MultiArray


def act(goals):
    """Send each goal in turn. One marked `cancel` is cancelled once it gives feedback."""
    client = ActionClient(node, Formation, "/formation/goal")
    results = []
    spin_until(client.server_is_ready)
    for fields in goals:
        cancel = fields.pop("cancel", False)
        feedback = []
        fields["positions"] = [Point(x=float(x), y=float(y)) for x, y in fields.get("positions", [])]
        fields["orientations"] = [Quaternion(w=float(w)) for w in fields.get("orientations", [])]
        handle = result_of(client.send_goal_async(Formation.Goal(**fields), feedback_callback=feedback.append))
        outcome = handle.get_result_async()
        if cancel:
            assert spin_until(lambda feedback=feedback: feedback)[0].feedback.state.members == ["a", "b"]
            handle.cancel_goal_async()
        results.append([result_of(outcome).result.response, outcome.result().result.fsm_result])
    return results


def drive():
    coils = subscribe(msg.CoilStates, "/a/emff/coils", 1)
    wheels = subscribe(msg.WheelStates, "/a/hw/wheels", 1)
    drives = node.create_publisher(msg.CoilDrives, "/a/emff/drive", 5)
    torques = node.create_publisher(Float64MultiArray, "/a/hw/wheels/command", 5)
    spin_until(lambda: coils and wheels and drives.get_subscription_count() and torques.get_subscription_count())
    drives.publish(msg.CoilDrives(coils=[msg.CoilDrive(current=1.0)]))
    drives.publish(
        msg.CoilDrives(coils=[msg.CoilDrive(current=amperes, frequency=84.0) for amperes in (30.0, 2.0, 0.0)])
    )
    torques.publish(Float64MultiArray(data=[0.0, 0.01, -1.0]))
    spin_until(lambda: coils[-1].coils[0].current and wheels[-1].clipped)
    return [[coil.current, coil.frequency, coil.clipped] for coil in coils[-1].coils], list(wheels[-1].torque)
