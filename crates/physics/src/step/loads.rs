//! What acts on a body, besides contact.

use crate::multibody::Road;
use crate::{BodyState, LinkId, Vec3, Wrench};

/// What acts on one body throughout a tick, besides contact.
#[derive(Clone, Debug, Default)]
pub struct Loads {
    pub on_links: Vec<LinkLoad>,
    pub gravity_m_s2: Vec3,
    /// Air drag on the root link is this times its speed squared.
    pub drag_kg_m: f64,
    /// Angular momentum of rotors in the root link's axes, at the start and the end of the tick.
    pub rotor_momentum: [Vec3; 2],
    pub road: Road,
    pub bearing: Option<Bearing>,
    /// Of the world's axes about z, if they go round an orbit.
    pub orbit_rad_s: Option<f64>,
}

impl Loads {
    /// `progress` is the share of the tick that has passed.
    #[inline(always)]
    pub(super) fn rotors(&self, progress: f64) -> Vec3 {
        self.rotor_momentum[0] * (1.0 - progress) + self.rotor_momentum[1] * progress
    }
}

/// An air bearing with no friction. It lets a body move along world x and y, and turn about z.
#[derive(Clone, Copy, Debug)]
pub struct Bearing {
    /// Of the root link's origin.
    pub height_m: f64,
    /// World z, in the root link's axes.
    pub normal_link: Vec3,
}

impl Bearing {
    /// One that holds a body as it is.
    pub fn under(state: &BodyState) -> Self {
        Self { height_m: state.position().z, normal_link: state.pose.rotation.inverse() * Vec3::z() }
    }
}

/// A load on a link.
#[derive(Clone, Copy, Debug)]
pub struct LinkLoad {
    pub link: LinkId,
    /// As [`crate::contact::Collider::part`], if that is known, and otherwise zero.
    pub part: usize,
    /// From the link's centre of mass to where the wrench is about, in the link's axes.
    pub offset: Vec3,
    pub wrench: Wrench,
    pub axes: Axes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axes {
    #[default]
    World,
    /// The load turns with the link.
    Body,
}

impl LinkLoad {
    pub fn about_com(link: LinkId, wrench: Wrench, axes: Axes) -> Self {
        Self { link, part: 0, offset: Vec3::zeros(), wrench, axes }
    }

    /// In world axes about the centre of mass. `turned` takes the link's axes to the world's.
    #[inline(always)]
    pub(super) fn in_world(&self, turned: impl Fn(Vec3) -> Vec3) -> Wrench {
        let Wrench { force, torque } = self.wrench;
        let wrench = if self.axes == Axes::World {
            self.wrench
        } else {
            Wrench { force: turned(force), torque: turned(torque) }
        };
        if self.offset == Vec3::zeros() { wrench } else { wrench.shifted(-turned(self.offset)) }
    }
}
