"""What a recorded run holds, read by the rosbags package."""

import json
import math
from xml.etree import ElementTree

import bags
import pytest
import yaml
from graph import ROOT
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

EACH_TICK = ["/clock", "/tf", "/gazebo/model_states", "/contacts"] + [
    f"/{robot}/{topic}"
    for robot in ("honey", "bumble")
    for topic in (
        *("loc/truth/pose", "loc/truth/twist", "loc/pose", "loc/twist", "odom", "hw/fans", "mob/progress"),
        *("emff/wrench", "emff/coil_current", "contact/wrench"),
        *("gnc/ekf", "gnc/ctl/traj", "gnc/ctl/command", "hw/pmc/command", "hw/imu", "emff/coils"),
    )
]
LATCHED = [
    *("/tf_static", "/lodestone/world", "/markers/bodies", "/markers/coils", "/markers/zones"),
    *(
        f"/{robot}/{topic}"
        for robot in ("honey", "bumble")
        for topic in (
            "robot_description",
            "mob/result",
            "mob/state",
            "mob/flight_mode",
            "mob/inertia",
            "beh/dock/state",
        )
    ),
]
NOW_AND_THEN = [
    "/diagnostics",
    "/lodestone/commands",
    "/totals",
    "/contact_points",
    "/contact_events",
    "/contact_loads",
    "/markers/forces",
    "/markers/contacts",
]


def xyz(vector):
    return [vector.x, vector.y, vector.z]


@pytest.mark.parametrize("command", [["run"], ["up", "--speed=max"]], ids=["run", "up"])
def test_rosbags_decodes_every_topic_and_no_tick_is_missing(graph, command):
    graph.run("lodestone", *command, "rendezvous", "--out=live")
    topics = bags.decoded(graph.folder / "live")
    assert set(topics) == {*EACH_TICK, *NOW_AND_THEN, *LATCHED}
    with AnyReader([graph.folder / "live/bag"]) as reader:
        durable = {
            connection.topic
            for connection in reader.connections
            if connection.ext.offered_qos_profiles[0].durability.name == "TRANSIENT_LOCAL"
        }
    assert durable == set(LATCHED)
    for topic in EACH_TICK:
        assert [time_ns for time_ns, _ in topics[topic]] == list(range(0, 40_000_000_001, 16_000_000)), topic
    # An event has the moment at which it happened, within the tick that led to its message.
    for time_ns, event in topics.pop("/contact_events"):
        assert 0 <= time_ns - (event.header.stamp.sec * 10**9 + event.header.stamp.nanosec) <= 16_000_000
    for time_ns, message in (entry for entries in topics.values() for entry in entries):
        if hasattr(message, "header"):
            assert message.header.stamp.sec * 10**9 + message.header.stamp.nanosec == time_ns
    assert [body["name"] for body in json.loads(topics["/lodestone/world"][0][1].json)["bodies"]] == ["honey", "bumble"]


def test_the_embedded_standard_types_are_jazzys(graph):
    graph.run("lodestone", "run", "rendezvous", "--out=live", "--set=duration_s=0", "--set=expect=[]")
    jazzy = get_typestore(Stores.ROS2_JAZZY)
    with AnyReader([graph.folder / "live/bag"]) as reader:
        shared = [name for name in reader.typestore.fielddefs if name in jazzy.fielddefs]
        assert len(shared) >= 24
        for name in shared:
            assert reader.typestore.hash_rihs01(name) == jazzy.hash_rihs01(name), name


def test_each_twist_is_in_the_axes_that_its_topic_promises(graph):
    turned = "orientation: [0, 0, 1, 1], velocity_m_s: [1, 0, 0], body_rate_rad_s: [0.5, 0, 0]"
    scenario = graph.scenario(f"{{duration_s: 0, bodies: {{honey: {{model: astrobee, {turned}}}}}}}")
    graph.run("lodestone", "run", scenario, "--out=live")
    first = {topic: entries[0][1] for topic, entries in bags.decoded(graph.folder / "live").items()}
    for twist, linear, angular in [
        (first["/gazebo/model_states"].twist[0], [1, 0, 0], [0, 0.5, 0]),
        (first["/honey/loc/truth/twist"].twist, [1, 0, 0], [0.5, 0, 0]),
        (first["/honey/odom"].twist.twist, [0, -1, 0], [0.5, 0, 0]),
    ]:
        assert math.dist(xyz(twist.linear) + xyz(twist.angular), linear + angular) < 1e-12
    (transform,) = first["/tf"].transforms
    assert (transform.header.frame_id, transform.child_frame_id) == ("world", "honey/body")


@pytest.mark.parametrize("scenario", ["rendezvous", "arm_deploy", "car_step_steer", "cantilever_bend", "torque_ball"])
def test_whatever_a_viewer_draws_has_a_path_to_the_fixed_frame_from_the_first_tick(graph, scenario):
    graph.run("lodestone", "run", scenario, "--out=live", "--set=duration_s=0", "--set=expect=[]")
    first = {topic: entries[0][1] for topic, entries in bags.decoded(graph.folder / "live").items()}
    transforms = first["/tf"].transforms + first["/tf_static"].transforms
    parents = {transform.child_frame_id: transform.header.frame_id for transform in transforms}
    assert len(parents) == len(transforms) and set(parents.values()) - set(parents) == {"world"}

    rviz = yaml.safe_load((ROOT / "install/share/lodestone/rviz/lodestone.rviz").read_text())["Visualization Manager"]
    assert rviz["Global Options"]["Fixed Frame"] in parents
    shown = {display["Topic"]["Value"] for display in rviz["Displays"] if "Topic" in display}
    assert shown == {topic for topic in LATCHED + NOW_AND_THEN if topic.startswith("/markers")}
    markers = [marker for topic in shown & set(first) for marker in first[topic].markers if marker.action == 0]
    assert markers and all(marker.header.frame_id in {"world", *parents} and marker.color.a > 0 for marker in markers)
    for body in first["/gazebo/model_states"].name:
        urdf = ElementTree.fromstring(first[f"/{body}/robot_description"].data)
        links = {link.get("name") for link in urdf.findall("link")}
        assert links <= set(parents) and urdf.findall("link/visual/geometry/*")
        assert links - {child.get("link") for child in urdf.findall("joint/child")} == {f"{body}/body"}


