//! The results of forward kinematics, which forces and constraints read.

use super::layout::TreeLayout;
use super::spatial_algebra::SpatialVector;
use super::{AxisMotion, JointState, MovingFrame};
use crate::Vec3;

/// The poses and velocities of a mechanism's parts, for one state vector.
#[derive(Clone)]
pub(super) struct Kinematics {
    /// The frame of each link.
    pub links: Vec<MovingFrame>,
    /// The position and the velocity of each axis.
    pub joints: Vec<JointState>,
    /// The motion subspace S of each DOF: the spatial velocity that a unit rate of it causes, about
    /// its tree's reference point. These are the columns of every link's Jacobian.
    pub subspaces: Vec<SpatialVector>,
    /// For each link on a coupling, the frame in which an ideal joint would hold it, moving as one
    /// with the parent.
    pub ideal: Vec<MovingFrame>,
    /// For each axis of a coupling, its motion in world axes.
    pub coupled_axes: Vec<AxisMotion>,
}

impl Kinematics {
    /// Returns the reference point of a link's tree, which is the origin of that tree's root.
    #[inline]
    pub fn reference(&self, layout: &TreeLayout, link: usize) -> Vec3 {
        self.links[layout.tree_of(link).root.0].origin
    }
}
