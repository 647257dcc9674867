"""What a script that was written for NASA's simulator does, with the import changed."""

import itertools
import math
import time

from common import LATCHED, call, node, pose, result_of, seconds, spin_until, subscribe, xyz
from geometry_msgs.msg import Inertia, InertiaStamped, PoseStamped, Vector3, WrenchStamped
from lodestone_msgs import msg
from lodestone_msgs.action import Arm, Motion
from lodestone_msgs.srv import GetZones, SetInertia, SetZones
from rcl_interfaces.msg import Log
from rclpy.action import ActionClient
from rclpy.duration import Duration
from std_srvs.srv import Empty, SetBool


def run_action(action_type, name, goal):
    """Send a goal and wait for its end. Return the result and all the feedback."""
    client = ActionClient(node, action_type, name)
    feedback = []
    spin_until(client.server_is_ready)
    handle = result_of(
        client.send_goal_async(goal, feedback_callback=lambda message: feedback.append(message.feedback))
    )
    return result_of(handle.get_result_async()).result, feedback


def arm(goals):
    """Send each goal to the arm. Return its response code and the states that it fed back."""
    outcomes = [run_action(Arm, "/honey/beh/arm", Arm.Goal(**fields)) for fields in goals]
    return [[result.response, sorted({update.state.state for update in feedback})] for result, feedback in outcomes]


def there_and_again():
    """Move, come back, and fly the first move's segment as it is and with faults."""

    def fly(**fields):
        return run_action(Motion, "/honey/mob/motion", Motion.Goal(**fields))[0]

    first = fly(command=Motion.Goal.MOVE, states=[pose([0.3, 0, 5, 0, 0, 0, 1])], flight_mode="difficult")
    back = fly(command=Motion.Goal.MOVE, states=[pose([-0.5, 0, 0, 0, 0, 0, 1])], reference_frame="honey/body")
    rows = first.segment
    segments = [[], rows[:1], rows[::-1], rows[:3], rows]
    codes = [fly(command=Motion.Goal.EXEC, segment=segment).response for segment in segments]
    quiet = fly(command=Motion.Goal.EXEC, segment=rows, flight_mode="quiet")
    gaps = [seconds(b.when) - seconds(a.when) for a, b in itertools.pairwise(rows)]
    return [first.response, back.response, *codes, quiet.response], first.flight_mode.speed, max(gaps)


def stamped_move():
    """Move through two poses whose stamps are 40 s apart. Return the code, and the length of the second leg."""
    states = [pose([0.1, 0, 5, 0, 0, 0, 1]), pose([0.3, 0, 5, 0, 0, 0, 1])]
    states[1].header.stamp.sec = 40
    result, _ = run_action(Motion, "/honey/mob/motion", Motion.Goal(command=Motion.Goal.MOVE, states=states))
    at_first_pose = [row for row in result.segment if row.pose.position.x < 0.1001]
    return result.response, seconds(result.segment[-1].when) - seconds(at_first_pose[-1].when)


def steer(level, for_s):
    """Publish for some simulated seconds, and then fall silent. Return the velocity then, and the state at rest."""
    states = subscribe(msg.EkfState, "/honey/gnc/ekf")
    wrench = WrenchStamped()
    fam = msg.FamCommand()
    wrench.wrench.force.y = fam.wrench.force.y = 0.1
    flaps = [[0, 0, 0, 0, 0, 0], [0, 0, 100, 100, 0, 0]]
    topic, message = {
        "setpoint": ("gnc/ctl/setpoint", msg.ControlState(pose=pose([0, 0.1, 5, 0, 0, 0, 1]).pose)),
        "wrench": ("gnc/ctl/wrench", wrench),
        "fam": ("gnc/ctl/command", fam),
        "pmc": (
            "hw/pmc/command",
            msg.PmcCommand(goals=[msg.PmcGoal(motor_speed=207, nozzle_positions=f) for f in flaps]),
        ),
    }[level]
    if level == "fam":
        assert call(SetBool, "/honey/gnc/ctl/enable", data=False).success
    spin_until(lambda: states)
    publisher = node.create_publisher(type(message), f"/honey/{topic}", 1)
    timer = node.create_timer(0.01, lambda: publisher.publish(message))
    first = spin_until(lambda: next((state for state in states if state.velocity.y > 1e-4), None))
    until_s = seconds(first.header.stamp) + for_s
    spin_until(lambda: seconds(states[-1].header.stamp) >= until_s)
    timer.cancel()
    velocity = xyz(next(state.velocity for state in states if seconds(state.header.stamp) >= until_s))
    spin_until(lambda: seconds(states[-1].header.stamp) > until_s + 3 and math.hypot(*xyz(states[-1].velocity)) < 1e-3)
    return velocity, xyz(states[-1].pose.position)


