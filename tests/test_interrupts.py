"""Ctrl-C and SIGTERM in the middle of a tick that would take minutes, and what is shown meanwhile."""

import json
import signal

import bags
import pytest
from graph import ROOT, wait_until

RATTLE = ROOT / "tests/cases/long_tick/rattle.yaml"
SPEED = "script.0.spawn.ball.velocity_m_s.0"
SLOW = "the tick at 2 s is slow"
STUCK_CONTROLLER = """
import time

class Stuck:
    def step(self, tick):
        if tick.time_s > 0.1:
            time.sleep(3600)
"""


def stop(process, signal_number):
    if signal_number == signal.SIGINT:
        return process.press_ctrl_c()
    process.popen.send_signal(signal_number)
    return process.wait()


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("command", [["run"], ["up", "--speed=max"]], ids=["run", "up"])
def test_a_long_tick_shows_progress_and_is_abandoned_with_a_whole_bag(graph, command, signal_number):
    process = graph.start("lodestone", *command, RATTLE, "--out=live")
    process.wait_for(SLOW)
    assert stop(process, signal_number) == 0, process.output()
    assert process.members() == {}
    assert (graph.summary()["status"], graph.summary()["time_s"]) == ("stopped", 2)
    assert [time_ns for time_ns, _ in bags.decoded(graph.folder / "live")["/clock"]] == [0, 10**9, 2 * 10**9]
    assert (graph.folder / "live/report.html").exists()
    assert "identical" in graph.run("lodestone", "rerun", "live")


def test_a_rerun_is_stopped_in_a_long_tick(graph):
    graph.run("lodestone", "run", RATTLE, f"--set={SPEED}=0", "--out=calm")
    process = graph.start("lodestone", "rerun", "calm", f"--set={SPEED}=100", "--out=live")
    process.wait_for(SLOW)
    assert process.press_ctrl_c() == 0, process.output()
    assert graph.summary()["status"] == "stopped"


def test_a_sweep_is_stopped_in_a_long_tick_and_keeps_the_cases_that_ended(graph):
    variables = json.dumps({SPEED: {"grid": [0, 100]}})
    (graph.folder / "study.yaml").write_text(f"scenario: {RATTLE}\nvariables: {variables}")
    words = ["lodestone", "sweep", "study.yaml", "--out=live", "--threads=1"]
    first = graph.start(*words)
    wait_until(lambda: any(part.stat().st_size for part in graph.folder.glob("live/parts/*")), first.output)
    assert stop(first, signal.SIGTERM) == 1 and "goes on" in first.output()
    second = graph.start(*words)
    second.wait_for("1 of 2 cases to run")
    assert second.press_ctrl_c() == 1


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_a_controller_that_does_not_answer_is_stopped_with_the_run(graph, signal_number):
    (graph.folder / "stuck.py").write_text(STUCK_CONTROLLER)
    process = graph.start("lodestone", "run", "one_newton", "--controller=stuck.py:Stuck", "--out=live")
    process.wait_for("is slow")
    assert stop(process, signal_number) == 0, process.output()
    assert process.members() == {}
    assert graph.summary()["status"] == "stopped"
    bags.assert_complete(graph.folder / "live", graph.summary()["ticks"])
