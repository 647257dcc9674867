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

FAULT_PROBABILITY = 0.05
QOS = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)


def spoil(routes, until_file):
    """Passes each topic on to another until that file exists. Returns how often it did what, by topic."""
    rng = random.Random(1)
    delayed_packets = []
    counts = Counter()

    def carrier(source, publisher):
        def carry(packet):
            fate = rng.choices(
                ["dropped", "delayed", "repeated", "passed"], [FAULT_PROBABILITY] * 3 + [1 - 3 * FAULT_PROBABILITY]
            )[0]
            counts[f"{source} {fate}"] += 1
            if fate in ("repeated", "passed"):
                publisher.publish(packet)
            if fate in ("repeated", "delayed"):
                due = time.monotonic() + rng.choice([0, 0.005, 0.03, 0.2])
                heapq.heappush(delayed_packets, (due, counts.total(), publisher, packet))

        return carry

    for source, target in routes:
        node.create_subscription(
            Packet, source, carrier(source, node.create_publisher(Packet, target, QOS)), QOS, raw=True
        )
    while not Path(until_file).exists():
        rclpy.spin_once(node, timeout_sec=0.002)
        while delayed_packets and delayed_packets[0][0] <= time.monotonic():
            *_, publisher, packet = heapq.heappop(delayed_packets)
            publisher.publish(packet)
    return counts
