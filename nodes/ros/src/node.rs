//! Making nodes.

use super::error::failure;
use super::rosout;
use super::teardown::OwnedNode;
use lodestone_console::Failure;
use r2r::{Context, Node};

/// A node whose name starts with `_` is hidden from `ros2 node list`.
pub fn create_node(name: &str) -> Result<OwnedNode, Failure> {
    // r2r panics on malformed --ros-args, after ROS has printed what is wrong with them.
    let context = lodestone_input::catch_quietly(Context::create);
    let refusal =
        "ROS could not start: check --ros-args, the parameter files they name, and ROS_DOMAIN_ID";
    let context = context
        .ok_or_else(|| Failure::BadInput(refusal.into()))?
        .map_err(failure)?;
    let mut node = Node::create(context, name, "").map_err(failure)?;
    if !name.starts_with('_') {
        rosout::attach(&mut node)?;
    }
    Ok(node.into())
}

/// For this process's private traffic: apart from the public node, so that a tick waits on nothing else.
pub fn create_hidden_node() -> Result<OwnedNode, Failure> {
    create_node(&format!("_lodestone_{}", std::process::id()))
}
