"""Formation flight and power transfer on a live graph, in reports and as pictures."""

import math
import shutil
from xml.etree import ElementTree

import bags
import pytest
from graph import ROOT
from PIL import Image

SATELLITES = "{tick_s: 0.1, bodies: {a: {model: emff_sat}, b: {model: emff_sat, position_m: [1.5, 0, 0]}}}"


def separation(summary):
    return math.dist(*(body["position_m"] for body in summary["bodies"]))


@pytest.mark.parametrize(
    ("scenario", "duration_s"),
    [
        ("rings_range", 25),
        ("triangle", 40),
        ("charging", 3),
        ("mission_triangle", 300),
        ("mission_swap", 30),
        ("mission_detumble", 10),
    ],
)
def test_nodes_and_one_process_write_the_same_bag(graph, scenario, duration_s):
    flags = [scenario, f"--set=duration_s={duration_s}", "--set=expect=[]", "--set=record=null", "--no-report"]
    graph.run("lodestone", "up", *flags, "--speed=max", "--out=live")
    graph.run("lodestone", "run", *flags, "--out=alone")
    assert bags.messages(graph.folder / "live") == bags.messages(graph.folder / "alone")


def test_the_tool_flies_a_goal_says_why_it_cannot_and_the_bag_repeats_it(graph):
    up = graph.up(graph.scenario(SATELLITES), "--speed=40")
    refused = graph.run("lodestone", "formation", "a=1,0,0", "b=2.5,0,0", "--world", code=1)
    assert "cannot move the centre of mass" in refused and "(response: -1)" in refused
    assert "did you mean" in graph.run("lodestone", "formation", "a=0,0,0", "bb=1,0,0", code=2)
    flown = graph.run("lodestone", "formation", "--range", "1.2")
    assert "POS:" in flown and "Result: In formation (response: 1)" in flown
    # Only one member is given an attitude.
    graph.run("lodestone", "formation", "a=0,0,0", "b=1.2,0,0,0,0,0,1")
    assert up.press_ctrl_c() == 0 and up.members() == {}
    assert separation(graph.summary()) == pytest.approx(1.2, abs=0.001)
    assert "identical" in graph.run("lodestone", "rerun", "live")


def test_the_action_flies_refuses_and_can_be_cancelled(graph):
    up = graph.up(graph.scenario(SATELLITES), "--speed=40")
    assert graph.client("set_each", "/formation", [["frequency_hz", 0.0], ["plan_share", 7.0]])[0] is True
    both = {"members": ["a", "b"], "positions": [[0, 0], [1.2, 0.3]]}
    goals = [{}, {"range": math.nan}, both | {"orientations": [1, 0]}, both | {"frame_id": "map"}, {"range": 0.2}]
    goals += [{"range": 3.0, "cancel": True}, both, {"release": True}]
    assert [code for code, _ in graph.client("formation.act", goals)] == [-14, -14, -14, -14, -1, -38, 1, 1]
    assert up.press_ctrl_c() == 0
    assert separation(graph.summary()) == pytest.approx(math.hypot(1.2, 0.3), abs=0.02)


def test_drives_and_wheel_torques_come_from_topics_and_are_clipped(graph):
    up = graph.up(graph.scenario(SATELLITES))
    coils, torques = graph.client("formation.drive")
    assert coils == [[16, 84, True], [2, 84, False], [0, 84, False]] and torques == [0, 0.01, -0.05]
    up.wait_for("coil 0 is clipped from 30 A to 16 A")
    up.wait_for("a has 3 coil(s), but 1")
    assert "clipped" in graph.run("lodestone", "echo", "diagnostics", "--once")


def test_the_python_example_holds_the_range(graph):
    guest = graph.start(shutil.which("python3"), ROOT / "examples/range_hold.py")
    graph.run("lodestone", "up", ROOT / "examples/range_hold.yaml", "--speed=max", "--out=live")
    assert guest.wait() == 0 and separation(graph.summary()) == pytest.approx(1.2, abs=0.002)


def test_power_efficiency_and_charge_are_on_topics_and_in_the_report(graph, open_page):
    graph.run("lodestone", "run", "charging", "--out=live")
    power = bags.decoded(graph.folder / "live")["/bumble/emff/power"][-1][1]
    assert power.efficiency == pytest.approx(0.49578, abs=5e-4)
    assert power.charge == pytest.approx(power.received_energy) == pytest.approx(30 * power.received, rel=0.01)
    text = open_page("live/report.html").tab.inner_text("body")
    assert all(title in text for title in ("Power", "Efficiency of power transfer", "Battery"))


def test_a_missions_report_has_wheels_power_charge_and_eclipses(graph, open_page):
    graph.run("lodestone", "run", "mission_triangle", "--set=duration_s=5700", "--record-rate=0.1", "--out=live")
    topics = bags.decoded(graph.folder / "live")
    visible = [message.visible for _, message in topics["/c/sunlight"]]
    # A low orbit spends about a third of its time in the Earth's shadow.
    assert 0.6 < sum(visible) / len(visible) < 0.7
    assert all(490e3 < message.altitude < 525e3 for _, message in topics["/orbit"])
    text = open_page("live/report.html").tab.inner_text("body")
    assert all(text.count(title) >= 3 for title in ("Wheel", "Power", "Battery", "Eclipses", "Solar power"))


def test_a_map_is_drawn_lighter_where_the_force_is_greater(graph):
    graph.run("lodestone", "field", "force", "-o", "map.png", "-o", "map.svg", "-o", "map.csv")
    assert len((graph.folder / "map.csv").read_text().splitlines()) == 1 + 101 * 46
    words = {(element.text or "").strip() for element in ElementTree.parse(graph.folder / "map.svg").iter()}
    assert {"distance (m)", "force (N)", "10⁻²"} <= words
    picture = Image.open(graph.folder / "map.png").convert("L")
    greys = [picture.getpixel((picture.width * share, picture.height * 0.8)) for share in (0.2, 0.4, 0.6, 0.8)]
    assert greys == sorted(set(greys), reverse=True)
