//! What a satellite in formation measures of the stars and of a neighbour.
//!
//! The formation chooses the neighbour, so it takes these measurements itself.

use crate::noise::{Noise, NoiseStream};
use lodestone_model::{RangingSpec, World};
use lodestone_physics::{BodyId, Quat, Vec3};

/// One measurement by a satellite's star tracker and its ranging.
pub struct RangingReading {
    /// The satellite's attitude in the world.
    pub attitude: Quat,
    /// The vector from its centre of mass to the neighbour's, in its own axes.
    pub to_neighbour_m: Vec3,
}

impl RangingReading {
    /// Measures for a body that truly has `attitude`, and a neighbour at `to_neighbour_m` in world axes.
    pub fn take(
        world: &World,
        body: BodyId,
        tick: u64,
        spec: &RangingSpec,
        attitude: Quat,
        to_neighbour_m: Vec3,
    ) -> Self {
        let mut noise = Noise::new(world, body, tick, NoiseStream::for_sensor("ranging"));
        let measured_attitude =
            attitude * Quat::new(noise.normal_vector() * spec.attitude_noise_rad);
        let bearing_error = Quat::new(noise.normal_vector() * spec.bearing_noise_rad);
        let direction = to_neighbour_m.try_normalize(0.0).unwrap_or_default();
        let range_m = to_neighbour_m.norm() + noise.standard_normal() * spec.range_noise_m;
        Self {
            attitude: measured_attitude,
            to_neighbour_m: bearing_error * attitude.inverse() * direction * range_m,
        }
    }
}
