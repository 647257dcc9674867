"""Our bags, through readers that share no code with us."""

from mcap.reader import make_reader
from rosbags.highlevel import AnyReader


def messages(run):
    """Return every message as (topic, time, bytes), read through the file's index with its checksums."""
    with (run / "bag/bag_0.mcap").open("rb") as file:
        entries = make_reader(file, validate_crcs=True).iter_messages()
        return [(channel.topic, message.log_time, message.data) for _, channel, message in entries]


def decoded(run):
    """Return lists of (time, message) by topic, decoded by the bag's own schemas."""
    topics = {}
    with AnyReader([run / "bag"]) as reader:
        for connection, time_ns, data in reader.messages():
            topics.setdefault(connection.topic, []).append((time_ns, reader.deserialize(data, connection.msgtype)))
        assert {item.topic: item.msgcount for item in reader.connections} == {k: len(v) for k, v in topics.items()}
    return topics


def assert_complete(run, ticks):
    """Assert that the bag has a clock message for each of so many ticks of 16 ms."""
    assert [time_ns for time_ns, _ in decoded(run)["/clock"]] == [tick * 16_000_000 for tick in range(ticks)]


def assert_same_as_one_process(graph, run, *flags):
    """Assert that a run's bag has the same messages as `lodestone run` writes with these flags."""
    graph.run("lodestone", "run", *flags, "--out=alone")
    assert messages(graph.folder / run) == messages(graph.folder / "alone")
