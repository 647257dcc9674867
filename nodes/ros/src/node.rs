//! Creates nodes.

use crate::{OwnedNode, ros_failure, rosout};
use lodestone_console::Failure;
use r2r::{Context, Node};

/// Creates a node. One whose name starts with `_` is hidden from `ros2 node list`.
pub fn create_node(name: &str) -> Result<OwnedNode, Failure> {
    // r2r panics on malformed --ros-args, after ROS has printed what is wrong with them.
    let context = lodestone_input::catch_quietly(Context::create);
    let refusal =
        "ROS could not start: check --ros-args, the parameter files they name, and ROS_DOMAIN_ID";
    let context = context
        .ok_or_else(|| Failure::bad_input(refusal))?
        .map_err(ros_failure)?;
    let mut node = Node::create(context, name, "").map_err(ros_failure)?;
    if !name.starts_with('_') {
        rosout::attach(&mut node)?;
    }
    Ok(node.into())
}

/// Creates the node for this process's private traffic. It is apart from the public node, so that
/// a tick waits on nothing else.
pub fn create_hidden_node() -> Result<OwnedNode, Failure> {
    create_node(&format!("_lodestone_{}", std::process::id()))
}
