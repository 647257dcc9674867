"""A bad network between `dynamics` and the rest: it drops, delays and repeats ticks and answers."""

import heapq
import random
import time
from collections import Counter
from pathlib import Path

import rclpy
from common import node
from lodestone_msgs.msg import Packet
from rclpy.qos import QoSProfile, ReliabilityPolicy

SHARE = 0.05
QOS = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)


def spoil(routes, until_file):
    """Passes each topic on to another until that file exists. Returns how often it did what, by topic."""
    draws, late, counts = random.Random(1), [], Counter()

    def carrier(source, publisher):
        def carry(packet):
            fate = draws.choices(["dropped", "delayed", "repeated", "passed"], [SHARE] * 3 + [1 - 3 * SHARE])[0]
            counts[f"{source} {fate}"] += 1
            if fate in ("repeated", "passed"):
                publisher.publish(packet)
            if fate in ("repeated", "delayed"):
                due = time.monotonic() + draws.choice([0, 0.005, 0.03, 0.2])
                heapq.heappush(late, (due, counts.total(), publisher, packet))

        return carry

    for source, target in routes:
        node.create_subscription(
            Packet, source, carrier(source, node.create_publisher(Packet, target, QOS)), QOS, raw=True
        )
    while not Path(until_file).exists():
        rclpy.spin_once(node, timeout_sec=0.002)
        while late and late[0][0] <= time.monotonic():
            *_, publisher, packet = heapq.heappop(late)
            publisher.publish(packet)
    return counts
