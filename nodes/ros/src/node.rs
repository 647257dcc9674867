//! Creates nodes.

use crate::{OwnedNode, ros_failure, rosout};
use lodestone_console::Failure;
use r2r::{Context, Node};

/// Creates a node. One whose name starts with `_` is hidden from `ros2 node list`.
pub fn create_node(name: &str) -> Result<OwnedNode, Failure> {
    let mut node = create_node_in("", name)?;
    if !name.starts_with('_') {
        rosout::log_as(&node.fully_qualified_name().map_err(ros_failure)?);
        rosout::attach_rosout(&mut node)?;
    }
    Ok(node)
}

/// Creates one of the many nodes of a process. It does not publish the process's log.
pub fn create_node_in(namespace: &str, name: &str) -> Result<OwnedNode, Failure> {
    // r2r panics on malformed --ros-args, after ROS has printed what is wrong with them.
    let context = lodestone_input::catch_quietly(Context::create);
    let refusal =
        "ROS could not start: check --ros-args, the parameter files they name, and ROS_DOMAIN_ID";
    let context = context
        .ok_or_else(|| Failure::bad_input(refusal))?
        .map_err(ros_failure)?;
    let node = Node::create(context, name, namespace).map_err(ros_failure)?;
    Ok(node.into())
}

/// Creates the node for this process's private traffic. It is apart from the public node, so that
/// a tick waits on nothing else.
pub fn create_hidden_node() -> Result<OwnedNode, Failure> {
    create_node(&format!("_lodestone_{}", std::process::id()))
}
