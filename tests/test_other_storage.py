"""ROS 1 bags and SQLite bags, as the independent `rosbags` package writes them."""

import csv
import io
import shutil
import sqlite3

import numpy as np
import pytest
from graph import ROOT
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

START_NS = 1_700_000_000 * 10**9
MIXED = """
Header header
byte level
duration[2] waits
string[] names
float64[] values
uint8[] image
bool is_last
"""


def rows(graph, bag, topic, *words):
    return list(csv.DictReader(io.StringIO(graph.export(bag, f"--topic={topic}", *words))))


def write_ros1(path, numbers, compression=None):
    """Write a message with fields of every kind on /mixed for each number, at that many tenths of a second."""
    store = get_typestore(Stores.ROS1_NOETIC)
    store.register(get_types_from_msg(MIXED, "demo/msg/Mixed"))
    types = store.types
    writer = rosbag1.Writer(path)
    writer.chunk_threshold = 2000
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    with writer:
        connection = writer.add_connection("/mixed", "demo/msg/Mixed", typestore=store)
        for number in numbers:
            stamp = types["builtin_interfaces/msg/Time"](sec=number, nanosec=7)
            message = types["demo/msg/Mixed"](
                header=types["std_msgs/msg/Header"](seq=99, stamp=stamp, frame_id="é" * (number % 5)),
                level=-3,
                waits=[types["builtin_interfaces/msg/Duration"](sec=-2, nanosec=5)] * 2,
                names=["a", "bcd"],
                values=np.array([number / 4]),
                image=np.arange(3, dtype=np.uint8),
                is_last=True,
            )
            writer.write(connection, START_NS + number * 10**8, store.serialize_ros1(message, "demo/msg/Mixed"))


def write_sqlite(path, numbers, mode=None):
    """Write a PoseStamped on /pose for each number, at that many tenths of a second."""
    store = get_typestore(Stores.ROS2_JAZZY)
    name = "geometry_msgs/msg/PoseStamped"
    writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin.SQLITE3)
    if mode:
        writer.set_compression(rosbag2.CompressionMode[mode], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connection = writer.add_connection("/pose", name, typestore=store)
        for number in numbers:
            message = store.deserialize_cdr(b"\0\1\0\0" + bytes(8) + b"\1" + bytes(63), name)
            message.pose.position.y = number / 4
            writer.write(connection, START_NS + number * 10**8, store.serialize_cdr(message, name))


@pytest.mark.parametrize(("case", "bag"), [("bag_ros1", "b.bag"), ("bag_sqlite", "b")])
def test_a_small_bag_is_exported_and_described(graph, case, bag):
    path = ROOT / "tests/cases" / case / bag
    assert [float(row["data"]) for row in rows(graph, path, "/x")] == [0, 1, 2]
    assert "Messages:    3" in graph.run("lodestone", "info", path)


@pytest.mark.parametrize("compression", [None, "BZ2", "LZ4"])
def test_a_ros_1_message_keeps_every_field_but_its_sequence_number(graph, compression):
    write_ros1(graph.folder / "a.bag", reversed(range(200)), compression)
    found = rows(graph, "a.bag", "/mixed")
    assert [float(row["values.0"]) for row in found] == [number / 4 for number in range(200)]
    expected = {"header.stamp.sec": "13", "header.frame_id": "ééé", "level": "-3", "waits.1.sec": "-2"}
    assert (expected | {"names.1": "bcd", "image.2": "2", "is_last": "true"}).items() <= found[13].items()
    assert rows(graph, "a.bag", "/mixed", "--from=10", "--to=10") == [found[100]]


def test_a_split_ros_1_bag_is_one_and_a_cut_one_is_refused_with_the_cause(graph):
    (graph.folder / "flight").mkdir()
    for part, minute in enumerate(("00", "05")):
        write_ros1(graph.folder / f"flight/honey_2021-03-04-10-{minute}-00_{part}.bag", range(9 * part, 9 * part + 9))
    assert [int(row["header.stamp.sec"]) for row in rows(graph, "flight", "/mixed")] == list(range(18))
    whole = next(graph.folder.glob("flight/*")).read_bytes()
    (graph.folder / "cut.bag").write_bytes(whole[: len(whole) * 2 // 3])
    refusal = graph.run("lodestone", "info", "cut.bag", code=2)
    assert "cut.bag" in refusal and "rosbag reindex" in refusal and "panic" not in refusal


@pytest.mark.parametrize("mode", [None, "FILE", "MESSAGE"])
def test_an_sqlite_bag_is_read_in_order_of_time(graph, mode):
    write_sqlite(graph.folder / "b", [*range(1, 12000, 2), *range(0, 12000, 2)], mode)
    assert [float(row["pose.position.y"]) for row in rows(graph, "b", "/pose")] == [n / 4 for n in range(12000)]
    graph.run("lodestone", "plot", "b", "/pose.pose.position.y", "-o", "y.svg")


def test_a_split_bag_of_humble_has_no_definitions_and_is_read_with_no_ros(graph):
    (graph.folder / "old").mkdir()
    for part in range(2):
        write_sqlite(graph.folder / str(part), range(5 * part, 5 * part + 5))
        file = shutil.move(next(graph.folder.glob(f"{part}/*.db3")), graph.folder / f"old/old_{part}.db3")
        database = sqlite3.connect(file)
        database.executescript("DROP TABLE message_definitions")
        database.close()
    for prefixes in (graph.env["AMENT_PREFIX_PATH"], ""):
        printed = graph.run("env", f"AMENT_PREFIX_PATH={prefixes}", "lodestone", "export", "old", "--topic=/pose")
        assert [float(row["pose.position.y"]) for row in csv.DictReader(io.StringIO(printed))][-2:] == [2, 2.25]
