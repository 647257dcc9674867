"""Start the simulator: the same nodes as `lodestone up`."""

import json
import subprocess
from pathlib import Path
from typing import Any

from ament_index_python.packages import PackageNotFoundError, get_package_prefix
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, LogInfo, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node

SHARED_NODES = ("emff", "contact", "formation")

# Where NASA's simulator starts them in the space station, and where they start on the granite table.
NAMED_ROBOTS = {"honey": "11 -7 4.8", "bumble": "11 -4 4.8", "queen": "11 -10 4.8"}
POSES_ON_TABLE = {"honey": "0 0 -0.7", "bumble": "0.6 0 -0.7", "queen": "-0.6 0 -0.7"}

ARGUMENTS = {
    "scenario": ("", "A scenario file or a shipped name; empty for a world with nothing in it"),
    "speed": ("1", "Simulated seconds per real second, or max"),
    "out": ("", "Where to write bag/, summary.json and report.html; empty for runs/SCENARIO-N"),
    "record": ("true", "Whether to write a bag"),
    "record_rate": ("", "How often to record the states, in Hz; empty leaves it to the scenario"),
    "record_topics": ("", "The topics to record, with commas between them; empty leaves it to the scenario"),
    "force": ("false", "Replace a run that is already in out"),
    "params": ("", "A ROS parameter file, or a folder of them, to lay over the shipped ones"),
    "world": ("", "free, iss or granite; empty leaves it to the scenario"),
    "model": ("", "The model of the robots that this spawns; with none, of every robot that the scenario starts with"),
    "ns": ("", "Also spawn a robot of this name"),
    "pose": ("", "Where to spawn it: 'x y z' or 'x y z qx qy qz qw'; empty for the origin, or the table's middle"),
    **{name: ("false", f"Also spawn {name}, at {pose} or on the table") for name, pose in NAMED_ROBOTS.items()},
    "paused": ("false", "Wait before the first tick, until the simulation is played or stepped"),
    "view": ("false", "Also show it in 3D, in a browser"),
    "rviz": ("false", "Also start RViz"),
    "default_robot": ("false", "Taken as NASA's simulator does, and ignored: every robot has a name"),
    "dds": ("false", "Taken as NASA's simulator does, and ignored: there is no ground link"),
    "sviz": ("false", "Taken as NASA's simulator does, and ignored: there is no Gazebo window"),
}


def scenario_facts(arguments: list[str]) -> Any:
    """Return the `robots`, `robots_at_start`, `is_fleet` and `is_table` of the scenario of these arguments."""
    program = Path(get_package_prefix("lodestone"), "lib", "lodestone", "robots")
    listed = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
    if listed.returncode != 0:
        raise RuntimeError(listed.stderr.strip())
    return json.loads(listed.stdout)


def node(executable: str, arguments: list[str], **options: object) -> Node:
    """Describe one of Lodestone's nodes."""
    # No name=: it would rename the hidden lockstep node of the process too.
    return Node(package="lodestone", executable=executable, arguments=arguments, output="screen", **options)


def mobility_nodes(facts: Any) -> list[Node]:
    """Describe the processes that fly a scenario's robots: one for each, or one for a whole fleet."""
    if facts["is_fleet"]:
        return [node("mobility", ["--fleet", *facts["robots"]])]
    return [node("mobility", [], namespace=robot) for robot in facts["robots"]]


def is_on(value: str) -> bool:
    """Read a launch argument as a boolean."""
    return value.lower() not in ("false", "0", "")


def rviz() -> Node:
    """Describe RViz, with the shipped configuration."""
    # Launch would find this out only as it started the nodes, and then leave some of them running.
    try:
        get_package_prefix("rviz2")
    except PackageNotFoundError:
        raise RuntimeError("rviz:=true needs the package rviz2; view:=true shows the run in a browser") from None
    configuration = Path(get_package_prefix("lodestone"), "share", "lodestone", "rviz", "lodestone.rviz")
    arguments = ["-d", str(configuration)]
    return Node(package="rviz2", executable="rviz2", arguments=arguments, parameters=[{"use_sim_time": True}])


def end_launch(event: ProcessExited, _context: LaunchContext) -> Shutdown:
    """End the launch with `dynamics`. Only an exception makes `ros2 launch` exit with a failure."""
    if event.returncode != 0:
        raise RuntimeError(f"the run failed: dynamics ended with the status {event.returncode}")
    return Shutdown()


def nodes(context: LaunchContext) -> list[Action]:
    """Return the nodes that the launch arguments ask for."""
    config = context.launch_configurations
    actions: list[Action] = []
    inputs = [config["scenario"]] if config["scenario"] else []
    if config["params"]:
        inputs.append(f"--params={config['params']}")
    if config["world"]:
        inputs.append(f"--set=world={json.dumps(config['world'])}")
    facts = scenario_facts(inputs)
    poses = POSES_ON_TABLE if facts["is_table"] else NAMED_ROBOTS
    spawned = {name: pose for name, pose in poses.items() if is_on(config[name])}
    if config["ns"]:
        spawned[config["ns"]] = config["pose"] or (POSES_ON_TABLE["honey"] if facts["is_table"] else "0 0 0")
    if config["model"] and not spawned:
        changed = facts["robots_at_start"]
        inputs += [f"--set=bodies.{robot}.model={json.dumps(config['model'])}" for robot in changed]
        if not changed:
            actions.append(LogInfo(msg="model:= has no robot to apply to: give ns:= or scenario:= with it"))

    records = is_on(config["record"] or "true")
    outputs = [f"--speed={config['speed']}"]
    for name in ("out", "record_rate", "record_topics"):
        if config[name]:
            outputs.append(f"--{name.replace('_', '-')}={config[name]}")
    if not records:
        outputs.append("--no-record")
    outputs += [f"--{flag}" for flag in ("view", "paused", "force") if is_on(config[flag])]

    actions.append(node("dynamics", inputs + outputs, on_exit=end_launch))
    actions += [node(name, []) for name in SHARED_NODES]
    actions += mobility_nodes(scenario_facts(inputs))
    if records:
        actions.append(node("recorder", []))
    if is_on(config["rviz"]):
        actions.append(rviz())
    for name, pose in spawned.items():
        actions.append(node("mobility", [f"--model={config['model'] or 'astrobee'}", f"--pose={pose}"], namespace=name))
    return actions


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    # The group keeps the defaults from the launch file that includes this one.
    return LaunchDescription([GroupAction([*declared, OpaqueFunction(function=nodes)])])
