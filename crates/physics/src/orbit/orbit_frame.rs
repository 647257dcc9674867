//! The world's axes at one instant of an orbit, and free fall as they see it.

use super::OrbitingMass;
use super::earth::{EARTH_RATE_RAD_S, Gravity};
use crate::{Mat3, Vec3, Wrench};

/// Where the world's origin is on its orbit, and how its axes turn. Vectors are in world axes.
#[derive(Clone, Copy, Debug)]
pub struct OrbitFrame {
    /// The origin's distance from the Earth's centre.
    pub radius_m: f64,
    /// The origin's velocity against inertial space.
    pub velocity_m_s: Vec3,
    /// The angular velocity of the axes against inertial space.
    pub omega_rad_s: Vec3,
    /// The angular acceleration of the axes.
    pub alpha_rad_s2: Vec3,
    /// The unit vector along the Earth's axis, to the north.
    pub pole: Vec3,
    /// The Sun's position from the Earth's centre.
    pub sun_m: Vec3,
    pub(super) equator_from_world: Mat3,
    gravity: Gravity,
    origin_j2_m_s2: Vec3,
    has_gravity_gradient: bool,
}

impl OrbitFrame {
    /// Returns the frame of an origin that has this position and velocity, in equator axes.
    #[inline]
    pub(super) fn new(
        gravity: Gravity,
        has_gravity_gradient: bool,
        [position, velocity]: [Vec3; 2],
        sun_m: Vec3,
    ) -> Self {
        let radius_m = position.norm();
        let up = position / radius_m;
        let normal = up.cross(&velocity).normalize();
        let ahead = normal.cross(&up);
        let equator_from_world = Mat3::from_columns(&[up, ahead, normal]);
        let pole = Vec3::new(up.z, ahead.z, normal.z);
        let climb_m_s = velocity.dot(&up);
        let ahead_m_s = velocity.dot(&ahead);
        let velocity_m_s = Vec3::new(climb_m_s, ahead_m_s, 0.0);

        // The axes pitch about z as the origin goes round. J2 pulls the origin out of its plane,
        // which rolls that plane about x.
        let origin = Vec3::x() * radius_m;
        let j2 = gravity.j2_acceleration(origin, pole);
        let pitch_rad_s = ahead_m_s / radius_m;
        let roll_rad_s = j2.z / ahead_m_s;
        let ahead_m_s2 = j2.y - climb_m_s * pitch_rad_s;
        let normal_m_s3 = (gravity.gradient(origin, pole) * velocity_m_s).z - roll_rad_s * j2.y;
        let roll_rad_s2 = (normal_m_s3 - roll_rad_s * ahead_m_s2) / ahead_m_s;
        let pitch_rad_s2 = (ahead_m_s2 - climb_m_s * pitch_rad_s) / radius_m;
        Self {
            radius_m,
            velocity_m_s,
            omega_rad_s: Vec3::new(roll_rad_s, 0.0, pitch_rad_s),
            alpha_rad_s2: Vec3::new(roll_rad_s2, 0.0, pitch_rad_s2),
            pole,
            sun_m: equator_from_world.tr_mul(&sun_m),
            equator_from_world,
            gravity,
            origin_j2_m_s2: j2,
            has_gravity_gradient,
        }
    }

    /// Returns the vector from the Earth's centre to a point of the world.
    #[inline]
    pub fn offset_from_earth(&self, point_m: Vec3) -> Vec3 {
        point_m + Vec3::x() * self.radius_m
    }

    /// Returns the height of a point of the world above the ground.
    pub fn altitude_m(&self, point_m: Vec3) -> f64 {
        let from_earth = self.offset_from_earth(point_m);
        self.gravity.altitude_m(from_earth, self.pole)
    }

    /// Returns the velocity against inertial space of a point that moves in the world.
    #[inline]
    pub fn inertial_velocity(&self, point_m: Vec3, velocity_m_s: Vec3) -> Vec3 {
        self.velocity_m_s + velocity_m_s + self.omega_rad_s.cross(&point_m)
    }

    /// Returns the inertial velocity that a point of the world would have if it turned with the
    /// Earth.
    pub(super) fn corotating_velocity(&self, point_m: Vec3) -> Vec3 {
        self.pole.cross(&self.offset_from_earth(point_m)) * EARTH_RATE_RAD_S
    }

    /// Returns the position and the velocity in the world of a state in equator axes.
    pub(super) fn relative_state(&self, state: [Vec3; 2]) -> [Vec3; 2] {
        let [from_earth, velocity] = state.map(|vector| self.equator_from_world.tr_mul(&vector));
        let point_m = from_earth - Vec3::x() * self.radius_m;
        [
            point_m,
            velocity - self.inertial_velocity(point_m, Vec3::zeros()),
        ]
    }

    /// Returns the acceleration, seen from the world's axes, of a point on which only the Earth's
    /// gravity acts. It is exact at any distance from the origin.
    #[inline]
    pub(super) fn free_fall_acceleration(&self, point_m: Vec3, velocity_m_s: Vec3) -> Vec3 {
        let omega = self.omega_rad_s;
        let apparent = omega.cross(&(velocity_m_s * 2.0 + omega.cross(&point_m)))
            + self.alpha_rad_s2.cross(&point_m);
        self.gravity_difference(point_m) - apparent
    }

    /// Returns gravity at a point less gravity at the origin. Battin's form of Encke's method keeps
    /// the digits that subtracting the two would lose.
    #[inline]
    fn gravity_difference(&self, point_m: Vec3) -> Vec3 {
        let radius_m = self.radius_m;
        // The square of the point's distance from the Earth is 1 + q times the origin's.
        let q = (point_m.norm_squared() + 2.0 * radius_m * point_m.x) / (radius_m * radius_m);
        let cube_ratio = (1.0 + q) * (1.0 + q).sqrt();
        let cube_excess = q * (3.0 + q * (3.0 + q)) / (1.0 + cube_ratio);
        let central = (Vec3::x() * (radius_m * cube_excess) - point_m)
            * (self.gravity.gm_m3_s2 / (radius_m.powi(3) * cube_ratio));
        let from_earth = self.offset_from_earth(point_m);
        central + (self.gravity.j2_acceleration(from_earth, self.pole) - self.origin_j2_m_s2)
    }

    /// Returns the derivative of gravity with respect to position, at a point of the world.
    #[inline]
    pub(super) fn gravity_gradient(&self, point_m: Vec3) -> Mat3 {
        let from_earth = self.offset_from_earth(point_m);
        self.gravity.gradient(from_earth, self.pole)
    }

    /// Returns the load that gravity and the turning of the axes put on a rigid mass, about its
    /// centre.
    #[inline]
    pub(super) fn load(&self, mass: &OrbitingMass) -> Wrench {
        let frame_omega = self.omega_rad_s;
        let inertia = &mass.inertia;
        let momentum = inertia * (mass.omega + frame_omega) + mass.rotor_momentum;
        let mut torque = inertia * (mass.omega.cross(&frame_omega) - self.alpha_rad_s2)
            - mass.omega.cross(&(inertia * frame_omega))
            - frame_omega.cross(&momentum);
        if self.has_gravity_gradient {
            // For a point mass's gravity this is the textbook's 3·GM/r³·(r̂ × I·r̂).
            let product = self.gravity_gradient(mass.position) * inertia;
            let skew = product - product.transpose();
            torque += Vec3::new(skew.m23, skew.m31, skew.m12);
        }
        Wrench {
            force: self.free_fall_acceleration(mass.position, mass.velocity) * mass.mass_kg,
            torque,
        }
    }
}
