"""info, echo, export, plot and play: on bags that others wrote, and on ours when they were cut short."""

import csv
import io
import math
import os
import re
import signal
import time
from xml.etree import ElementTree

import bags
import mcap.writer
import numpy
import pyarrow.parquet
import pytest
import yaml
from browser import address
from graph import HOSTILE, TWO_ROBOTS, wait_until
from PIL import Image
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

START_NS = 1_700_000_000_123_456_789
SURVEY = """uint8 KIND=7
std_msgs/Header header
lab_msgs/Probe[] probes
float32[3] gains
int16[] counts
string[] notes
uint64 serial
bool ok"""


def write_survey(folder, compression=None):
    """Ten messages at 10 Hz of a type that we have never seen, whose lists change in length; and a standard one."""
    store = get_typestore(Stores.ROS2_JAZZY)
    store.register(get_types_from_msg("int8 id\ngeometry_msgs/Point[2] ends", "lab_msgs/msg/Probe"))
    store.register(get_types_from_msg(SURVEY, "lab_msgs/msg/Survey"))
    survey, probe, point, header, stamp, text = (
        store.types[name.replace("/", "/msg/")]
        for name in (
            "lab_msgs/Survey",
            "lab_msgs/Probe",
            "geometry_msgs/Point",
            "std_msgs/Header",
            "builtin_interfaces/Time",
            "std_msgs/String",
        )
    )
    writer = Writer(folder, version=9, storage_plugin=StoragePlugin.MCAP)
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        surveys = writer.add_connection("/lab/survey", survey.__msgtype__, typestore=store)
        words = writer.add_connection("/chatter", text.__msgtype__, typestore=store)
        for step in range(10):
            probes = [probe(-index, [point(step, index, 0.1), point(1e-9, 2.0, 3.0)]) for index in range(step % 3)]
            gains = numpy.array([0.5, step, -2], numpy.float32)
            counts = numpy.arange(step % 2 * 3, dtype=numpy.int16)
            message = survey(
                header(stamp(step, 5), "läb"), probes, gains, counts, ["=1+1", 'a,"b"\nc'], 2**64 - 1 - step, step > 4
            )
            writer.write(surveys, START_NS + step * 10**8, store.serialize_cdr(message, survey.__msgtype__))
            writer.write(words, START_NS + step * 10**8, store.serialize_cdr(text(f"step {step}"), text.__msgtype__))


def rows(table):
    return list(csv.DictReader(io.StringIO(table, newline="")))


@pytest.mark.parametrize("compression", [None, CompressionMode.FILE, CompressionMode.MESSAGE, CompressionMode.STORAGE])
def test_we_read_a_bag_that_rosbags_wrote(graph, compression):
    write_survey(graph.folder / "lab", compression)
    assert re.search(r"/lab/survey +lab_msgs/msg/Survey +10 +10.0 Hz", graph.run("lodestone", "info", "lab"))
    table = rows(graph.export("lab", "--topic=lab/survey"))
    assert [row["probes.1.ends.0.x"] for row in table] == ["", "", "2.0", "", "", "5.0", "", "", "8.0", ""]
    wanted = {
        "t": "1700000000.623456789",
        "header.frame_id": "läb",
        "probes.1.id": "-1",
        "gains.1": "5.0",
        "counts.2": "2",
    }
    wanted |= {"notes.0": "'=1+1", "notes.1": 'a,"b"\nc', "serial": str(2**64 - 6), "ok": "true"}
    assert {column: table[5][column] for column in wanted} == wanted

    messages = list(
        yaml.safe_load_all(graph.run("lodestone", "echo", "/lab/survey", "--bag=lab", "--from=0.1", "--to=0.2"))
    )
    assert len(messages) == 3 and messages[0] == {
        "header": {"stamp": {"sec": 1, "nanosec": 5}, "frame_id": "läb"},
        "probes": [{"id": 0, "ends": [{"x": 1, "y": 0, "z": 0.1}, {"x": 1e-9, "y": 2, "z": 3}]}],
        "gains": [0.5, 1, -2],
        "counts": [0, 1, 2],
        "notes": ["=1+1", 'a,"b"\nc'],
        "serial": 2**64 - 2,
        "ok": False,
    }


def test_parquet_has_the_types_and_values_of_the_messages(graph):
    write_survey(graph.folder / "lab")
    graph.run("lodestone", "export", "lab", "--topic=/lab/survey", "--from=0.2", "--rate=5", "-o", "lab.parquet")
    table = pyarrow.parquet.read_table(graph.folder / "lab.parquet").to_pydict()
    assert table["serial"] == [2**64 - 1 - step for step in (2, 4, 6, 8)] and table["ok"] == [False, False, True, True]
    assert table["probes.1.ends.0.x"] == [2, None, None, 8] and table["notes.0"] == ["=1+1"] * 4

    graph.run("lodestone", "run", "rendezvous", "--out=live")
    graph.run("lodestone", "export", "live", "-o", "states.parquet")
    table = pyarrow.parquet.read_table(graph.folder / "states.parquet").to_pydict()
    states = bags.decoded(graph.folder / "live")["/gazebo/model_states"]
    assert table["x"] == [pose.position.x for _, message in states for pose in message.pose]
    assert table["body"] == ["honey", "bumble"] * len(states) and table["t"][-1] == 40


