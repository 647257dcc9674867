"""Start the simulator: the same nodes as `lodestone up`."""

import json
import subprocess
from pathlib import Path

from ament_index_python.packages import get_package_prefix
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

SHARED_NODES = ("emff", "contact", "formation")

# Where NASA's simulator starts them.
NAMED_ROBOTS = {"honey": "11 -7 4.8", "bumble": "11 -4 4.8", "queen": "11 -10 4.8"}

ARGUMENTS = {
    "scenario": ("", "A scenario file or a shipped name; empty for a world with nothing in it"),
    "speed": ("1", "Simulated seconds per real second, or max"),
    "out": ("", "Where to write bag/, summary.json and report.html; empty for runs/SCENARIO-N"),
    "record": ("true", "Whether to write a bag"),
    "params": ("", "A ROS parameter file, or a folder of them, to lay over the shipped ones"),
    "world": ("", "free, iss or granite; empty leaves it to the scenario"),
    "model": ("", "The model of the robots that this spawns; with none, of every robot that the scenario starts with"),
    "ns": ("", "Also spawn a robot of this name"),
    "pose": ("0 0 0", "Where to spawn it: 'x y z' or 'x y z qx qy qz qw'"),
    **{name: ("false", f"Also spawn {name}, at {pose}") for name, pose in NAMED_ROBOTS.items()},
    "paused": ("false", "Wait before the first tick, until the simulation is played or stepped"),
    "view": ("false", "Also show it in 3D, in a browser"),
    "rviz": ("false", "Also start RViz"),
    "default_robot": ("false", "Taken as NASA's simulator does, and ignored: every robot has a name"),
    "dds": ("false", "Taken as NASA's simulator does, and ignored: there is no ground link"),
    "sviz": ("false", "Taken as NASA's simulator does, and ignored: there is no Gazebo window"),
}


def robots(arguments: list[str]) -> list[str]:
    """Return the names of the robots in the scenario that these arguments describe."""
    program = Path(get_package_prefix("lodestone"), "lib", "lodestone", "robots")
    listed = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
    if listed.returncode != 0:
        raise RuntimeError(listed.stderr.strip())
    return listed.stdout.split()


def node(executable: str, arguments: list[str], **options: object) -> Node:
    """Describe one of Lodestone's nodes."""
    # No name=: it would rename the hidden lockstep node of the process too.
    return Node(package="lodestone", executable=executable, arguments=arguments, output="screen", **options)


def is_on(value: str) -> bool:
    """Read a launch argument as a boolean."""
    return value.lower() not in ("false", "0", "")


def rviz() -> Node:
    """Describe RViz, with the shipped configuration."""
    configuration = Path(get_package_prefix("lodestone"), "share", "lodestone", "rviz", "lodestone.rviz")
    arguments = ["-d", str(configuration)]
    return Node(package="rviz2", executable="rviz2", arguments=arguments, parameters=[{"use_sim_time": True}])


def nodes(context: LaunchContext) -> list[Action]:
    """Return the nodes that the launch arguments ask for."""
    config = context.launch_configurations
    actions: list[Action] = []
    inputs = [config["scenario"]] if config["scenario"] else []
    if config["params"]:
        inputs.append(f"--params={config['params']}")
    if config["world"]:
        inputs.append(f"--set=world={json.dumps(config['world'])}")
    spawned = {name: pose for name, pose in NAMED_ROBOTS.items() if is_on(config[name])}
    if config["ns"]:
        spawned[config["ns"]] = config["pose"]
    if config["model"] and not spawned:
        changed = robots([*inputs, "--at-start"])
        inputs += [f"--set=bodies.{robot}.model={json.dumps(config['model'])}" for robot in changed]
        if not changed:
            actions.append(LogInfo(msg="model:= has no robot to apply to: give ns:= or scenario:= with it"))

    records = is_on(config["record"] or "true")
    outputs = [f"--speed={config['speed']}"]
    if config["out"]:
        outputs.append(f"--out={config['out']}")
    if not records:
        outputs.append("--no-record")
    outputs += [f"--{flag}" for flag in ("view", "paused") if is_on(config[flag])]

    actions.append(node("dynamics", inputs + outputs, on_exit=Shutdown()))
    actions += [node(name, []) for name in SHARED_NODES]
    actions += [node("mobility", [], namespace=robot) for robot in robots(inputs)]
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
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
