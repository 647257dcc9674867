"""Bags as other programs write them: out of order, split into parts, and with the events of services and actions."""

import csv
import io
import itertools
import json
import random
import shutil

import mcap.reader
import mcap.writer
import pytest
import yaml
import zstandard
from graph import ROOT
from mcap.writer import CompressionType, IndexType
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

CASES = ROOT / "tests/cases"
LAYOUTS = {
    "indexed": {},
    "no index": {"index_types": IndexType.NONE},
    "no chunks": {"use_chunking": False},
    "no schemas in the summary": {"repeat_schemas": False, "compression": CompressionType.LZ4},
}


def column(graph, bag, name, *words):
    return [row[name] for row in csv.DictReader(io.StringIO(graph.export(bag, *words)))]


def write_numbers(path, messages, **layout):
    """A file with a std_msgs/Int32 on /x for each (time, number), in that order."""
    with path.open("wb") as file:
        writer = mcap.writer.Writer(file, chunk_size=2000, **layout)
        writer.start("ros2")
        channel = writer.register_channel(
            "/x", "cdr", writer.register_schema("std_msgs/msg/Int32", "ros2msg", b"int32 data")
        )
        for time_ns, number in messages:
            writer.add_message(channel, time_ns, b"\0\1\0\0" + number.to_bytes(4, "little"), time_ns)
        writer.finish()


def pack(path):
    path.with_name(f"{path.name}.zstd").write_bytes(zstandard.compress(path.read_bytes()))
    path.unlink()


def test_every_command_reads_chunks_in_order_of_time(graph):
    bag = CASES / "bag_order/b.mcap"
    assert column(graph, bag, "data", "--topic=/x") == ["0.0", "1.0", "2.0", "3.0", "4.0", "5.0"]
    assert graph.run("lodestone", "echo", "/x", "--bag", bag, "--once") == "data: 0.0\n---\n"
    script = f"import lodestone; print(lodestone.read_bag({str(bag)!r}, '/x')['data'].tolist())"
    assert json.loads(graph.run(shutil.which("python3"), "-c", script)) == [0, 1, 2, 3, 4, 5]

    echo = graph.start("lodestone", "echo", "/x")
    player = graph.start("lodestone", "play", bag, "--loop", "--speed=20")
    echo.wait_for("".join(f"data: {number}.0\n---\n" for number in range(6)))
    assert player.press_ctrl_c() == 0


@pytest.mark.parametrize("is_packed", [False, True], ids=["plain", "packed"])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_shuffled_messages_come_in_order_of_time_and_ties_in_the_order_of_writing(graph, layout, is_packed):
    rng = random.Random(1)
    # Each stretch is disordered in itself and overlaps the next, and the stretches are then shuffled.
    stretches = [[(100 + start + rng.randrange(15)) * 10**9 for _ in range(500)] for start in range(0, 200, 10)]
    rng.shuffle(stretches)
    messages = list(zip(itertools.chain(*stretches), itertools.count()))
    write_numbers(graph.folder / "a.mcap", messages, **layout)
    if is_packed:
        pack(graph.folder / "a.mcap")
    bag = "a.mcap.zstd" if is_packed else "a.mcap"
    assert column(graph, bag, "data", "--topic=x") == [str(number) for _, number in sorted(messages)]
    within = [str(number) for time_ns, number in sorted(messages) if 120e9 <= time_ns <= 130e9]
    assert column(graph, bag, "data", "--topic=x", "--from=20", "--to=30") == within


