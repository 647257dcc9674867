"""Ctrl-C in the middle of a tick that would take minutes."""

import contextlib
import json
import signal
import threading

import bags
import pytest
from graph import ROOT
from lodestone import Simulation, SimulationError

RATTLE = ROOT / "tests/cases/long_tick/rattle.yaml"


@contextlib.contextmanager
def interrupted():
    """The block must be running, and must end with the KeyboardInterrupt, when Ctrl-C comes."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    sender = threading.Timer(1, signal.raise_signal, [signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            sender.start()
            yield
    finally:
        sender.join()
        signal.signal(signal.SIGINT, before)


def test_a_simulation_goes_back_to_the_start_of_a_tick_that_was_expected_to_be_slow():
    sim, untouched = (Simulation(RATTLE, {"script.0.at_s": 0}) for _ in range(2))
    with interrupted():
        sim.step()
    assert sim.time_s == 0
    for simulation in (sim, untouched):
        simulation.command(delete="left")
        simulation.step(ticks=2)
    assert sim.summary() == untouched.summary() and sim["ball"].position[0] < -100


def test_a_tick_that_turns_slow_without_warning_leaves_a_whole_bag_and_must_be_restored(tmp_path):
    sim = Simulation(RATTLE).record(tmp_path / "live")
    start = sim.save()
    sim.step(ticks=2)
    with interrupted():
        sim.run()
    assert json.loads((tmp_path / "live/summary.json").read_text()) == sim.summary()
    assert (sim.summary()["status"], len(bags.decoded(tmp_path / "live")["/clock"])) == ("stopped", 3)
    with pytest.raises(SimulationError, match="Ctrl-C left this tick half done"):
        sim.step()
    sim.restore(start)
    sim.step()
    assert sim.time_s == 1
