"""The dock's action, the latches' service, and the topics of contact."""

from astrobee import run_action
from common import LATCHED, call, node, result_of, spin_until, subscribe, xyz
from geometry_msgs.msg import WrenchStamped
from lodestone_msgs import msg
from lodestone_msgs.action import Dock
from lodestone_msgs.srv import SetLatch
from rclpy.action import ActionClient
from simulation_interfaces.srv import ResetSimulation
from simulator import set_state, state_of


def dock(goals):
    """Send each goal to the dock. Return the codes, the states that were fed back, and what the topics showed."""
    events = subscribe(msg.ContactEvent, "/contact_events")
    loads = subscribe(msg.ContactLoads, "/contact_loads")
    mount = subscribe(WrenchStamped, "/dock/contact/sensors/mount", 1)
    state = subscribe(msg.DockState, "/honey/beh/dock/state", LATCHED)
    spin_until(lambda: mount and state)
    outcomes = [run_action(Dock, "/honey/beh/dock", Dock.Goal(**fields)) for fields in goals]
    spin_until(lambda: state[-1].state == msg.DockState.DOCKED)
    return {
        "codes": [result.response for result, _ in outcomes],
        "states": sorted({update.state.state for _, feedback in outcomes for update in feedback}),
        "captures": [[*event.bodies, event.latch] for event in events if event.kind == event.CAPTURE],
        "held": [hold.latch for hold in loads[-1].holds],
        "frame": mount[-1].header.frame_id,
    }


def cancel():
    client = ActionClient(node, Dock, "/honey/beh/dock")
    feedback = []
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
    return [[answer.success, answer.message] for answer in answers]


def reset_while_docking(state, scope):
    """Resets once the dock's behaviour is in that state. Returns the goal's code, and where the robot then is."""
    client = ActionClient(node, Dock, "/honey/beh/dock")
    feedback = []
    spin_until(client.server_is_ready)
    goal = Dock.Goal(command=Dock.Goal.DOCK, berth=1)
    outcome = result_of(client.send_goal_async(goal, feedback.append)).get_result_async()
    wanted = getattr(msg.DockState, state)
    spin_until(lambda: outcome.done() or any(update.feedback.state.state == wanted for update in feedback))
    set_state("paused")
    assert call(ResetSimulation, "/reset_simulation", scope=scope).result.result == 1
    position = xyz(state_of("honey").pose.position)
    set_state("playing")
    return result_of(outcome).result.response, position
