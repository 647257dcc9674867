//! Cuts a mechanism into trees, and numbers their degrees of freedom.

use super::Formalism;
use crate::{LinkId, MassProperties, Mat3, Mechanism, Vec3};
use nalgebra::Vector6;
use std::ops::Range;

/// `auto` takes minimal coordinates up to this mean number of freedoms between a freedom and its
/// root. That is a chain of thirteen freedoms, about where the curves of `cargo bench` cross.
const MINIMAL_UP_TO_MEAN_DEPTH: usize = 6;

/// Angular part first: a freedom's motion, or a load, about a tree's reference point.
pub(super) type Spatial = Vector6<f64>;

#[inline]
pub(super) fn spatial(angular: Vec3, linear: Vec3) -> Spatial {
    Spatial::new(
        angular.x, angular.y, angular.z, linear.x, linear.y, linear.z,
    )
}

#[inline]
pub(super) fn halves(vector: &Spatial) -> (Vec3, Vec3) {
    (
        Vec3::new(vector[0], vector[1], vector[2]),
        Vec3::new(vector[3], vector[4], vector[5]),
    )
}

/// About a tree's reference point, where inertias simply add.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Inertia {
    pub mass: f64,
    pub first_moment: Vec3,
    pub second_moment: Mat3,
}

impl Inertia {
    /// `mass` is in world axes, with its centre measured from the reference point.
    #[inline]
    pub fn new(mass: &MassProperties) -> Self {
        Self {
            mass: mass.mass_kg,
            first_moment: mass.com_m * mass.mass_kg,
            second_moment: mass.inertia_about(Vec3::zeros()),
        }
    }

    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.mass += other.mass;
        self.first_moment += other.first_moment;
        self.second_moment += other.second_moment;
    }

    #[inline]
    pub fn momentum(&self, motion: &Spatial) -> Spatial {
        let (omega, velocity) = halves(motion);
        spatial(
            self.second_moment * omega + self.first_moment.cross(&velocity),
            velocity * self.mass - self.first_moment.cross(&omega),
        )
    }
}

/// One degree of freedom. A link's last one carries its inertia.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dof {
    pub parent: Option<usize>,
    pub link: usize,
    /// How many lie between it and its tree's root.
    pub depth: usize,
    pub armature: f64,
}

/// Links that ideal joints hold together.
#[derive(Clone, Debug)]
pub struct Subsystem {
    pub root: LinkId,
    pub links: Vec<LinkId>,
    pub dofs: Range<usize>,
    /// Never `Auto`.
    pub formalism: Formalism,
}

#[derive(Clone, Debug, Default)]
pub(super) struct LinkPlace {
    pub tree: usize,
    /// Empty for a fixed root. A free link has three of velocity, then three of angular velocity.
    pub dofs: Range<usize>,
    /// For a free link, where its position and rotation vector start among the positions.
    pub free: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Layout {
    pub trees: Vec<Subsystem>,
    pub links: Vec<LinkPlace>,
    pub dofs: Vec<Dof>,
    /// `None` for the axis of a coupling, which is only measured.
    pub axis_dofs: Vec<Option<usize>>,
    /// The axes', then those of the free links.
    pub positions: usize,
}

pub fn subsystems(mechanism: &Mechanism) -> Vec<Subsystem> {
    Layout::new(mechanism).trees
}

impl Layout {
    pub fn new(mechanism: &Mechanism) -> Self {
        let linkage = &mechanism.linkage;
        let (mut members, mut links) = (
            vec![vec![0]],
            vec![LinkPlace::default(); mechanism.links.len()],
        );
        for (joint, link) in linkage.joints.iter().zip(1..) {
            links[link].tree = if joint.is_loose() {
                members.len()
            } else {
                links[joint.parent.0].tree
            };
            members.resize(members.len().max(links[link].tree + 1), Vec::new());
            members[links[link].tree].push(link);
        }
        let axes = linkage.axes.len();
        let mut layout = Self {
            trees: Vec::new(),
            links,
            dofs: Vec::new(),
            axis_dofs: vec![None; axes],
            positions: axes,
        };
        for tree in members {
            let first = layout.dofs.len();
            tree.iter()
                .for_each(|&link| layout.add_link(mechanism, link));
            let dofs = first..layout.dofs.len();
            let is_shallow = layout.dofs[first..]
                .iter()
                .map(|dof| dof.depth)
                .sum::<usize>()
                <= MINIMAL_UP_TO_MEAN_DEPTH * dofs.len();
            let formalism = match linkage.formalisms.get(tree[0]).copied().unwrap_or_default() {
                Formalism::Auto if is_shallow => Formalism::Minimal,
                Formalism::Auto => Formalism::Recursive,
                chosen => chosen,
            };
            layout.trees.push(Subsystem {
                root: LinkId(tree[0]),
                links: tree.into_iter().map(LinkId).collect(),
                dofs,
                formalism,
            });
        }
        layout
    }

    fn add_link(&mut self, mechanism: &Mechanism, link: usize) {
        let first = self.dofs.len();
        let add = |dofs: &mut Vec<Dof>, above: Option<usize>, armature: f64| {
            let parent = if dofs.len() == first {
                above
            } else {
                Some(dofs.len() - 1)
            };
            dofs.push(Dof {
                parent,
                link,
                depth: parent.map_or(0, |parent| dofs[parent].depth + 1),
                armature,
            });
        };
        match link
            .checked_sub(1)
            .map(|index| &mechanism.linkage.joints[index])
        {
            None if mechanism.fixed => {}
            Some(joint) if !joint.is_loose() => {
                let above = self.last_dof(joint.parent.0);
                for axis in joint.axes() {
                    self.axis_dofs[axis] = Some(self.dofs.len());
                    add(&mut self.dofs, above, mechanism.linkage.axes[axis].armature);
                }
            }
            _ => {
                (0..6).for_each(|_| add(&mut self.dofs, None, 0.0));
                self.links[link].free = Some(self.positions);
                self.positions += 6;
            }
        }
        self.links[link].dofs = first..self.dofs.len();
    }

    #[inline]
    pub fn last_dof(&self, link: usize) -> Option<usize> {
        self.links[link].dofs.clone().next_back()
    }
}
