"""Joins a simulation as a guest: a program that answers every tick, while the simulation waits for it.

custom_force.py, pd_controller.py and range_hold.py use this. Copy it beside your own controller.
"""

import contextlib
from collections.abc import Callable

import rclpy
from lodestone.ros import shut_down, use_lodestones_dds_profile
from lodestone_msgs.msg import GuestAnswer, GuestTick
from rclpy.executors import ExternalShutdownException


def join(name: str, answer_to: Callable[[GuestTick], GuestAnswer]) -> None:
    """Call `answer_to` exactly once for each tick, until Ctrl-C or the end of the simulation."""
    use_lodestones_dds_profile()
    rclpy.init()
    node = rclpy.create_node(name)
    answers = node.create_publisher(GuestAnswer, "/lodestone/guest/answer", 1)
    last_answer: GuestAnswer | None = None

    def on_tick(tick: GuestTick) -> None:
        nonlocal last_answer
        # A tick comes again if its answer was lost or is slow. It then gets the same answer.
        if last_answer is None or last_answer.serial != tick.serial:
            last_answer = answer_to(tick)
            last_answer.guest = name
            last_answer.serial = tick.serial
        answers.publish(last_answer)

    ticks = node.create_subscription(GuestTick, "/lodestone/guest/tick", on_tick, 1)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        # Wait for the first tick, and then run for as long as the simulator publishes ticks.
        while last_answer is None or node.count_publishers(ticks.topic_name):
            rclpy.spin_once(node, timeout_sec=0.2)
    shut_down(node)
