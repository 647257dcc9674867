"""Frames, zones, the gripper's virtual joint and perching, as NASA's scripts use them."""

from astrobee import run_action
from builtin_interfaces.msg import Time
from common import LATCHED, call, node, pose, seconds, spin_until, subscribe, xyz
from geometry_msgs.msg import PoseStamped, TransformStamped, Vector3
from lodestone_msgs import msg
from lodestone_msgs.action import Arm, Motion, Perch
from lodestone_msgs.srv import GetZones, SetZones
from rclpy.duration import Duration
from rclpy.time import Time as RosTime
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

GRIPPER = "top_aft_gripper_joint"


def move(position, header="", reference="", **fields):
    states = [pose([*position, 0, 0, 0, 1], header)]
    goal = Motion.Goal(command=Motion.Goal.MOVE, states=states, reference_frame=reference, **fields)
    return run_action(Motion, "/honey/mob/motion", goal)[0]


def frame(parent, child, position):
    transform = TransformStamped(child_frame_id=child)
    transform.header.frame_id = parent
    transform.transform.translation = Vector3(x=position[0], y=position[1], z=position[2])
    return TFMessage(transforms=[transform])


def move_in_frames(moves):
    """Publish a static and a moving frame, and fly each move. Return its code and its last setpoint's position."""
    static = node.create_publisher(TFMessage, "/tf_static", LATCHED)
    static.publish(frame("dock/body", "rack", [1.2, 0.5, 0.5]))
    moving = node.create_publisher(TFMessage, "/tf", 10)
    node.create_timer(0.02, lambda: moving.publish(frame("rack", "tag", [0.0, 0.3, 0.0])))
    spin_until(lambda: static.get_subscription_count() and moving.get_subscription_count())
    results = [move(*arguments) for arguments in moves]
    return [[result.response, result.segment and xyz(result.segment[-1].pose.position)] for result in results]


def zones_and_a_move_through_them():
    def box(name, index, kind, corner):
        return msg.Zone(
            name=name, index=index, type=kind, min=Vector3(x=corner, y=1.0, z=9.0), max=Vector3(x=0.4, y=-1.0)
        )

    zones = [
        box("bags & cables", 3, msg.Zone.CLUTTER, 0.6),
        box("bags & cables", 7, msg.Zone.CLUTTER, 0.5),
        box("", 0, msg.Zone.CLUTTER, 0.7),
    ]
    stamp = Time(sec=1_700_000_000, nanosec=123_456_789)
    assert call(SetZones, "/honey/mob/set_zones", timestamp=stamp, zones=zones).success
    read = call(GetZones, "/honey/mob/get_zones")
    assert (read.zones, read.timestamp) == (zones, stamp), read
    through_clutter = move([1, 0, 5]).response
    zones[0].type = msg.Zone.KEEPOUT
    assert call(SetZones, "/honey/mob/set_zones", zones=zones).success
    return [through_clutter, move([0, 0, 5]).response]


def gripper_openings(goals_and_openings):
    """Publish each goal until `joint_states` shows its opening. Return the real joint's angle at each."""
    states = subscribe(JointState, "/honey/joint_states", 1)
    goals = node.create_publisher(JointState, "/honey/joint_goals", 10)
    spin_until(lambda: states and goals.get_subscription_count())

    def position(name):
        return states[-1].position[states[-1].name.index(name)]

    angles = []
    for goal, opening in goals_and_openings:
        goals.publish(JointState(name=[GRIPPER], position=[float(goal)]))
        spin_until(lambda opening=opening: abs(position(GRIPPER) - opening) < 0.3)
        angles.append(position("top_aft_gripper_left_proximal_joint"))
    return angles


def perch(commands):
    """Send each command. Return the codes, the states that were fed back, and the last latched state."""
    assert (Arm.Result.ENABLE_FAILED, Arm.Result.NO_GOAL) == (-11, -14)
    states = subscribe(msg.PerchState, "/honey/beh/perch/state", LATCHED)
    outcomes = [run_action(Perch, "/honey/beh/perch", Perch.Goal(command=command)) for command in commands]
    spin_until(lambda: states and states[-1].state == msg.PerchState.PERCHED)
    return {
        "codes": [result.response for result, _ in outcomes],
        "states": sorted({update.state.fsm_state for _, feedback in outcomes for update in feedback}),
    }


def late_segments(lags_s):
    """Send a segment that should have begun this long ago. Return `tolerance_time`, and each result's code."""
    modes = subscribe(msg.FlightMode, "/honey/mob/flight_mode", LATCHED)
    poses = subscribe(PoseStamped, "/honey/loc/pose", 1)
    spin_until(lambda: modes and poses and seconds(poses[-1].header.stamp) > max(lags_s))
    codes = []
    for lag_s in lags_s:
        poses.clear()
        now = spin_until(lambda: poses)[-1]
        start = RosTime.from_msg(now.header.stamp) - Duration(seconds=lag_s)
        rows = [msg.ControlState(when=(start + Duration(seconds=s)).to_msg(), pose=now.pose) for s in (0, 0.5)]
        goal = Motion.Goal(command=Motion.Goal.EXEC, segment=rows, options="{immediate: false}")
        codes.append(run_action(Motion, "/honey/mob/motion", goal)[0].response)
    return [modes[-1].tolerance_time, codes]
