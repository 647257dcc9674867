"""Clients that lose some of their datagrams. They need lossy_udp.c to be preloaded, and the profile udp_only.xml."""

import ctypes
import os

from common import node, result_of, spin_until
from lodestone_msgs.action import Motion
from rclpy.action import ActionClient
from simulation_interfaces.msg import SimulationState
from simulation_interfaces.srv import SetSimulationState
from simulator import STATES

# Each reply has the RTPS parameter 0x800f, of 24 bytes, which names its request.
REPLY_MARK = b"\x0f\x80\x18"
MOTION = "/honey/mob/motion"

library = ctypes.CDLL(os.environ["LD_PRELOAD"])
lose_sent = ctypes.c_char_p.in_dll(library, "lose_sent")
lose_received = ctypes.c_char_p.in_dll(library, "lose_received")
first_loss_s = ctypes.c_double.in_dll(library, "first_loss_s")


def delay_discovery(dds_topic):
    """Lose the announcement of the next reader or writer of a DDS topic."""
    lose_sent.value = dds_topic.encode()


def result_despite_loss(future):
    result = result_of(future)
    assert first_loss_s.value, "no datagram was lost"
    return result


def state_client():
    client = node.create_client(SetSimulationState, "/set_simulation_state")
    spin_until(client.service_is_ready)
    return client


def request_state(client, name):
    return client.call_async(SetSimulationState.Request(state=SimulationState(state=STATES[name])))


def send_motion(**fields):
    """Send a goal from a new client, and return its handle."""
    client = ActionClient(node, Motion, MOTION)
    spin_until(client.server_is_ready)
    return result_of(client.send_goal_async(Motion.Goal(**fields)))


def quit_when_discovered_late(dds_topic):
    result_of(request_state(state_client(), "paused"))
    delay_discovery(dds_topic)
    return result_despite_loss(request_state(state_client(), "quitting")).result.result


def stop_when_discovered_late(service):
    """Stop the robot. `service` is the one of the action's services whose client is discovered late."""
    send_motion(command=Motion.Goal.STOP)
    delay_discovery(f"rr{MOTION}/_action/{service}Reply")
    return result_despite_loss(send_motion(command=Motion.Goal.STOP).get_result_async()).result.response


def quit_and_lose_the_reply():
    client = state_client()
    result_of(request_state(client, "paused"))
    lose_received.value = REPLY_MARK
    return result_despite_loss(request_state(client, "quitting")).result.result


def lose_the_result_of_an_abandoned_goal():
    """Start a long move, say so, and wait for the simulation to be stopped."""
    handle = send_motion(command=Motion.Goal.MOVE, position=[-50.0])
    lose_received.value = REPLY_MARK
    outcome = handle.get_result_async()
    print("moving", flush=True)
    return result_despite_loss(outcome).result.response
