//! Checks that a URDF's joints connect its links into one tree, and puts the links in order.

use super::Urdf;
use super::error::UrdfElementError as Error;
use lodestone_input::InputError;
use std::collections::{HashMap, HashSet};
use urdf_rs::{Joint, Link, Robot};

/// A link, with its place in the tree.
pub struct TreeLink<'a> {
    /// The link as the URDF describes it.
    pub link: &'a Link,
    /// The joint above the link, and the index of its parent link. The root has none.
    pub parent: Option<(&'a Joint, usize)>,
}

/// Returns the links depth first, from the root. `urdf` locates the errors.
pub fn depth_first<'a>(robot: &'a Robot, urdf: &Urdf) -> Result<Vec<TreeLink<'a>>, InputError> {
    let mut unvisited = HashMap::new();
    for link in &robot.links {
        if unvisited.insert(&link.name, link).is_some() {
            return Err(urdf.error("link", &link.name, Error::DuplicateName));
        }
    }
    let joint_above = joints_by_child(robot, &unvisited, urdf)?;
    let is_root = |link: &&Link| !joint_above.contains_key(&link.name);
    let roots: Vec<&Link> = robot.links.iter().filter(is_root).collect();
    let mut stack = match roots[..] {
        [] => Vec::new(),
        [link] => vec![TreeLink { link, parent: None }],
        [root, second, ..] => {
            let root = root.name.clone();
            return Err(urdf.error("link", &second.name, Error::Disconnected { root }));
        }
    };
    let mut order = Vec::new();
    while let Some(next) = stack.pop() {
        for joint in robot.joints.iter().rev() {
            if joint.parent.link == next.link.name {
                stack.push(TreeLink {
                    link: unvisited[&joint.child.link],
                    parent: Some((joint, order.len())),
                });
            }
        }
        unvisited.remove(&next.link.name);
        order.push(next);
    }
    for link in &robot.links {
        if unvisited.contains_key(&link.name) {
            let joint = joint_above[&link.name].clone();
            return Err(urdf.error("link", &link.name, Error::Cycle { joint }));
        }
    }
    if order.is_empty() {
        return Err(InputError::new(&urdf.file_name, "there are no links"));
    }
    Ok(order)
}

/// Maps the name of each link but the root to the name of the one joint that it hangs from.
fn joints_by_child<'a>(
    robot: &'a Robot,
    links: &HashMap<&String, &Link>,
    urdf: &Urdf,
) -> Result<HashMap<&'a String, &'a String>, InputError> {
    let mut names = HashSet::new();
    let mut joint_above = HashMap::new();
    for joint in &robot.joints {
        let refuse = |cause| Err(urdf.error("joint", &joint.name, cause));
        for end in [&joint.parent.link, &joint.child.link] {
            if !links.contains_key(end) {
                return refuse(Error::NoSuchLink(end.clone()));
            }
        }
        if !names.insert(&joint.name) {
            return refuse(Error::DuplicateName);
        }
        if let Some(first_joint) = joint_above.insert(&joint.child.link, &joint.name) {
            return refuse(Error::SecondParent {
                child: joint.child.link.clone(),
                first_joint: first_joint.clone(),
            });
        }
    }
    Ok(joint_above)
}
