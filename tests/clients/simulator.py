"""The standard services that control a simulator."""

import math
import time

from common import call, pose, seconds, spin_until, subscribe, xyz
from geometry_msgs.msg import Vector3
from lodestone_msgs.msg import FamCommand
from rosgraph_msgs.msg import Clock
from simulation_interfaces import msg, srv

STATES = {"stopped": 0, "playing": 1, "paused": 2, "quitting": 3}
TICK_S = 0.016
BALL_URDF = """<robot name="marble"><link name="only">
  <inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.1"/></geometry></collision>
</link></robot>"""


def spin_for(for_s):
    until = time.monotonic() + for_s
    spin_until(lambda: time.monotonic() > until)


def set_state(name):
    return call(
        srv.SetSimulationState, "/set_simulation_state", state=msg.SimulationState(state=STATES[name])
    ).result.result


def step(steps):
    return call(srv.StepSimulation, "/step_simulation", steps=steps).result.result


def state_of(entity):
    return call(srv.GetEntityState, "/get_entity_state", entity=entity).state


def entities(pattern=""):
    return call(srv.GetEntities, "/get_entities", filters=msg.EntityFilters(filter=pattern)).entities


def catch_up(clock, commands=None):
    """Wait until these lists of messages have the last tick of a paused simulation, and a moment for any extra."""
    last_tick_s = seconds(state_of("honey").header.stamp) - TICK_S

    def is_last(stamp):
        return abs(seconds(stamp) - last_tick_s) < TICK_S / 2

    spin_until(lambda: clock and is_last(clock[-1].clock))
    if commands is not None:
        spin_until(lambda: commands and is_last(commands[-1].header.stamp))
    spin_for(0.2)


def pause_and_step():
    clock = subscribe(Clock, "/clock")
    spin_until(lambda: clock)
    answers = {"step while playing": step(1), "pause": [set_state("paused"), set_state("paused")], "stepped": []}
    catch_up(clock)
    for steps in (100, 1, 0, 100):
        count = len(clock)
        before_s = seconds(state_of("honey").header.stamp)
        code = step(steps)
        at_answer_s = seconds(state_of("honey").header.stamp)
        catch_up(clock)
        answers["stepped"].append([code, round((at_answer_s - before_s) / TICK_S, 6), len(clock) - count])
    count = len(clock)
    answers["play"] = set_state("playing")
    spin_until(lambda: len(clock) > count + 10)
    return answers


def reset(scope):
    """Pause, reset and step. Return the stamps that came after the answer, and the first command's mode."""
    clock = subscribe(Clock, "/clock")
    commands = subscribe(FamCommand, "/honey/gnc/ctl/command")
    spin_until(lambda: commands and clock and seconds(clock[-1].clock) > 8)
    set_state("paused")
    catch_up(clock, commands)
    assert call(srv.ResetSimulation, "/reset_simulation", scope=scope).result.result == 1
    clock.clear()
    commands.clear()
    position = xyz(state_of("honey").pose.position)
    step(20)
    catch_up(clock, commands)
    stamps = [[seconds(tick.clock) for tick in clock], [seconds(command.header.stamp) for command in commands]]
    return stamps, commands[0].control_mode, position, entities()


def reset_in_flight(times):
    """Return, for each reset, the clock's stamps from its fall to the next reset."""
    clock = subscribe(Clock, "/clock")
    runs = []
    for _ in range(times):
        spin_until(lambda: clock and seconds(clock[-1].clock) > 2)
        clock.clear()
        call(srv.ResetSimulation, "/reset_simulation")
        spin_until(lambda: any(seconds(tick.clock) == 1.6 for tick in clock))
        stamps = [seconds(tick.clock) for tick in clock]
        runs.append(stamps[stamps.index(0) :])
    return runs


def spawn(name, numbers, fields, frame=""):
    answer = call(srv.SpawnEntity, "/spawn_entity", name=name, initial_pose=pose(numbers, frame), **fields)
    return [answer.result.result, answer.entity_name or answer.result.error_message]


def spawn_each(requests):
    return [spawn(*request) for request in requests]


def delete(entity):
    return call(srv.DeleteEntity, "/delete_entity", entity=entity).result.result


def place(entity, numbers, speed):
    state = msg.EntityState(pose=pose(numbers).pose)
    state.twist.linear.x = speed
    return call(srv.SetEntityState, "/set_entity_state", entity=entity, state=state).result.result


def place_and_delete():
    set_state("paused")
    level = [0, 0, 0, 1]
    cases = [
        ("ball", [2, 2, 2], 0.5),
        ("ball", [0, 0, 5], 0.0),
        ("ball", [math.nan, 0, 0], 0.0),
        ("bell", [0, 0, 0], 0.0),
    ]
    placed = [place(name, [*position, *level], speed) for name, position, speed in cases]
    step(125)
    deleted = [call(srv.DeleteEntity, "/delete_entity", entity="bumble").result.result for _ in range(2)]
    answers = [placed, xyz(state_of("ball").pose.position), deleted, entities(), entities("^h")]
    set_state("playing")
    return answers


def frames_bounds_and_names():
    """Use frames, bounds and default names. The world must be paused, with 1 N·m on `top` and honey at z = 5."""
    step(3)
    spin_up = round(state_of("top").acceleration.angular.z, 9)
    name = spawn("", [0, 1, 0, 0, 0, 0, 1], {"resource_string": BALL_URDF}, "honey/body")[1]
    sphere = msg.Bounds(type=msg.Bounds.TYPE_SPHERE, points=[Vector3(y=1.5, z=5.0), Vector3(x=0.45)])
    # It rides beside the turning top, and also moves outward.
    rider = msg.EntityState(pose=pose([1.5, 0, 0, 0, 0, 0, 1], "top/body").pose)
    rider.header.frame_id = "top/body"
    rider.twist.linear.x = 0.1
    call(srv.SetEntityState, "/set_entity_state", entity="bumble", state=rider)
    tagged = msg.EntityFilters(tags=msg.TagsFilter(tags=["red"]))
    return {
        "name": name,
        "position": [round(component, 3) for component in xyz(state_of(name).pose.position)],
        "near": call(srv.GetEntities, "/get_entities", filters=msg.EntityFilters(bounds=sphere)).entities,
        "tagged": call(srv.GetEntities, "/get_entities", filters=tagged).result.result,
        "carried": [round(component, 3) for component in xyz(state_of("bumble").twist.linear)],
        "spin up": spin_up,
    }
