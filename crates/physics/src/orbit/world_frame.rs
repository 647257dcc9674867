//! The frame that a world's states are in.

use super::OrbitFrame;
use crate::multibody::MovingFrame;
use crate::{MassProperties, Mat3, Quat, Vec3, Wrench};

/// How the world's axes differ, at one instant, from inertial axes with no gravity, which are the
/// default.
///
/// Forces, inertial sensors and totals of energy all ask this one value, so that they agree.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorldFrame {
    /// The gravity that is the same everywhere.
    pub gravity_m_s2: Vec3,
    /// Where the axes are and how they turn, if they go round an orbit.
    pub orbit: Option<OrbitFrame>,
}

impl WorldFrame {
    /// Returns whether the axes go round an orbit.
    pub fn is_in_orbit(&self) -> bool {
        self.orbit.is_some()
    }

    /// Returns the acceleration that the orbit gives a free point, or zero if there is no orbit.
    #[inline]
    pub fn orbit_acceleration(&self, position: Vec3, velocity: Vec3) -> Vec3 {
        match &self.orbit {
            Some(orbit) => orbit.free_fall_acceleration(position, velocity),
            None => Vec3::zeros(),
        }
    }

    /// Returns the angular velocity of the axes against inertial space, in rad/s.
    pub fn omega(&self) -> Vec3 {
        match &self.orbit {
            Some(orbit) => orbit.omega_rad_s,
            None => Vec3::zeros(),
        }
    }

    /// Returns the acceleration, seen from these axes, of a point on which only gravity acts.
    pub fn free_fall_acceleration(&self, position: Vec3, velocity: Vec3) -> Vec3 {
        match &self.orbit {
            Some(orbit) => self.gravity_m_s2 + orbit.free_fall_acceleration(position, velocity),
            None => self.gravity_m_s2,
        }
    }

    /// Returns by how much gravity at a short `offset_m` from `position` exceeds gravity there.
    pub fn tidal_acceleration(&self, position: Vec3, offset_m: Vec3) -> Vec3 {
        match &self.orbit {
            Some(orbit) => orbit.gravity_gradient(position) * offset_m,
            None => Vec3::zeros(),
        }
    }

    /// Returns what becomes of `attitude` in a short `elapsed_s`, seen from these axes, if it does
    /// not turn in inertial space.
    pub fn inertially_fixed_attitude(&self, attitude: Quat, elapsed_s: f64) -> Quat {
        match &self.orbit {
            Some(orbit) => Quat::new(orbit.omega_rad_s * -elapsed_s) * attitude,
            None => attitude,
        }
    }

    /// Returns the potential energy of a mass in the uniform gravity. It is zero at the origin.
    pub fn potential_j(&self, mass_kg: f64, position: Vec3) -> f64 {
        -(mass_kg * self.gravity_m_s2.dot(&position))
    }

    /// Returns the load that an orbit puts on a rigid mass, about its centre, or zero if there is
    /// no orbit. It has the Earth's gravity, and the apparent load of the turning axes.
    #[inline]
    pub fn orbit_load(&self, mass: &OrbitingMass) -> Wrench {
        match &self.orbit {
            Some(orbit) => orbit.load(mass),
            None => Wrench::default(),
        }
    }
}

/// A rigid mass and its motion. Everything is in world axes, and relative to the world's frame.
pub struct OrbitingMass {
    /// The mass itself.
    pub mass_kg: f64,
    /// The inertia about the centre of mass, in kg·m².
    pub inertia: Mat3,
    /// The position of the centre of mass, in metres.
    pub position: Vec3,
    /// The velocity of the centre of mass, in m/s.
    pub velocity: Vec3,
    /// The angular velocity, in rad/s.
    pub omega: Vec3,
    /// The angular momentum of the rotors that the mass carries, in N·m·s.
    pub rotor_momentum: Vec3,
}

impl OrbitingMass {
    /// Returns a mass with no rotors that is given in `frame`, and moves with it.
    pub(crate) fn on_frame(mass: &MassProperties, frame: &MovingFrame) -> Self {
        let position = frame.point(mass.com_m);
        Self {
            mass_kg: mass.mass_kg,
            inertia: mass.rotated(&frame.axes).inertia_kg_m2,
            position,
            velocity: frame.velocity_at(position),
            omega: frame.omega,
            rotor_momentum: Vec3::zeros(),
        }
    }
}
