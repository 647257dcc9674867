"""Flies a controller on a ROS graph, as a guest in lockstep: `python3 -m lodestone.ros FILE.py:CLASS`."""

import argparse
import contextlib
import os
import sys
from collections.abc import Callable
from pathlib import Path

from ._core import Tick
from .controller import Controller, Seat, describe, load

PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")


def _use_lodestones_dds_profile() -> None:
    """With it, this process and the simulation find each other again after either was frozen. The user's own stays."""
    if any(variable in os.environ for variable in PROFILE_VARIABLES):
        return
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    for profile in (Path(prefix, "lib/lodestone/fastdds.xml") for prefix in prefixes):
        if profile.is_file():
            os.environ[PROFILE_VARIABLES[0]] = str(profile)
            return


def join(make: Callable[[], Controller], name: str = "controller") -> None:
    """Answer each tick exactly once, until Ctrl-C or the end of the simulation. `make` is the controller's class.

    If the scenario's `guests` has `name`, the simulation waits for it, and has the states of `Simulation.run`.
    """
    try:
        import rclpy
        from lodestone_msgs.msg import GuestAnswer, GuestTick
        from rclpy.executors import ExternalShutdownException
    except ImportError as error:
        raise ImportError(f"{error}: this needs ROS and Lodestone's messages; source install/setup.sh") from None

    _use_lodestones_dds_profile()
    context, seat = rclpy.Context(), Seat(make, name)
    rclpy.init(args=[], context=context)
    node = rclpy.create_node("lodestone_guest", context=context)
    executor = rclpy.executors.SingleThreadedExecutor(context=context)
    executor.add_node(node)
    answers = node.create_publisher(GuestAnswer, "/lodestone/guest/answer", 1)
    serial, answer = None, b""

    def on_tick(payload: bytes) -> None:
        nonlocal serial, answer
        tick = Tick.decode(payload)
        # A tick comes again if its answer was lost or is slow.
        if tick.serial != serial:
            serial, answer = tick.serial, seat.answer(tick)
        answers.publish(answer)

    ticks = node.create_subscription(GuestTick, "/lodestone/guest/tick", on_tick, 1, raw=True)
    try:
        with contextlib.suppress(ExternalShutdownException):
            while serial is None or node.count_publishers(ticks.topic_name):
                executor.spin_once(timeout_sec=0.2)
    finally:
        executor.shutdown()
        node.destroy_node()
        context.try_shutdown()


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m lodestone.ros", description=__doc__)
    parser.add_argument("controller", metavar="FILE.py:CLASS")
    parser.add_argument("--name", default="controller", help="as in the scenario's `guests` (default: controller)")
    given = parser.parse_args()
    try:
        make = load(given.controller)
    except Exception as error:
        print(f"error: {given.controller}: {describe(error)}", file=sys.stderr)
        return 2
    with contextlib.suppress(KeyboardInterrupt):
        join(make, given.name)
    return 0


if __name__ == "__main__":
    sys.exit(main())
