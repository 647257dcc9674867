//! Cuts a mechanism into trees, and numbers their degrees of freedom.

use super::Formalism;
use crate::{LinkId, Mechanism};
use std::ops::Range;

/// The formalism `auto` takes CRBA up to this mean depth of a tree's DOFs. That is a chain of
/// thirteen, about where the curves of `cargo bench` cross.
const MINIMAL_UP_TO_MEAN_DEPTH: usize = 6;

/// One degree of freedom. The last one of a link carries that link's inertia.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dof {
    /// The next DOF toward the tree's root, which always has a lower index.
    pub parent: Option<usize>,
    /// The link that the DOF belongs to.
    pub link: usize,
    /// How many DOFs lie between this one and its tree's root.
    pub depth: usize,
    /// The inertia that moves with this DOF alone.
    pub armature: f64,
}

/// A kinematic tree: links that ideal joints hold together.
#[derive(Clone, Debug)]
pub struct KinematicTree {
    /// The tree's first link, which is free or fixed to the world.
    pub root: LinkId,
    /// All links of the tree, each after its parent.
    pub links: Vec<LinkId>,
    /// The indices of the tree's degrees of freedom among the mechanism's.
    pub dofs: Range<usize>,
    /// The algorithm that solves the tree, which is never [`Formalism::Auto`].
    pub formalism: Formalism,
}

/// Where one link's coordinates lie.
#[derive(Clone, Debug, Default)]
pub(super) struct LinkIndices {
    /// The index of the link's tree.
    pub tree: usize,
    /// The link's DOFs. A fixed root has none. A free link has three of velocity, then three of
    /// angular velocity.
    pub dofs: Range<usize>,
    /// For a free link, the index among the positions of its origin. Its rotation vector follows.
    pub free_pose: Option<usize>,
}

/// The trees of a mechanism, and the numbering of its coordinates.
#[derive(Clone)]
pub(super) struct TreeLayout {
    /// The trees: that of the root link, then one for each other free link.
    pub trees: Vec<KinematicTree>,
    /// The coordinates of each link.
    pub links: Vec<LinkIndices>,
    /// All degrees of freedom, tree by tree.
    pub dofs: Vec<Dof>,
    /// The DOF of each axis. The axis of a coupling has none, since it is only measured.
    pub axis_dofs: Vec<Option<usize>>,
    /// The number of position coordinates: one for each axis, then six for each free link.
    pub position_count: usize,
}

/// Returns the kinematic trees that a mechanism is cut into.
pub fn kinematic_trees(mechanism: &Mechanism) -> Vec<KinematicTree> {
    TreeLayout::new(mechanism).trees
}

impl TreeLayout {
    /// Cuts a mechanism into trees, and chooses the formalism of each.
    pub fn new(mechanism: &Mechanism) -> Self {
        let linkage = &mechanism.linkage;
        let mut links = vec![LinkIndices::default(); mechanism.links.len()];
        let mut members = vec![vec![0]];
        for (joint, link) in linkage.joints.iter().zip(1..) {
            let mut tree = links[joint.parent.0].tree;
            if joint.has_free_child() {
                tree = members.len();
                members.push(Vec::new());
            }
            links[link].tree = tree;
            members[tree].push(link);
        }
        let axes = linkage.axes.len();
        let mut layout = Self {
            trees: Vec::new(),
            links,
            dofs: Vec::new(),
            axis_dofs: vec![None; axes],
            position_count: axes,
        };
        for tree in members {
            let first = layout.dofs.len();
            for &link in &tree {
                layout.add_link(mechanism, link);
            }
            let dofs = first..layout.dofs.len();
            let total_depth: usize = layout.dofs[first..].iter().map(|dof| dof.depth).sum();
            let is_shallow = total_depth <= MINIMAL_UP_TO_MEAN_DEPTH * dofs.len();
            let formalism = match linkage.formalisms.get(tree[0]).copied().unwrap_or_default() {
                Formalism::Auto if is_shallow => Formalism::Minimal,
                Formalism::Auto => Formalism::Recursive,
                chosen => chosen,
            };
            layout.trees.push(KinematicTree {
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
        match mechanism.linkage.parent_joint(link) {
            None if mechanism.fixed => {}
            Some(joint) if !joint.has_free_child() => {
                let mut parent = self.last_dof(joint.parent.0);
                for axis in joint.axes() {
                    let armature = mechanism.linkage.axes[axis].armature;
                    parent = Some(self.add_dof(link, parent, armature));
                    self.axis_dofs[axis] = parent;
                }
            }
            _ => {
                let mut parent = None;
                for _ in 0..6 {
                    parent = Some(self.add_dof(link, parent, 0.0));
                }
                self.links[link].free_pose = Some(self.position_count);
                self.position_count += 6;
            }
        }
        self.links[link].dofs = first..self.dofs.len();
    }

    /// Appends a DOF, and returns its index.
    fn add_dof(&mut self, link: usize, parent: Option<usize>, armature: f64) -> usize {
        let depth = parent.map_or(0, |parent| self.dofs[parent].depth + 1);
        self.dofs.push(Dof {
            parent,
            link,
            depth,
            armature,
        });
        self.dofs.len() - 1
    }

    /// Returns the tree that a link belongs to.
    #[inline]
    pub fn tree_of(&self, link: usize) -> &KinematicTree {
        &self.trees[self.links[link].tree]
    }

    /// Returns the DOF that carries a link, or `None` for a fixed root.
    #[inline]
    pub fn last_dof(&self, link: usize) -> Option<usize> {
        self.links[link].dofs.clone().next_back()
    }
}
