//! The Sun's light at a point in orbit, and the Earth's shadow.

use super::{EQUATOR_RADIUS_M, OrbitFrame};
use crate::Vec3;
use sofars::consts::{CMPS as LIGHT_M_S, DAU as ASTRONOMICAL_UNIT_M};
use std::f64::consts::PI;

/// The Sun's irradiance at one astronomical unit.
const SOLAR_CONSTANT_W_M2: f64 = 1361.0;
const SUN_RADIUS_M: f64 = 6.957e8;

/// The Sun's light at one point.
#[derive(Clone, Copy, Debug)]
pub struct Sunlight {
    /// The unit vector toward the Sun, in world axes.
    pub direction: Vec3,
    /// The share of the Sun's disc that the Earth does not hide: 0 in eclipse, and 1 by day.
    pub visible_share: f64,
    /// The power that falls on a square metre which faces the Sun.
    pub irradiance_w_m2: f64,
}

impl Sunlight {
    /// Returns the light at a point of the world. For its shadow the Earth is a sphere with no air.
    pub fn at(frame: &OrbitFrame, point_m: Vec3, has_eclipses: bool) -> Self {
        let from_earth = frame.offset_from_earth(point_m);
        let to_sun = frame.sun_m - from_earth;
        let distance_m = to_sun.norm();
        let mut visible_share = 1.0;
        // Over the day side, the Earth is too far from the Sun's direction to hide it.
        if has_eclipses && to_sun.dot(&from_earth) < 0.0 {
            let sun_rad = (SUN_RADIUS_M / distance_m).asin();
            let earth_rad = (EQUATOR_RADIUS_M / from_earth.norm()).min(1.0).asin();
            let apart_rad = to_sun.angle(&-from_earth);
            visible_share -= overlap(sun_rad, earth_rad, apart_rad) / (PI * (sun_rad * sun_rad));
        }
        let unshaded_w_m2 = SOLAR_CONSTANT_W_M2 * (ASTRONOMICAL_UNIT_M / distance_m).powi(2);
        Self {
            direction: to_sun / distance_m,
            visible_share,
            irradiance_w_m2: unshaded_w_m2 * visible_share,
        }
    }

    /// Returns the force on a black area that faces the Sun.
    pub fn force_n(&self, area_m2: f64) -> Vec3 {
        self.direction * (-area_m2 * self.irradiance_w_m2 / LIGHT_M_S)
    }
}

/// Returns the area that two discs share, from their radii and the distance between their centres.
fn overlap(first: f64, second: f64, apart: f64) -> f64 {
    if apart >= first + second {
        return 0.0;
    }
    if apart <= (first - second).abs() {
        return PI * first.min(second).powi(2);
    }
    let to_chord = ((apart - second) * (apart + second) + first * first) / (2.0 * apart);
    let half_chord = (first * first - to_chord * to_chord).max(0.0).sqrt();
    first * first * half_chord.atan2(to_chord)
        + second * second * half_chord.atan2(apart - to_chord)
        - apart * half_chord
}
