//! Looks up where a tf frame is in the world, for goals that are given in one.

use super::frames::{moving_body_frames, moving_frames, static_body_frames, static_frames};
use super::inputs::{is_world_frame, pose};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::{self as msg, TransformStamped};
use lodestone_model::World;
use lodestone_physics::Pose;
use lodestone_sim::Tick;
use std::collections::HashMap;

/// The frames that are known at one time, each with its parent.
#[derive(Clone, Default)]
pub struct FrameTree(HashMap<String, ParentLink>);

#[derive(Clone)]
struct ParentLink {
    parent: String,
    parent_from_child: Pose,
}

impl FrameTree {
    /// Adds frames, in place of any of the same names. One whose pose is invalid is left out.
    pub fn add(&mut self, transforms: &[TransformStamped]) {
        for stamped in transforms {
            let msg::Vector3 { x, y, z } = stamped.transform.translation;
            let Ok(parent_from_child) = pose(&msg::Pose {
                position: msg::Point { x, y, z },
                orientation: stamped.transform.rotation.clone(),
            }) else {
                continue;
            };
            let link = ParentLink {
                parent: without_slash(&stamped.header.frame_id).into(),
                parent_from_child,
            };
            self.0
                .insert(without_slash(&stamped.child_frame_id).into(), link);
        }
    }

    /// Adds the frames that the simulation publishes, as they are in `tick`. A body that no tick has
    /// held yet is where it starts.
    pub fn add_simulation(&mut self, world: &World, tick: Option<&Tick>) {
        let now = Time::default();
        if let Some(tick) = tick.filter(|tick| tick.revision == world.revision) {
            self.add(&static_frames(world, tick, &now).transforms);
            return self.add(&moving_frames(world, tick, &now).transforms);
        }
        let mut transforms = Vec::new();
        for (id, body) in world.present() {
            let state = tick.and_then(|tick| tick.states.get(id.0));
            let state = state.unwrap_or(&body.start.state);
            moving_body_frames(&mut transforms, body, state, &now);
            static_body_frames(&mut transforms, world, body, &now);
        }
        self.add(&transforms);
    }

    /// Returns the pose of a frame in the world, or `None` unless frames link the two. The world's
    /// frame need not be the root of the tree.
    pub fn in_world(&self, frame: &str) -> Option<Pose> {
        if is_world_frame(frame) {
            return Some(Pose::identity());
        }
        let (root, root_from_frame) = self.in_root(without_slash(frame))?;
        let (world_root, root_from_world) = self.in_root(super::WORLD_FRAME)?;
        (root == world_root).then(|| root_from_world.inverse() * root_from_frame)
    }

    /// Returns the root of a frame's tree and the frame's pose in it, or `None` if its parents loop.
    fn in_root<'a>(&'a self, frame: &'a str) -> Option<(&'a str, Pose)> {
        let mut ancestor = frame;
        let mut ancestor_from_frame = Pose::identity();
        for _ in 0..=self.0.len() {
            let Some(link) = self.0.get(ancestor) else {
                return Some((ancestor, ancestor_from_frame));
            };
            ancestor = &link.parent;
            ancestor_from_frame = link.parent_from_child * ancestor_from_frame;
        }
        None
    }
}

/// ROS 1 allowed a slash before a frame's name, and it meant nothing.
fn without_slash(frame: &str) -> &str {
    frame.trim_start_matches('/')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::convert::{header, transform};
    use lodestone_physics::Vec3;
    use std::f64::consts::FRAC_PI_2;

    fn tree(links: &[(&str, &str, Pose)]) -> FrameTree {
        let mut tree = FrameTree::default();
        for (parent, child, pose) in links {
            let parent = header(&Time::default(), *parent);
            tree.add(&[transform(parent, child.to_string(), pose)]);
        }
        tree
    }

    #[test]
    fn a_frame_is_found_through_its_parents_and_through_a_root_above_the_world() {
        let turned = Pose::new(Vec3::x(), Vec3::z() * FRAC_PI_2);
        let ahead = Pose::translation(2.0, 0.0, 0.0);
        let frames = tree(&[
            ("/world", "rack", turned),
            ("rack", "/tag", ahead),
            ("map", "world", ahead),
            ("map", "hatch", Pose::identity()),
        ]);
        let position = |frame| frames.in_world(frame).unwrap().translation.vector;
        assert!((position("tag") - Vec3::new(1.0, 2.0, 0.0)).norm() < 1e-12);
        assert!((position("hatch") - Vec3::new(-2.0, 0.0, 0.0)).norm() < 1e-12);
    }

    #[test]
    fn a_frame_that_is_unknown_apart_or_in_a_loop_is_not_found() {
        let same = Pose::identity();
        let frames = tree(&[("a", "b", same), ("b", "a", same), ("island", "c", same)]);
        for frame in ["a", "c", "island", "nowhere"] {
            assert_eq!(frames.in_world(frame), None, "{frame}");
        }
    }
}
