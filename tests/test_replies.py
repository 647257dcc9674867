"""Every request gets its reply, even if its client is discovered late, a datagram is lost or the node exits."""

import subprocess

import pytest
from graph import CLIENTS

HONEY = "bodies: {honey: {model: astrobee}}"
OK = 1
ABANDONED = -4


@pytest.fixture(scope="module")
def lossy(tmp_path_factory):
    """The environment of a client in clients/lossy.py."""
    library = tmp_path_factory.mktemp("lossy") / "lossy_udp.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, CLIENTS / "lossy_udp.c", "-ldl"], check=True)
    return {
        "LD_PRELOAD": library,
        "FASTRTPS_DEFAULT_PROFILES_FILE": CLIENTS / "udp_only.xml",
        # The profile keeps the client on this machine. ROS's own way to do so would add shared memory.
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_LOCALHOST_ONLY": "0",
    }


@pytest.fixture
def up(graph):
    return graph.up(graph.scenario(HONEY), "--no-record")


@pytest.mark.parametrize("dds_topic", ["rq/set_simulation_stateRequest", "rr/set_simulation_stateReply"])
def test_a_service_answers_a_client_that_it_discovers_late(graph, up, lossy, dds_topic):
    assert graph.client("lossy.quit_when_discovered_late", dds_topic, **lossy) == OK
    assert up.wait() == 0


@pytest.mark.parametrize("service", ["send_goal", "get_result"])
def test_an_action_answers_a_client_that_it_discovers_late(graph, up, lossy, service):
    assert graph.client("lossy.stop_when_discovered_late", service, **lossy) == OK


def test_a_lost_reply_is_sent_again_before_dynamics_exits(graph, up, lossy):
    assert graph.client("lossy.quit_and_lose_the_reply", **lossy) == OK
    assert up.wait() == 0


def test_a_lost_result_is_sent_again_before_mobility_exits(graph, up, lossy):
    client = graph.start_client("lossy.lose_the_result_of_an_abandoned_goal", **lossy)
    client.wait_for("moving")
    assert up.press_ctrl_c() == 0
    assert client.answer() == ABANDONED