def flood(for_s):
    """Different goals at 1 kHz, and then one more. Return the outcomes, and how far the robot went in the flood."""
    results = subscribe(msg.MotionResult, "/honey/mob/result", LATCHED)
    states = subscribe(msg.EkfState, "/honey/gnc/ekf", 1)
    publisher = node.create_publisher(PoseStamped, "/honey/mob/goal", 1000)
    spin_until(lambda: states and publisher.get_subscription_count())
    start_s = time.monotonic()
    for count in range(int(for_s * 1000)):
        publisher.publish(pose([1 + count % 7, count % 3, 5, 0, 0, 0, 1]))
        time.sleep(max(0, start_s + count / 1000 - time.monotonic()))
    settled_at = node.get_clock().now() + Duration(seconds=2)
    spin_until(lambda: node.get_clock().now() > settled_at)
    strayed_m = math.dist(xyz(states[-1].pose.position), [0, 0, 5])
    publisher.publish(pose([0, 0, 5, 0, 0, 0, 1]))
    spin_until(lambda: results[-1].response == 2)
    return sorted({result.fsm_result for result in results if result.response < 0}), strayed_m


def services():
    def set_inertia(mass):
        inertia = InertiaStamped(inertia=Inertia(m=mass, ixx=0.2, iyy=0.2, izz=0.2))
        return call(SetInertia, "/honey/mob/set_inertia", inertia=inertia)

    def zones():
        return [[zone.name, zone.type] for zone in call(GetZones, "/honey/mob/get_zones").zones]

    inertias = subscribe(InertiaStamped, "/honey/mob/inertia", LATCHED)
    states = subscribe(msg.EkfState, "/honey/gnc/ekf")
    answers = {"bad mass": set_inertia(-1.0).message, "mass": set_inertia(12.0).success, "zones before": zones()}
    spin_until(lambda: inertias and inertias[-1].inertia.m == 12)
    rack = msg.Zone(name="rack", type=msg.Zone.KEEPOUT, min=Vector3(x=12.0, y=-5.0), max=Vector3(y=-6.0, z=9.0))
    answers |= {"set": call(SetZones, "/honey/mob/set_zones", zones=[rack]).success, "zones after": zones()}
    rack.max.x = math.nan
    answers |= {"bad zone": call(SetZones, "/honey/mob/set_zones", zones=[rack]).success, "zones at last": zones()}
    call(Empty, "/honey/gnc/ekf/init_bias")
    spin_until(lambda: any(state.estimating_bias for state in states))
    # A fix that comes in the same tick shrinks the covariance again before it is published.
    while not any(state.cov_diag[14] > 0.1 for state in states):
        states.clear()
        call(Empty, "/honey/gnc/ekf/reset")
        spin_until(lambda: len(states) > 100)
    return answers


def logged(text):
    """Wait for a line on /rosout that holds the text. Return its node and level."""
    lines = subscribe(Log, "/rosout", LATCHED)
    line = spin_until(lambda: next((line for line in lines if text in line.msg), None))
    return [line.name, line.level]


def motions(goals):
    """Send each goal. Gives its response, its text, the fastest setpoint's speed, and the last setpoint's pose."""
    answers = []
    for fields in goals:
        states = [pose(numbers) for numbers in fields.pop("states", [])]
        result, _ = run_action(Motion, "/honey/mob/motion", Motion.Goal(states=states, **fields))
        speed = max((math.hypot(*xyz(row.twist.linear)) for row in result.segment), default=0)
        ends = [
            [*xyz(row.pose.position), row.pose.orientation.z, row.pose.orientation.w] for row in result.segment[-1:]
        ]
        answers.append([result.response, result.fsm_result, speed, *ends])
    return answers