def test_a_run_that_was_rewritten_out_of_order_is_rerun_and_reported_alike(graph):
    graph.run("lodestone", "run", "rendezvous", "--set=duration_s=2", "--set=expect=[]", "--out=live")
    with (graph.folder / "live/bag/bag_0.mcap").open("rb") as source, (graph.folder / "a.mcap").open("wb") as target:
        reader = mcap.reader.make_reader(source)
        writer = mcap.writer.Writer(target, chunk_size=20_000)
        writer.start("ros2")
        summary = reader.get_summary()
        schemas = {
            id: writer.register_schema(schema.name, schema.encoding, schema.data)
            for id, schema in summary.schemas.items()
        }
        channels = {
            id: writer.register_channel(channel.topic, "cdr", schemas[channel.schema_id], channel.metadata)
            for id, channel in summary.channels.items()
        }
        latest_first = sorted((entry[2] for entry in reader.iter_messages()), key=lambda message: -message.log_time)
        for message in latest_first:
            writer.add_message(channels[message.channel_id], message.log_time, message.data, message.log_time)
        writer.finish()
    assert graph.export("a.mcap") == graph.export("live")
    assert "identical" in graph.run("lodestone", "rerun", "a.mcap")
    for bag, picture in [("a.mcap", "a.svg"), ("live", "live.svg")]:
        graph.run("lodestone", "plot", bag, "honey.x", "--title=x", "-o", picture)
    assert (graph.folder / "a.svg").read_text() == (graph.folder / "live.svg").read_text()


