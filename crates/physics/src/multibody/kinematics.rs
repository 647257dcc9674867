//! The frames and motions that the engine works out, for forces and constraints to read.

use super::layout::{Layout, Spatial};
use super::{Frame, Freedom, JointState};
use crate::Vec3;

/// Where everything is, for the `y` last located.
#[derive(Clone)]
pub(super) struct Kinematics {
    pub links: Vec<Frame>,
    pub joints: Vec<JointState>,
    /// One per degree of freedom, about its tree's reference point.
    pub motions: Vec<Spatial>,
    /// For a link on a coupling: where an ideal joint would hold it, moving as one with the parent.
    pub ideal: Vec<Frame>,
    /// For the axes of such a joint, their directions.
    pub measured: Vec<Freedom>,
}

impl Kinematics {
    #[inline]
    pub fn reference(&self, layout: &Layout, link: usize) -> Vec3 {
        self.links[layout.trees[layout.links[link].tree].root.0].origin
    }
}