def test_a_plot_has_units_and_a_legend_and_its_curve_is_the_bags(graph):
    graph.run("lodestone", "run", "one_newton", "--out=live")
    graph.run(
        "lodestone", "plot", "live", "honey.x", "/honey/odom.twist.twist.linear.x", "--title", HOSTILE, "-o", "x.svg"
    )
    svg = ElementTree.parse(graph.folder / "x.svg").getroot()
    texts = {(label.text or "").strip() for label in svg.findall(".//{*}text")}
    assert {HOSTILE, "time (s)", "position (m)", "velocity (m/s)", "honey.x"} <= texts
    lines = [
        [tuple(map(float, point.split(","))) for point in polyline.get("points").split()]
        for polyline in svg.findall(".//{*}polyline")
    ]
    for points, power in zip([points for points in lines if len(points) > 100], (2, 1), strict=True):
        left, bottom = points[0]
        right, top = points[-1]
        assert (
            max(abs((bottom - y) / (bottom - top) - ((x - left) / (right - left)) ** power) for x, y in points) < 2e-3
        )
    graph.run("lodestone", "plot", "live", "x", "--size=400x300", "-o", "x.png")
    picture = Image.open(graph.folder / "x.png").convert("RGB")
    assert picture.size == (1200, 900) and {(0, 114, 178), (0, 0, 0)} <= {
        colour for _, colour in picture.getcolors(10**6)
    }


def test_play_publishes_every_message_and_what_was_latched(graph):
    graph.run("lodestone", "run", "rendezvous", "--out=live")
    echo = graph.start("lodestone", "echo", "/honey/loc/pose")
    player = graph.start("lodestone", "play", "live", "--from=4", "--to=8", "--speed=2", "--delay=4")
    assert 'name="honey/body"' in graph.run("lodestone", "echo", "/honey/robot_description", "--once").replace("\\", "")
    assert player.wait() == 0 and echo.press_ctrl_c() == 0
    assert echo.output() == graph.run("lodestone", "echo", "/honey/loc/pose", "--bag=live", "--from=4", "--to=8")


def test_play_leaves_out_a_type_that_it_cannot_publish(graph):
    write_survey(graph.folder / "lab")
    player = graph.start("lodestone", "play", "lab", "--loop", "--delay=0")
    assert graph.run("lodestone", "echo", "chatter", "--once").startswith("data: step")
    assert player.press_ctrl_c() == 0 and '"/lab/survey" is left out' in player.output()


def test_a_killed_recorder_loses_under_a_second_and_every_tool_reads_the_rest(graph, open_page):
    up = graph.up(graph.scenario(TWO_ROBOTS))
    clock = graph.start("lodestone", "echo", "clock")
    clock.wait_for("sec: 3\n")
    time.sleep(0.37)
    os.kill(up.member("recorder")[0], signal.SIGKILL)
    # At a speed of 1, simulated time is wall time. And with dynamics gone too, nothing can mend the bag.
    os.kill(up.member("dynamics")[0], signal.SIGKILL)
    up.wait()
    clock.press_ctrl_c()
    reached = list(yaml.safe_load_all(clock.output()))[-2]["clock"]
    saved_s = float(rows(graph.export("live"))[-1]["t"])
    assert 0 <= reached["sec"] + reached["nanosec"] / 1e9 - saved_s + 0.016 < 1

    for words in [
        ["info"],
        ["echo", "clock", "--bag"],
        ["echo", "clock", "--once", "--bag"],
        ["export"],
        ["export", "--topic=/tf", "-o", "tf.parquet"],
        ["report"],
        ["play", "--speed=max", "--delay=0"],
        ["rerun"],
    ]:
        assert "cut short" in graph.run("lodestone", *words, "live"), words
    assert "cut short" in graph.run("lodestone", "plot", "live", "x", "-o", "x.svg")
    assert open_page("live/report.html").tab.locator(".status").inner_text() == "cut short"
    view = open_page(address(graph.start("lodestone", "view", "live", "--port=0")))
    wait_until(view.drawn, "the first frame")
    assert "cut short" in view.tab.locator("#notice").inner_text()
    assert math.isclose(float(view.tab.locator("#scrub").get_attribute("max")), saved_s)


def test_times_count_from_the_earliest_message_of_a_bag_that_is_out_of_order(graph):
    with (graph.folder / "late.mcap").open("wb") as file:
        writer = mcap.writer.Writer(file)
        writer.start()
        channel = writer.register_channel("/a", "json", 0)
        for tenths in (20, 0, 12, 5, 18, 3):
            writer.add_message(channel, (50 + tenths) * 10**8, b'{"n": %d}' % tenths, 0)
        writer.finish()
    assert [row["n"] for row in rows(graph.export("late.mcap", "--topic=a", "--to=1.9", "--rate=1"))] == ["0", "12"]
