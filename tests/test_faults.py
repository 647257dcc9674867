"""Interrupts, killed nodes and a full disk."""

import os
import random
import resource
import shutil
import signal
import time

import bags
import pytest
from graph import OTHER_NODES, PROGRAMS, ROOT, TWO_ROBOTS, wait_until
from hosts import two_hosts


def wait_for_some_bag(graph, size=100_000):
    bag = graph.folder / "live/bag/bag_0.mcap"
    wait_until(lambda: bag.exists() and bag.stat().st_size > size, "the bag to grow")


def assert_stopped_whole(graph):
    assert graph.summary()["status"] == "stopped"
    bags.assert_complete(graph.folder / "live", graph.summary()["ticks"])


@pytest.mark.parametrize("command", ["up", "run"])
def test_ctrl_c_leaves_a_complete_bag_and_no_process(graph, command):
    speed = ["--speed=max"] if command == "up" else []
    process = graph.start("lodestone", command, graph.scenario(TWO_ROBOTS), "--out=live", *speed)
    wait_for_some_bag(graph)
    assert process.press_ctrl_c() == 0, process.output()
    assert process.members() == {}
    assert_stopped_whole(graph)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_up_alone_stops_every_node(graph, signal_number):
    up = graph.up(graph.scenario(TWO_ROBOTS), "--speed=10")
    graph.run("lodestone", "spawn", "queen", "--pose", "0 3 5")
    wait_for_some_bag(graph)
    up.popen.send_signal(signal_number)
    wait_until(lambda: up.members() == {}, up.members)
    assert_stopped_whole(graph)


@pytest.mark.parametrize(
    ("program", "signal_number"),
    [(name, signal.SIGKILL) for name in ("emff", "contact", "mobility", "recorder")] + [("recorder", signal.SIGINT)],
)
def test_a_killed_node_pauses_the_run_and_carries_on_unchanged(graph, program, signal_number):
    up = graph.up("rendezvous", "--speed=8")
    wait_for_some_bag(graph, 200_000)
    pid, words = up.member(program)
    os.kill(pid, signal_number)
    up.wait_for(f"/{program}. If it has stopped, start it again:")
    assert up.output().splitlines()[-1].split() == words

    restarted = graph.start(*words)
    assert (up.wait(), restarted.wait()) == (0, 0), up.output()
    bags.assert_same_as_one_process(graph, "live", "rendezvous")


def test_a_killed_recorder_carries_on_a_bag_of_chosen_topics_at_a_low_rate(graph):
    flags = ["rendezvous", "--record-rate=0.1", "--record-topics=*/odom"]
    up = graph.up(*flags, "--speed=8")
    wait_for_some_bag(graph, 1000)
    time.sleep(2)
    pid, words = up.member("recorder")
    os.kill(pid, signal.SIGKILL)
    up.wait_for("/recorder. If it has stopped, start it again:")
    restarted = graph.start(*words)
    assert (up.wait(), restarted.wait()) == (0, 0), up.output()
    graph.run("lodestone", "run", *flags, "--out=alone")
    assert bags.messages(graph.folder / "live") == bags.messages(graph.folder / "alone")


def test_a_node_that_is_frozen_for_ten_seconds_pauses_the_run_and_the_clock_stands_still(graph):
    up = graph.up("rendezvous", "--speed=8")
    pid, _ = up.member("emff")
    os.kill(pid, signal.SIGSTOP)
    frozen_s = time.monotonic()
    up.wait_for("waiting for /emff")
    assert "waiting for /emff" in graph.run("lodestone", "echo", "diagnostics", "--once")
    clock = graph.start("lodestone", "echo", "clock")
    time.sleep(max(1, frozen_s + 10 - time.monotonic()))
    assert "clock:" not in clock.output()
    os.kill(pid, signal.SIGCONT)
    assert up.wait() == 0
    assert "clock:" in clock.output()
    bags.assert_same_as_one_process(graph, "live", "rendezvous")