def write_packed_parts(folder):
    """Three parts of ten messages, as rosbag2 leaves them with file compression. Returns the parts."""
    store = get_typestore(Stores.ROS2_JAZZY)
    number = store.types["std_msgs/msg/Int32"]
    folder.mkdir()
    for part in range(3):
        source = folder.with_name(f"lab_{part}")
        writer = Writer(source, version=9, storage_plugin=StoragePlugin.MCAP)
        writer.set_compression(CompressionMode.FILE, CompressionFormat.ZSTD)
        with writer:
            topic = writer.add_connection("/x", number.__msgtype__, typestore=store)
            for step in range(10 * part, 10 * part + 10):
                writer.write(topic, (100 + step) * 10**9, store.serialize_cdr(number(step), number.__msgtype__))
        shutil.move(source / f"lab_{part}.mcap.zstd", folder)
    parts = sorted(folder.iterdir())
    metadata = yaml.safe_load((source / "metadata.yaml").read_text())
    metadata["rosbag2_bagfile_information"]["relative_file_paths"] = [part.name for part in parts]
    (folder / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    return parts


def unpack(part):
    with zstandard.open(part) as file:
        part.with_suffix("").write_bytes(file.read())


def info(graph, bag):
    lines = graph.run("lodestone", "info", bag).splitlines()
    return {label: text.strip() for label, _, text in (line.partition(":") for line in lines)}


@pytest.mark.parametrize("has_metadata", [True, False], ids=["metadata", "no metadata"])
def test_a_part_counts_once_whether_it_is_packed_unpacked_or_both(graph, has_metadata):
    parts = write_packed_parts(graph.folder / "lab")
    if not has_metadata:
        (graph.folder / "lab/metadata.yaml").unlink()
    unpack(parts[0])
    unpack(parts[2])
    parts[2].unlink()
    assert column(graph, "lab", "data", "--topic=x") == [str(step) for step in range(30)]
    bag_info = info(graph, "lab")
    assert (bag_info["State"], bag_info["Messages"]) == ("whole", "30") and "warning" not in bag_info


def test_a_bag_that_lacks_a_part_is_not_whole(graph):
    parts = write_packed_parts(graph.folder / "lab")
    parts[1].rename(graph.folder / "lab/other.mcap.zstd")
    bag_info = info(graph, "lab")
    assert (bag_info["State"], bag_info["Messages"]) == ("incomplete: it lacks lab_1.mcap.zstd", "20")
    printed = graph.run("lodestone", "export", "lab", "--topic=x")
    assert "it lacks lab_1.mcap.zstd" in printed and "other.mcap.zstd is left out" in printed

    (graph.folder / "lab/other.mcap.zstd").unlink()
    (graph.folder / "lab/metadata.yaml").write_text("")
    assert info(graph, "lab")["State"] == "incomplete: it lacks part 1"


@pytest.mark.parametrize("has_metadata", [True, False], ids=["metadata", "cut short"])
def test_parts_that_are_named_by_counter_prefix_and_stamp_are_one_bag(graph, has_metadata):
    folder = graph.folder / "lab"
    folder.mkdir()
    names = [f"{part}_lab_2026_03_01-10_{part:02}_00.mcap" for part in range(12)]
    for part, name in enumerate(names):
        # The last message of each has the time of the next one's first.
        write_numbers(folder / name, [(part * 10**9, 2 * part), ((part + 1) * 10**9, 2 * part + 1)])
    if has_metadata:
        metadata = {"rosbag2_bagfile_information": {"version": 9, "relative_file_paths": names}}
        (folder / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    else:
        (folder / names[-1]).write_bytes((folder / names[-1]).read_bytes()[:-50])
    assert column(graph, "lab", "data", "--topic=x") == [str(number) for number in range(24)]
    assert info(graph, "lab")["State"] == ("whole" if has_metadata else "cut short")


def echoed(graph, bag, topic):
    return next(yaml.safe_load_all(graph.run("lodestone", "echo", topic, "--bag", bag)))


def test_a_service_event_is_decoded_from_the_services_text(graph):
    event = echoed(graph, CASES / "service_event/b.mcap", "/scale/_service_event")
    assert (event["request"], event["response"]) == ([{"gain": 2.5}], [])
    assert event["info"]["stamp"] == {"sec": 1_700_000_000, "nanosec": 500}


ARM = f"""ACTION: lodestone_msgs/action/Arm
{(ROOT / "msgs/action/Arm.action").read_text()}
{"=" * 80}
MSG: lodestone_msgs/ArmState
{(ROOT / "msgs/msg/ArmState.msg").read_text()}
{"=" * 80}
MSG: std_msgs/Header
builtin_interfaces/Time stamp
string frame_id"""
# For each type, its schema as rosbag2 stores it after a rule, and an expression that makes a message in rclpy.
GENERATED = {
    "std_srvs/srv/SetBool_Event": (
        "SRV: std_srvs/srv/SetBool\nbool data\n---\nbool success\nstring message",
        "SetBool.Event(info=info, response=[SetBool.Response(success=True, message='on')])",
    ),
    "std_srvs/srv/Trigger_Event": (
        "SRV: std_srvs/srv/Trigger\n---\nbool success\nstring message",
        "Trigger.Event(info=info, request=[Trigger.Request()])",
    ),
    "lodestone_msgs/action/Arm_SendGoal_Event": (
        ARM,
        "Arm.Impl.SendGoalService.Event(info=info, request=[Arm.Impl.SendGoalService.Request(goal=Arm.Goal(pan=1.5))])",
    ),
    "lodestone_msgs/action/Arm_GetResult_Event": (
        ARM,
        "Arm.Impl.GetResultService.Event(response=[Arm.Impl.GetResultService.Response(result=Arm.Result(response=-3))])",
    ),
    "lodestone_msgs/action/Arm_FeedbackMessage": (ARM, "Arm.Impl.FeedbackMessage(feedback=Arm.Feedback(tilt=2.5))"),
}
SERIALIZE = """
import json, sys
from lodestone_msgs.action import Arm
from rclpy.serialization import serialize_message
from service_msgs.msg import ServiceEventInfo
from std_srvs.srv import SetBool, Trigger

def plain(value):
    if hasattr(value, "get_fields_and_field_types"):
        return {name: plain(getattr(value, name)) for name in value.get_fields_and_field_types()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value

info = ServiceEventInfo(event_type=2, client_gid=list(range(16)), sequence_number=7)
message = eval(sys.argv[1])
print(json.dumps([serialize_message(message).hex(), plain(message)]))
"""


@pytest.mark.parametrize("type_name", GENERATED)
def test_what_ros_generates_from_a_service_or_an_action_is_decoded_as_rclpy_encodes_it(graph, type_name):
    text, expression = GENERATED[type_name]
    payload, wanted = json.loads(graph.run(shutil.which("python3"), "-c", SERIALIZE, expression))
    with (graph.folder / "a.mcap").open("wb") as file:
        writer = mcap.writer.Writer(file)
        writer.start("ros2")
        schema = writer.register_schema(type_name, "ros2msg", f"{'=' * 80}\n{text}".encode())
        writer.add_message(writer.register_channel("/x", "cdr", schema), 1, bytes.fromhex(payload), 1)
        writer.finish()
    assert echoed(graph, "a.mcap", "/x") == wanted
