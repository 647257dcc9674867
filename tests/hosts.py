"""Two hosts on one machine: network namespaces of a test's own, joined by a cable and by nothing else."""

import os
import shutil
import subprocess

import pytest
from graph import wait_until

# From a block that is kept for examples, and routed nowhere.
ADDRESSES = ["192.0.2.1", "192.0.2.2"]


def two_hosts(graph):
    """Make two hosts, and return for each the prefix that runs a command there. Each has its own /dev/shm."""
    unshare = ["unshare", "--net", "--mount"]
    if not shutil.which("ip") or subprocess.run([*unshare, "true"], capture_output=True).returncode != 0:
        assert "CI" not in os.environ or os.geteuid() != 0, "root must be able to make namespaces"
        pytest.skip("NOT RUN: network namespaces need root, and iproute2")
    holders = [
        graph.start(*unshare, "sh", "-c", "mount -t tmpfs none /dev/shm && echo made && exec sleep 1000")
        for _ in ADDRESSES
    ]
    wait_until(
        lambda: all("made" in holder.output() for holder in holders), lambda: [holder.output() for holder in holders]
    )
    hosts = [
        ["nsenter", f"--target={holder.popen.pid}", "--net", "--mount", f"--wd={graph.folder}"] for holder in holders
    ]
    graph.run(
        *hosts[0], "ip", "link", "add", "cable", "type", "veth", "peer", "name", "cable", "netns", holders[1].popen.pid
    )
    for host, address in zip(hosts, ADDRESSES, strict=True):
        steps = [
            "link set lo up",
            f"address add {address}/24 dev cable",
            "link set cable up",
            "route add default dev cable",
        ]
        graph.run(*host, "sh", "-ec", ";".join(f"ip {step}" for step in steps))
    return hosts
