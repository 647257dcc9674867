"""Add a robot to a running simulation, and fly it until this launch is stopped."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node


def nodes(context: LaunchContext) -> list[Node]:
    """Return the robot's mobility node, which spawns the robot as it starts."""
    config = context.launch_configurations
    arguments = [f"--model={config['model']}", f"--pose={config['pose']}"]
    # No name=: it would rename the hidden lockstep node of the process too.
    return [
        Node(package="lodestone", executable="mobility", namespace=config["ns"], arguments=arguments, output="screen")
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("ns", description="The robot's name and namespace"),
            DeclareLaunchArgument("pose", default_value="0 0 0", description="'x y z' or 'x y z qx qy qz qw'"),
            DeclareLaunchArgument("model", default_value="astrobee", description="A shipped model, or a path"),
            OpaqueFunction(function=nodes),
        ]
    )
