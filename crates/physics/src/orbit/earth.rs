//! The Earth's gravity, shape and rotation.
//!
//! Orbits are computed in *equator axes*. They are inertial, and their z is the Earth's axis at the
//! epoch: the Celestial Intermediate Reference System of that date. The axis moves by only 20″ in a
//! year, so it is taken to stay. Polar motion is left out, and UT1 is taken to be UTC.

use super::{OrbitState, StateFrame};
use crate::{Mat3, Quat, Vec3};
use chrono::NaiveDateTime;
use sofars::consts::{DAU, DAYSEC};

/// The Earth's gravitational parameter, in m³/s².
pub const EARTH_GM: f64 = 3.986_004_418e14;
/// The Earth's mean radius, to which its magnetic field is referred.
pub const EARTH_RADIUS_M: f64 = 6.3712e6;
/// The radius of the equator in WGS 84.
pub const EQUATOR_RADIUS_M: f64 = 6_378_137.0;
/// The second zonal harmonic of the Earth's gravity.
pub(super) const J2: f64 = 1.082_626_68e-3;
pub(super) const EARTH_RATE_RAD_S: f64 = 7.292_115_146_7e-5;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const UNIX_EPOCH_JULIAN_DAY: f64 = 2_440_587.5;
/// SOFA's number for the centre of mass of the Earth and the Moon.
const EARTH_AND_MOON: i32 = 3;

/// The Earth's gravity, as a point mass and the J2 term. Positions are from the Earth's centre, in
/// any axes in which `pole` is the unit vector along the Earth's axis.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gravity {
    pub gm_m3_s2: f64,
    /// The coefficient 3/2·J2·GM·R², in m⁵/s².
    j2_coefficient: f64,
}

impl Gravity {
    pub fn new(gm_m3_s2: f64, has_j2: bool) -> Self {
        let j2 = if has_j2 { J2 } else { 0.0 };
        Self {
            gm_m3_s2,
            j2_coefficient: 1.5 * j2 * gm_m3_s2 * EQUATOR_RADIUS_M * EQUATOR_RADIUS_M,
        }
    }

    pub fn is_spherical(&self) -> bool {
        self.j2_coefficient == 0.0
    }

    /// Returns the whole acceleration, in equator axes.
    pub fn acceleration(&self, position: Vec3) -> Vec3 {
        let central = position * (-self.gm_m3_s2 / position.norm().powi(3));
        central + self.j2_acceleration(position, Vec3::z())
    }

    #[inline]
    pub fn j2_acceleration(&self, position: Vec3, pole: Vec3) -> Vec3 {
        let per_radius_squared = 1.0 / position.norm_squared();
        let north_m = position.dot(&pole);
        let radial = 1.0 - 5.0 * north_m * north_m * per_radius_squared;
        let per_fifth_power = per_radius_squared * per_radius_squared * per_radius_squared.sqrt();
        (position * radial + pole * (2.0 * north_m)) * (-self.j2_coefficient * per_fifth_power)
    }

    /// Returns the derivative of the whole acceleration with respect to the position.
    #[inline]
    pub fn gradient(&self, position: Vec3, pole: Vec3) -> Mat3 {
        let per_radius = 1.0 / position.norm();
        let up = position * per_radius;
        let sine = up.dot(&pole);
        let up_up = up * up.transpose();
        let central = up_up * 3.0 - Mat3::identity();
        let flattening = Mat3::identity() * (1.0 - 5.0 * sine * sine)
            + pole * pole.transpose() * 2.0
            - (pole * up.transpose() + up * pole.transpose()) * (10.0 * sine)
            + up_up * (35.0 * sine * sine - 5.0);
        central * (self.gm_m3_s2 * per_radius.powi(3))
            - flattening * (self.j2_coefficient * per_radius.powi(5))
    }

    /// Returns the height above the ellipsoid, or above the sphere that has the equator's radius.
    pub fn altitude_m(&self, position: Vec3, pole: Vec3) -> f64 {
        let radius_m = position.norm();
        let flattening = if self.is_spherical() { 0.0 } else { FLATTENING };
        let sine = position.dot(&pole) / radius_m;
        radius_m - EQUATOR_RADIUS_M * (1.0 - flattening * sine * sine)
    }
}

/// The date at which a run begins, and how the Earth is turned then.
#[derive(Clone, Copy, Debug)]
pub(super) struct Epoch {
    /// The Julian date, in two parts whose sum keeps its precision.
    julian_days: [f64; 2],
    pub equator_from_inertial: Mat3,
    /// The Earth rotation angle, from the equator axes' x to the prime meridian.
    earth_angle_rad: f64,
}

impl Epoch {
    pub fn new(utc: NaiveDateTime) -> Self {
        let micros = utc.and_utc().timestamp_micros();
        let micros_per_day = 86_400_000_000;
        let day = UNIX_EPOCH_JULIAN_DAY + micros.div_euclid(micros_per_day) as f64;
        let fraction = micros.rem_euclid(micros_per_day) as f64 / micros_per_day as f64;
        // Precession and the Sun's place want Terrestrial Time, which is about a minute ahead of
        // UTC. In that minute the Sun moves by 3″.
        let rows = sofars::pnp::c2i00b(day, fraction);
        Self {
            julian_days: [day, fraction],
            equator_from_inertial: Mat3::from_row_slice(rows.as_flattened()),
            earth_angle_rad: sofars::erst::era00(day, fraction),
        }
    }

    /// Returns the date as a year with a fraction, `time_s` after the epoch.
    pub fn year(&self, time_s: f64) -> f64 {
        let [day, fraction] = self.julian_days;
        sofars::cal::epj(day, fraction + time_s / DAYSEC)
    }

    pub fn equator_from_earth_fixed(&self, time_s: f64) -> Quat {
        Quat::new(Vec3::z() * (self.earth_angle_rad + EARTH_RATE_RAD_S * time_s))
    }

    /// Returns the rotation from SGP4's axes, whose x is the mean equinox, at the epoch.
    pub fn equator_from_teme(&self) -> Quat {
        let [day, fraction] = self.julian_days;
        Quat::new(Vec3::z() * (self.earth_angle_rad - sofars::erst::gmst82(day, fraction)))
    }

    /// Returns a state's position and its inertial velocity, in equator axes.
    pub fn in_equator_axes(&self, state: &OrbitState) -> [Vec3; 2] {
        match state.frame {
            StateFrame::Inertial => [state.position_m, state.velocity_m_s]
                .map(|vector| self.equator_from_inertial * vector),
            StateFrame::EarthFixed => {
                let ground_m_s = Vec3::z().cross(&state.position_m) * EARTH_RATE_RAD_S;
                [state.position_m, state.velocity_m_s + ground_m_s]
                    .map(|vector| self.equator_from_earth_fixed(0.0) * vector)
            }
        }
    }

    /// Returns the Sun's position from the Earth, in equator axes, to about 20″.
    pub fn sun_m(&self, time_s: f64) -> Vec3 {
        let [day, fraction] = self.julian_days;
        let ([earth_au, _], _) =
            sofars::eph::plan94(day, fraction + time_s / DAYSEC, EARTH_AND_MOON)
                .expect("SOFA refuses only a planet that it does not know");
        self.equator_from_inertial * Vec3::from(earth_au) * -DAU
    }
}
