//! What acts on a body, besides contact.

use crate::multibody::{Road, Signal};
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
    /// Between those, it changes steadily but for these rotors.
    pub rotor_stops: Vec<RotorStop>,
    /// Goals and inputs that change within the tick.
    pub signals: Vec<Signal>,
    pub road: Road,
    pub bearing: Option<Bearing>,
    /// Of the world's axes about z, if they go round an orbit.
    pub orbit_rad_s: Option<f64>,
    /// Whether to keep the greatest position and velocity that each joint has in the sub-steps.
    pub keeps_joint_peaks: bool,
}

/// A rotor that reaches its last speed before the tick ends.
#[derive(Clone, Copy, Debug)]
pub struct RotorStop {
    /// Of its angular momentum over the tick, in the root link's axes.
    pub change: Vec3,
    /// The share of the tick that this takes.
    pub share: f64,
}

impl Loads {
    /// The rotors' angular momentum, when a share `progress` of the tick has passed.
    #[inline(always)]
    pub(super) fn rotors(&self, progress: f64) -> Vec3 {
        let mut momentum =
            self.rotor_momentum[0] * (1.0 - progress) + self.rotor_momentum[1] * progress;
        for stop in &self.rotor_stops {
            momentum += stop.change * ((progress / stop.share).min(1.0) - progress);
        }
        momentum
    }

    /// The greater of the rotors' angular momenta at the two ends of the tick.
    pub(super) fn most_rotor_momentum(&self) -> f64 {
        self.rotor_momentum[0]
            .norm_squared()
            .max(self.rotor_momentum[1].norm_squared())
            .sqrt()
    }

    /// The derivative of [`Self::rotors`] by `progress`.
    pub(super) fn rotors_slope(&self, progress: f64) -> Vec3 {
        let mut slope = self.rotor_momentum[1] - self.rotor_momentum[0];
        for stop in &self.rotor_stops {
            slope -= stop.change;
            if progress < stop.share {
                slope += stop.change / stop.share;
            }
        }
        slope
    }

    /// The longest step from `time_s` into the tick that cannot miss a signal's waves.
    pub(super) fn longest_step_s(&self, time_s: f64) -> f64 {
        self.signals
            .iter()
            .map(|signal| signal.longest_step_s(time_s))
            .fold(f64::INFINITY, f64::min)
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
        Self {
            height_m: state.position().z,
            normal_link: state.pose.rotation.inverse() * Vec3::z(),
        }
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
        Self {
            link,
            part: 0,
            offset: Vec3::zeros(),
            wrench,
            axes,
        }
    }

    /// In world axes about the centre of mass. `turned` takes the link's axes to the world's.
    #[inline(always)]
    pub(super) fn in_world(&self, turned: impl Fn(Vec3) -> Vec3) -> Wrench {
        let Wrench { force, torque } = self.wrench;
        let wrench = if self.axes == Axes::World {
            self.wrench
        } else {
            Wrench {
                force: turned(force),
                torque: turned(torque),
            }
        };
        if self.offset == Vec3::zeros() {
            wrench
        } else {
            wrench.shifted(-turned(self.offset))
        }
    }
}
