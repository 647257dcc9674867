//! The loads of air and sunlight on a flat surface, and the power of its solar cells.

use super::{Airflow, Sunlight};
use crate::{LinkId, Mat3, Vec3};
use serde::{Deserialize, Serialize};

/// A thin, flat plate on a link. Air and light act on whichever side they meet, and nothing but the
/// Earth shades it. Each method is given the link's axes in the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// The link that carries the panel.
    pub link: LinkId,
    /// The centre of the panel, in the link's frame.
    pub centre_m: Vec3,
    /// The unit normal of the side that has the solar cells, in the link's axes.
    pub normal: Vec3,
    /// The area of one side.
    pub area_m2: f64,
    /// The drag coefficient, which multiplies the area that faces the flow.
    pub drag_coefficient: f64,
    /// The share of the light that the panel reflects, as a mirror does. It absorbs the rest.
    pub reflectance: f64,
    /// The share of the light on the cells that becomes electric power.
    pub efficiency: f64,
}

impl Panel {
    /// Returns the drag on the panel, in world axes.
    pub fn drag_n(&self, link_axes: &Mat3, airflow: &Airflow) -> Vec3 {
        let heading = airflow.velocity_m_s.try_normalize(0.0).unwrap_or_default();
        let frontal_m2 = self.area_m2 * (link_axes * self.normal).dot(&heading).abs();
        airflow.drag_n(self.drag_coefficient * frontal_m2)
    }

    /// Returns the force of sunlight on the panel, in world axes.
    pub fn sunlight_force_n(&self, link_axes: &Mat3, sunlight: &Sunlight) -> Vec3 {
        let normal = link_axes * self.normal;
        let if_black = sunlight.force_n(self.area_m2 * normal.dot(&sunlight.direction).abs());
        let if_mirror = normal * (2.0 * normal.dot(&if_black));
        if_black.lerp(&if_mirror, self.reflectance)
    }

    /// Returns the electric power of the panel's cells.
    pub fn power_w(&self, link_axes: &Mat3, sunlight: &Sunlight) -> f64 {
        let facing = (link_axes * self.normal).dot(&sunlight.direction).max(0.0);
        self.efficiency * sunlight.irradiance_w_m2 * self.area_m2 * facing
    }
}