def test_a_graph_and_its_guest_carry_on_after_ctrl_z_for_longer_than_a_default_dds_lease(graph):
    guest = graph.start(shutil.which("python3"), ROOT / "examples/custom_force.py")
    up = graph.up(ROOT / "examples/custom_force.yaml", "--speed=2", "--no-report")
    graph.run("lodestone", "echo", "clock", "--once")
    os.killpg(up.popen.pid, signal.SIGSTOP)
    time.sleep(22)
    assert guest.popen.poll() is None, "the guest has taken the frozen simulation for gone"
    os.killpg(up.popen.pid, signal.SIGCONT)
    assert (up.wait(), guest.wait()) == (0, 0), up.output()
    assert graph.summary()["status"] == "done"
    assert "identical" in graph.run("lodestone", "rerun", "live")


def test_a_killed_formation_node_carries_on_unchanged(graph):
    flags = ["rings_range", "--set=duration_s=40", "--set=expect=[]", "--no-report"]
    up = graph.up(*flags, "--speed=8")
    wait_for_some_bag(graph, 500_000)
    pid, words = up.member("formation")
    os.kill(pid, signal.SIGKILL)
    up.wait_for("waiting for /formation")
    restarted = graph.start(*words)
    assert (up.wait(), restarted.wait()) == (0, 0), up.output()
    bags.assert_same_as_one_process(graph, "live", *flags)


def test_the_nodes_follow_a_restarted_dynamics_and_the_first_bag_is_closed(graph):
    nodes = [graph.start(*words) for words in OTHER_NODES]
    first = graph.start(PROGRAMS / "dynamics", "rendezvous", "--speed=4", "--out=live")
    wait_for_some_bag(graph)
    first.popen.kill()
    assert first.wait() == -signal.SIGKILL
    assert "--force" in graph.run(PROGRAMS / "dynamics", "rendezvous", "--out=live", code=2)
    graph.run(PROGRAMS / "dynamics", "rendezvous", "--speed=max", "--out=again", "--no-report")
    assert [node.wait() for node in nodes] == [0] * len(nodes)
    bags.assert_same_as_one_process(graph, "again", "rendezvous")
    cut_short = bags.messages(graph.folder / "live")
    assert len(bags.decoded(graph.folder / "live")["/clock"]) > 10
    assert cut_short == bags.messages(graph.folder / "alone")[: len(cut_short)]


@pytest.mark.parametrize("seed", range(2))
def test_nodes_that_start_one_by_one_in_a_shuffled_order_give_the_same_run(graph, seed):
    flags = ["rendezvous", "--set=duration_s=4", "--set=expect=[]", "--no-report"]
    commands = [[PROGRAMS / "dynamics", *flags, "--speed=max", "--out=live"], *OTHER_NODES]
    nodes = []
    # The run does not wait for formation, which might then never hear that it has ended.
    commands = [words for words in commands if words[0].name != "formation"]
    for words in random.Random(seed).sample(commands, len(commands)):
        nodes.append(graph.start(*words))
        time.sleep(0.4)
    assert [node.wait() for node in nodes] == [0] * len(nodes)
    bags.assert_same_as_one_process(graph, "live", *flags)


def test_ctrl_c_completes_the_bag_even_without_a_recorder(graph):
    up = graph.up(graph.scenario(TWO_ROBOTS), "--speed=10")
    wait_for_some_bag(graph)
    os.kill(up.member("recorder")[0], signal.SIGKILL)
    up.wait_for("waiting for /recorder")
    assert up.press_ctrl_c() == 0
    assert_stopped_whole(graph)


def test_when_dynamics_is_killed_the_rest_stop_and_the_bag_is_closed(graph):
    up = graph.up(graph.scenario(TWO_ROBOTS), "--speed=10")
    wait_for_some_bag(graph)
    os.kill(up.member("dynamics")[0], signal.SIGKILL)
    assert up.wait() == 1 and "/dynamics ended early" in up.output()
    assert up.members() == {}
    assert len(bags.decoded(graph.folder / "live")["/clock"]) > 10