@pytest.mark.parametrize(
    "command",
    [
        ["lodestone", "run", "--bag-for=humble"],
        ["lodestone", "up", "--bag-for=humble"],
        ["env", "ROS_DISTRO=humble", "lodestone", "run"],
    ],
    ids=["run", "up", "sourced"],
)
def test_a_bag_for_humble_has_humbles_metadata_and_the_same_messages(graph, command):
    flags = ["rendezvous", "--set=duration_s=0.5", "--set=expect=[]", "--no-report"]
    graph.run(*command, *flags, "--out=humble")
    graph.run("lodestone", "run", *flags, "--out=jazzy", "--bag-for=jazzy")
    assert bags.messages(graph.folder / "humble") == bags.messages(graph.folder / "jazzy")
    [information] = yaml.safe_load((graph.folder / "humble/bag/metadata.yaml").read_text()).values()
    assert information["version"] == 5
    for topic in (entry["topic_metadata"] for entry in information["topics_with_message_count"]):
        # Humble reads it as text, and each policy in that as a number.
        [qos] = yaml.safe_load(topic["offered_qos_profiles"])
        assert [qos[policy] for policy in ("history", "reliability", "durability")] == [
            1,
            1,
            1 if topic["name"] in LATCHED else 2,
        ]
    humble = get_typestore(Stores.ROS2_HUMBLE)
    with AnyReader([graph.folder / "humble/bag"]) as reader:
        shared = [name for name in reader.typestore.fielddefs if name in humble.fielddefs]
        assert len(shared) >= 24
        assert [name for name in shared if reader.typestore.hash_rihs01(name) != humble.hash_rihs01(name)] == []
    assert "identical" in graph.run("lodestone", "rerun", "humble")


def test_an_hour_of_states_at_10_hz_is_small_and_can_be_simulated_again(graph):
    flags = ["--set=duration_s=3600", "--record-rate=10", "--record-topics=/gazebo/model_states,honey/odon"]
    assert "the run has no topic /honey/odon" in graph.run("lodestone", "run", "rendezvous", *flags, "--out=hour")
    size = (graph.folder / "hour/bag/bag_0.mcap").stat().st_size
    print(f"an hour takes {size / 1e6:.1f} MB")
    assert size < 30e6
    assert "identical: every state of all 36001 ticks" in graph.run("lodestone", "rerun", "hour")


def test_a_scenario_chooses_its_bags_topics_rate_and_compression(graph):
    flags = ["rendezvous", "--set=duration_s=8", "--set=expect=[]"]
    graph.run("lodestone", "run", *flags, "--out=packed")
    graph.run("lodestone", "run", *flags, "--out=plain", "--set=record.compress=false")
    graph.run("lodestone", "run", *flags, "--out=few", "--set=record={rate_hz: 2, topics: [honey/hw/*]}")
    packed, plain = ((graph.folder / run / "bag/bag_0.mcap").stat().st_size for run in ("packed", "plain"))
    assert packed < plain / 2 and graph.export("packed") == graph.export("plain")
    few = bags.decoded(graph.folder / "few")
    assert len(few["/honey/hw/imu"]) == 17
    assert all(name.startswith(("/honey/hw/", "/lodestone/", "/clock", "/gazebo/model_states")) for name in few)
    assert "a topic has letters" in graph.run("lodestone", "run", *flags, "--set=record.topics=[a b]", code=2)


def test_a_lower_rate_keeps_every_event_and_the_last_tick_and_can_be_simulated_again(graph):
    flags = ["rendezvous", "--set=duration_s=39.5", "--set=expect=[]"]
    graph.run("lodestone", "run", *flags, "--out=all")
    graph.run("lodestone", "run", *flags, "--out=few", "--record-rate=1")
    full_rate, low_rate = (bags.messages(graph.folder / run) for run in ("all", "few"))
    events = {*LATCHED, "/lodestone/commands", "/contact_events"}
    times = {math.ceil(second / 0.016 - 1e-9) * 16_000_000 for second in [*range(40), 39.5]}
    # These have a period of their own, which the last tick does not begin.
    slow = {"/totals", "/markers/forces"}
    assert sorted(message for message in low_rate if message[0] not in slow) == sorted(
        message for message in full_rate if message[0] not in slow and (message[0] in events or message[1] in times)
    )
    assert {message[1] for message in low_rate if message[0] == "/totals"} == times
    assert graph.summary("few") == graph.summary("all")
    assert "identical: every state of all 41 ticks" in graph.run("lodestone", "rerun", "few")
    assert "a rate is a number" in graph.run("lodestone", "run", *flags, "--record-rate=0", code=2)
