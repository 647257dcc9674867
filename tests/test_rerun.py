"""A live run, simulated again from its bag alone."""

import random
import shutil
import time

import bags
from graph import TWO_ROBOTS

CUBE = """<robot name="cube"><link name="body">
  <inertial><mass value="2"/><inertia ixx=".1" iyy=".2" izz=".25" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><mesh filename="cube.obj"/></geometry></collision>
</link></robot>"""


def write_fine_mesh(path):
    """Write a mesh that makes the world too large for one datagram."""
    side = range(70)
    vertices = [f"v {x / 200} {y / 200} {(x * y % 7) / 50}\n" for x in side for y in side]
    faces = [f"f {at} {at + 1} {at + 71} {at + 70}\n" for x in side[:-1] for y in side[:-1] for at in [70 * x + y + 1]]
    path.write_text("".join(vertices + faces))


def test_a_run_driven_at_arbitrary_moments_reruns_bit_for_bit_from_a_copy_of_its_bag(graph):
    (graph.folder / "cube.urdf").write_text(CUBE)
    write_fine_mesh(graph.folder / "cube.obj")
    up = graph.up(graph.scenario(TWO_ROBOTS.replace("5]}", "5], coil_current_a: [9]}")), "--speed=8")
    far = graph.start("lodestone", "teleop", "-ns", "honey", "-move", "-pos", "3 1 5")
    far.wait_for("POS:")
    for words in [
        ["spawn", "cube", "--model", "cube.urdf", "--pose", "0 -3 5"],
        ["teleop", "-ns", "bumble", "-move", "-att", "0.4"],
        ["spawn", "queen", "--pose", "0 3 5"],
        ["teleop", "-ns", "queen", "-move", "-pos", "0.1"],
        ["teleop", "-ns", "honey", "-idle"],
    ]:
        time.sleep(random.uniform(0, 0.3))
        graph.run("lodestone", *words)
    assert up.press_ctrl_c() == 0

    (graph.folder / "empty").mkdir()
    shutil.copy(graph.folder / "live/bag/bag_0.mcap", graph.folder / "empty/copy.mcap")
    for name in ("cube.urdf", "cube.obj", "scenario.yaml"):
        (graph.folder / name).unlink()

    def rerun(*words):
        return graph.run("env", "-i", "-C", "empty", shutil.which("lodestone"), "rerun", "copy.mcap", *words)

    assert "identical: every state" in rerun()
    assert [path.name for path in (graph.folder / "empty").iterdir()] == ["copy.mcap"]
    rerun("--out=again")
    assert bags.messages(graph.folder / "empty/again") == bags.messages(graph.folder / "live")

    # The same commands at the same ticks, with a heavier robot: one from the scenario, or one that was spawned.
    for body in ("honey", "queen"):
        assert f"\n  {body} by up to" in rerun(f"--set=bodies.{body}.mass_kg=30", f"--out={body}").split("different")[1]
        ticks = [
            [command.tick for _, command in bags.decoded(graph.folder / run)["/lodestone/commands"]]
            for run in ("live", f"empty/{body}")
        ]
        assert ticks[0] == ticks[1] and len(ticks[0]) == 6
