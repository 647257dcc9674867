//! The air that a body meets in orbit.

use super::OrbitFrame;
use crate::Vec3;

/// The U.S. Standard Atmosphere of 1976: altitudes in km, and their densities in kg/m³.
const STANDARD_ATMOSPHERE: [(f64, f64); 28] = [
    (0.0, 1.225),
    (25.0, 4.008e-2),
    (30.0, 1.841e-2),
    (40.0, 3.996e-3),
    (50.0, 1.027e-3),
    (60.0, 3.097e-4),
    (70.0, 8.283e-5),
    (80.0, 1.846e-5),
    (90.0, 3.416e-6),
    (100.0, 5.604e-7),
    (110.0, 9.708e-8),
    (120.0, 2.222e-8),
    (130.0, 8.152e-9),
    (140.0, 3.831e-9),
    (150.0, 2.076e-9),
    (180.0, 5.194e-10),
    (200.0, 2.541e-10),
    (250.0, 6.073e-11),
    (300.0, 1.916e-11),
    (350.0, 7.014e-12),
    (400.0, 2.803e-12),
    (450.0, 1.184e-12),
    (500.0, 5.215e-13),
    (600.0, 1.137e-13),
    (700.0, 3.070e-14),
    (800.0, 1.136e-14),
    (900.0, 5.759e-15),
    (1000.0, 3.561e-15),
];

/// Returns the standard atmosphere's density. It is exponential between the table's altitudes, and
/// beyond its ends.
pub fn standard_density_kg_m3(altitude_m: f64) -> f64 {
    let altitude_km = altitude_m / 1e3;
    let above = STANDARD_ATMOSPHERE
        .partition_point(|&(row_km, _)| row_km <= altitude_km)
        .clamp(1, STANDARD_ATMOSPHERE.len() - 1);
    let (low_km, low_kg_m3) = STANDARD_ATMOSPHERE[above - 1];
    let (high_km, high_kg_m3) = STANDARD_ATMOSPHERE[above];
    low_kg_m3 * (high_kg_m3 / low_kg_m3).powf((altitude_km - low_km) / (high_km - low_km))
}

/// The air as a moving point meets it.
#[derive(Clone, Copy, Debug)]
pub struct Airflow {
    /// The density of the air.
    pub density_kg_m3: f64,
    /// The point's velocity through the air, in world axes.
    pub velocity_m_s: Vec3,
}

impl Airflow {
    /// Returns the flow of the standard atmosphere, which turns with the Earth, past a point that
    /// moves in the world.
    pub fn standard(frame: &OrbitFrame, point_m: Vec3, velocity_m_s: Vec3) -> Self {
        Self {
            density_kg_m3: standard_density_kg_m3(frame.altitude_m(point_m)),
            velocity_m_s: frame.inertial_velocity(point_m, velocity_m_s)
                - frame.corotating_velocity(point_m),
        }
    }

    /// Returns the drag F = −½·ρ·C_d·A·|v|·v, for the drag coefficient times the frontal area.
    #[inline]
    pub fn drag_n(&self, drag_area_m2: f64) -> Vec3 {
        let drag_kg_m = 0.5 * self.density_kg_m3 * drag_area_m2;
        -(self.velocity_m_s * (drag_kg_m * self.velocity_m_s.norm()))
    }
}
