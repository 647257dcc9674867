"""The dock's action, the latches' service, and the topics of contact."""

from astrobee import finish
from common import LATCHED, call, heard, node, result_of, spin_until, xyz
from geometry_msgs.msg import WrenchStamped
from lodestone_msgs import msg
from lodestone_msgs.action import Dock
from lodestone_msgs.srv import SetLatch
from rclpy.action import ActionClient
from simulation_interfaces.srv import ResetSimulation
from simulator import set_state, state_of


def dock(goals):
    """Each goal's code and the states that it fed back; and then what the topics told."""
    events, loads = heard(msg.ContactEvent, "/contact_events"), heard(msg.ContactLoads, "/contact_loads")
    mount, state = (
        heard(WrenchStamped, "/dock/contact/sensors/mount", 1),
        heard(msg.DockState, "/honey/beh/dock/state", LATCHED),
    )
    spin_until(lambda: mount and state)
    done = [finish(Dock, "/honey/beh/dock", Dock.Goal(**fields)) for fields in goals]
    spin_until(lambda: state[-1].state == msg.DockState.DOCKED)
    return {
        "codes": [result.response for result, _ in done],
        "states": sorted({own.state.state for _, feedback in done for own in feedback}),
        "captures": [[*own.bodies, own.latch] for own in events if own.kind == own.CAPTURE],
        "held": [own.latch for own in loads[-1].holds],
        "frame": mount[-1].header.frame_id,
    }


def cancel():
    client, feedback = ActionClient(node, Dock, "/honey/beh/dock"), []
    spin_until(client.server_is_ready)
    handle = result_of(client.send_goal_async(Dock.Goal(command=Dock.Goal.DOCK, berth=1), feedback.append))
    outcome = handle.get_result_async()
    spin_until(lambda: feedback)
    handle.cancel_goal_async()
    return result_of(outcome).result.response


def set_latches(requests):
    answers = [
        call(SetLatch, "/contact/set_latch", body=body, latch=latch, order=order) for body, latch, order in requests
    ]
    return [[own.success, own.message] for own in answers]


def reset_while_docking(state, scope):
    """Resets once the dock's behaviour is in that state. Returns the goal's code, and where the robot then is."""
    client, feedback = ActionClient(node, Dock, "/honey/beh/dock"), []
    spin_until(client.server_is_ready)
    goal = Dock.Goal(command=Dock.Goal.DOCK, berth=1)
    outcome = result_of(client.send_goal_async(goal, feedback.append)).get_result_async()
    wanted = getattr(msg.DockState, state)
    spin_until(lambda: outcome.done() or any(own.feedback.state.state == wanted for own in feedback))
    set_state("paused")
    assert call(ResetSimulation, "/reset_simulation", scope=scope).result.result == 1
    position = xyz(state_of("honey").pose.position)
    set_state("playing")
    return result_of(outcome).result.response, position
