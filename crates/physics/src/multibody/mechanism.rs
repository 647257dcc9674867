//! The constant description of a body: its links, and what joins them.

use super::{Linkage, MovingFrame, SelfCollision};
use crate::contact::{Collider, DockingHardware, Manifold, PlacedShape, Shape};
use crate::{BodyState, LinkId, LinkState, MassProperties};
use serde::{Deserialize, Serialize};

/// The constant part of one body: its links, and the joints and elements between them. Loads, coils
/// and shapes attach to its links.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mechanism {
    /// Whether the root link is welded to the world.
    pub fixed: bool,
    /// The body's links: the root first, and a parent before its children. Links that are welded
    /// together are merged into one.
    pub links: Vec<Link>,
    /// The joints and the elements that act between links. It is empty for a single rigid body.
    pub linkage: Linkage,
    /// The docking ports, latches and load sensors that are mounted on the links.
    pub docking: DockingHardware,
    /// Which of the body's own links collide with each other, if any do.
    pub self_collision: Option<SelfCollision>,
}

/// One rigid part of a body.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// The link's mass, centre of mass and inertia, in the link's frame.
    pub mass: MassProperties,
    /// The shapes with which the link touches others.
    pub colliders: Vec<Collider>,
}

impl Link {
    /// Returns a bound on how far the link's shapes reach from its centre of mass. Planes do not
    /// count, and a link with no other shapes gives `None`.
    pub fn reach_m(&self) -> Option<f64> {
        let bounded = self
            .colliders
            .iter()
            .filter(|collider| collider.shape != Shape::Plane);
        let reaches = bounded.map(|collider| {
            let offset = collider.link_from_shape.translation.vector - self.mass.com_m;
            offset.norm() + collider.shape.bounding_radius()
        });
        reaches.reduce(f64::max)
    }
}

impl Mechanism {
    /// Returns a body of one link.
    pub fn rigid(mass: MassProperties, colliders: Vec<Collider>, fixed: bool) -> Self {
        Self {
            fixed,
            links: vec![Link { mass, colliders }],
            linkage: Linkage::default(),
            docking: DockingHardware::default(),
            self_collision: None,
        }
    }

    /// Returns the body's root link.
    pub fn root(&self) -> &Link {
        &self.links[LinkId::ROOT.0]
    }

    /// Returns whether no part of the body can move: it is fixed, and has no joints.
    pub fn is_immovable(&self) -> bool {
        self.fixed && self.linkage.joints.is_empty()
    }

    /// Returns whether `link` is welded to the world.
    pub fn is_still(&self, link: LinkId) -> bool {
        self.fixed && link == LinkId::ROOT
    }

    /// Returns the mass of the links that can move, or infinity if none can.
    pub fn mass_kg(&self) -> f64 {
        if self.is_immovable() {
            return f64::INFINITY;
        }
        let movable = &self.links[usize::from(self.fixed)..];
        movable.iter().map(|link| link.mass.mass_kg).sum()
    }

    /// Returns the pose and the velocities of every link, by forward kinematics. Free links are
    /// where `state` says. Any that it lacks are where their joints would put them.
    pub fn link_states(&self, state: &BodyState) -> Vec<LinkState> {
        let mut links = vec![state.root()];
        let mut loose = state.linkage.free_links.iter();
        for joint in &self.linkage.joints {
            let stored = if joint.has_free_child() {
                loose.next()
            } else {
                None
            };
            if let Some(link) = stored {
                links.push(*link);
            } else {
                let parent = MovingFrame::from(&links[joint.parent.0]);
                let axes = &state.linkage.joints[joint.axes()];
                links.push(parent.across_joint(joint, axes, |_, _, _| {}).state());
            }
        }
        links
    }

    /// Returns one entry of [`Self::link_states`], without allocating.
    #[inline]
    pub fn link_state(&self, state: &BodyState, link: LinkId) -> LinkState {
        if link == LinkId::ROOT {
            state.root()
        } else {
            self.child_state(state, link.0 - 1)
        }
    }

    /// Returns the state of the link that the joint with this index carries.
    fn child_state(&self, state: &BodyState, joint_index: usize) -> LinkState {
        let joints = &self.linkage.joints;
        let joint = &joints[joint_index];
        if joint.has_free_child() {
            let earlier = joints[..joint_index]
                .iter()
                .filter(|joint| joint.has_free_child());
            if let Some(link) = state.linkage.free_links.get(earlier.count()) {
                return *link;
            }
        }
        let parent = MovingFrame::from(&self.link_state(state, joint.parent));
        let axes = &state.linkage.joints[joint.axes()];
        parent.across_joint(joint, axes, |_, _, _| {}).state()
    }

    /// Returns the body's collision shapes, placed in the world.
    pub fn shapes(&self, state: &BodyState) -> Vec<PlacedShape<'_>> {
        let mut shapes = Vec::new();
        for (link, link_state) in self.links.iter().zip(self.link_states(state)) {
            let frame = MovingFrame::from(&link_state);
            shapes.extend(link.colliders.iter().map(|shape| shape.placed(&frame)));
        }
        shapes
    }

    /// Returns each collider with its link, in the order of [`Self::shapes`].
    pub(super) fn colliders(&self) -> impl Iterator<Item = (LinkId, &Collider)> {
        let links = (0..).map(LinkId).zip(&self.links);
        links.flat_map(|(id, link)| link.colliders.iter().map(move |collider| (id, collider)))
    }

    /// Returns the depth and the two surfaces of each overlap between a shape of this body and one
    /// of `other`. Pairs in which neither shape can move are left out.
    pub fn overlaps(
        &self,
        state: &BodyState,
        other: &Self,
        other_state: &BodyState,
    ) -> Vec<(f64, [usize; 2])> {
        let other_shapes = other.shapes(other_state);
        let mut manifold = Manifold::default();
        let mut overlaps = Vec::new();
        for ((link_a, a), shape_a) in self.colliders().zip(self.shapes(state)) {
            for ((link_b, b), shape_b) in other.colliders().zip(&other_shapes) {
                if (self.is_still(link_a) && other.is_still(link_b)) || !a.may_touch(b) {
                    continue;
                }
                let depth_m = manifold.find(&shape_a, shape_b);
                if depth_m > 0.0 {
                    overlaps.push((depth_m, [a.surface, b.surface]));
                }
            }
        }
        overlaps
    }

    /// Puts each free link where its joint's values say, moving with its parent.
    pub fn place_free_links(&self, state: &mut BodyState) {
        state.linkage.free_links.clear();
        let links = self.link_states(state);
        for (joint, link) in self.linkage.joints.iter().zip(&links[1..]) {
            if joint.has_free_child() {
                state.linkage.free_links.push(*link);
            }
        }
    }

    /// Returns the mass properties of all links with the joints locked, in the root link's frame.
    pub fn locked_mass(&self, state: &BodyState) -> MassProperties {
        if self.links.len() == 1 {
            return self.root().mass;
        }
        let root_from_world = state.pose.inverse();
        let others = self.links.iter().zip(self.link_states(state)).skip(1);
        others.fold(self.root().mass, |sum, (link, link_state)| {
            sum.joined(&link.mass.transformed(&(root_from_world * link_state.pose)))
        })
    }
}

impl AsRef<Self> for Mechanism {
    fn as_ref(&self) -> &Self {
        self
    }
}