def test_a_folder_that_a_run_is_writing_cannot_be_replaced(graph):
    up = graph.up(graph.scenario(TWO_ROBOTS), "--speed=10")
    for command in ("up", "run"):
        assert "another run is writing" in graph.run(
            "lodestone", command, "one_newton", "--out=live", "--force", code=2
        )
    assert up.press_ctrl_c() == 0
    assert_stopped_whole(graph)


def test_a_second_node_or_simulation_gives_way_to_the_first(graph):
    up = graph.up(graph.scenario(TWO_ROBOTS), "--speed=10")
    assert "/emff is running already" in graph.run(PROGRAMS / "emff", code=2)
    assert "another simulation" in graph.run("lodestone", "up", "--no-record", code=1)
    graph.run("lodestone", "teleop", "-ns", "honey", "-move", "-pos", "0.1")
    assert up.press_ctrl_c() == 0
    assert_stopped_whole(graph)


@pytest.mark.parametrize("command", ["up", "run"])
def test_a_full_disk_stops_the_run_and_what_was_saved_can_be_read(graph, command):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    speed = ["--speed=max"] if command == "up" else []
    words = ["lodestone", command, "rendezvous", "--out=live", *speed]
    process = graph.start(*words, preexec_fn=limit_file_size, restore_signals=False)
    assert process.wait() == 1
    assert "bag_0.mcap: File too large" in process.output() and "panicked" not in process.output()
    assert graph.export("live").count("\n") > 200


def test_a_disk_with_no_room_even_for_the_summary_is_named_and_the_bag_can_be_read(graph):
    (graph.folder / "disk").mkdir()
    host = two_hosts(graph)[0]
    # The folder that nsenter starts in belongs to our own mounts.
    disk = graph.folder / "disk"
    graph.run(*host, "mount", "-t", "tmpfs", "-o", "size=3m", "none", disk)
    printed = graph.run(*host, "lodestone", "up", "rendezvous", f"--out={disk}/live", "--speed=max", code=1)
    assert "bag_0.mcap: No space left on device" in printed and "panicked" not in printed
    assert graph.run(*host, "lodestone", "export", disk / "live").count("\n") > 200


def test_a_second_simulation_that_gives_way_leaves_the_run_that_it_was_to_replace(graph):
    def kept():
        return {path: path.read_bytes() for path in (graph.folder / "keep").rglob("*") if path.is_file()}

    graph.run("lodestone", "run", "one_newton", "--out=keep")
    before = kept()
    up = graph.up(graph.scenario(TWO_ROBOTS))
    second = ["lodestone", "up", "in_home_coils", "--out=keep", "--force", "--speed=max"]
    assert "another simulation" in graph.run(*second, code=1)
    assert up.press_ctrl_c() == 0
    assert kept() == before

    graph.run(*second, "--set=duration_s=1", "--set=expect=[]")
    assert graph.summary("keep")["scenario"] == "in_home_coils"
    bags.assert_complete(graph.folder / "keep", graph.summary("keep")["ticks"])


def test_what_any_node_warns_of_is_in_the_summary_and_the_report(graph):
    up = graph.up(graph.scenario(TWO_ROBOTS), "--set=emff.model=thesis_printed")
    graph.client("currents", "honey", [[1.0, 2.0], [3.0]])
    up.wait_for("warning: refused")
    # This takes some ticks, by which time the node's warning has come to dynamics.
    graph.run("lodestone", "teleop", "-ns", "honey", "-stop")
    assert up.press_ctrl_c() == 0
    kept = graph.summary()["warnings"]
    assert len(kept) == 2 and "thesis_printed" in kept[0] and kept[1].startswith("/emff: refused")
    assert "/emff: refused" in (graph.folder / "live/report.html").read_text()
