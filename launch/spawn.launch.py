"""Add a robot to a running simulation, and fly it until this launch is stopped."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch.events.process import ProcessExited
from launch_ros.actions import Node


def fail_if_refused(event: ProcessExited, _context: LaunchContext) -> None:
    """Fail the launch if the robot could not be spawned. A node that was killed can be started again."""
    if event.returncode > 0:
        raise RuntimeError(f"the robot's mobility node ended with the status {event.returncode}")


def nodes(context: LaunchContext) -> list[Node]:
    """Return the robot's mobility node, which spawns the robot as it starts."""
    config = context.launch_configurations
    # No name=: it would rename the hidden lockstep node of the process too.
    mobility = Node(
        package="lodestone",
        executable="mobility",
        namespace=config["ns"],
        arguments=[f"--model={config['model']}", f"--pose={config['pose']}"],
        output="screen",
        on_exit=fail_if_refused,
    )
    return [mobility]


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument("ns", description="The robot's name and namespace"),
        DeclareLaunchArgument("pose", default_value="0 0 0", description="'x y z' or 'x y z qx qy qz qw'"),
        DeclareLaunchArgument("model", default_value="astrobee", description="A shipped model, or a path"),
    ]
    # The group keeps the defaults from the launch file that includes this one.
    return LaunchDescription([GroupAction([*declared, OpaqueFunction(function=nodes)])])
