"""Takes part in every tick of a simulation. The examples beside this file use it."""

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
    last: GuestAnswer | None = None

    def on_tick(tick: GuestTick) -> None:
        nonlocal last
        # A tick comes again if its answer was lost or is slow.
        if last is None or last.serial != tick.serial:
            last = answer_to(tick)
            last.guest, last.serial = name, tick.serial
        answers.publish(last)

    ticks = node.create_subscription(GuestTick, "/lodestone/guest/tick", on_tick, 1)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        while last is None or node.count_publishers(ticks.topic_name):
            rclpy.spin_once(node, timeout_sec=0.2)
    shut_down(node)
