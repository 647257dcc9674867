//! The path of the world's origin, which falls freely under the Earth's gravity.
//!
//! The path is a function of the orbit's keys and the time alone. It is integrated in fixed steps
//! as far as anyone has asked, and kept as knots between which a quintic interpolates.

use super::earth::{Epoch, Gravity};
use super::geomagnetic::{axial_dipole_field_t, igrf_field_t};
use super::start::{check_goes_round, start};
use super::{Orbit, OrbitError, OrbitFrame, OrbitState};
use crate::{Quat, Vec3};
use std::sync::{PoisonError, RwLock};

/// The time between knots. In a low orbit the quintic is then within 0.02 mm of the path.
const KNOT_SPACING_S: f64 = 64.0;
/// With this many Runge-Kutta steps to a knot, a low orbit is off by 0.01 mm after a turn.
const STEPS_PER_KNOT: u32 = 64;

/// The origin's motion and the Sun's position at one instant, in equator axes.
#[derive(Clone, Copy, Debug)]
struct Knot {
    position: Vec3,
    velocity: Vec3,
    acceleration: Vec3,
    sun_m: Vec3,
}

/// The path of the world's origin round the Earth, and the Earth's field along it.
#[derive(Debug)]
pub struct OrbitTrack {
    epoch: Epoch,
    gravity: Gravity,
    has_gravity_gradient: bool,
    earth_field: EarthField,
    knots: RwLock<Vec<Knot>>,
}

#[derive(Clone, Copy, Debug)]
enum EarthField {
    None,
    AxialDipole { equator_field_t: f64 },
    Igrf,
}

impl OrbitTrack {
    pub(super) fn new(orbit: &Orbit) -> Result<Self, OrbitError> {
        let gravity = Gravity::new(orbit.gm_m3_s2, orbit.j2);
        let (epoch, [position, velocity]) = start(orbit, &gravity)?;
        let first = Knot {
            position,
            velocity,
            acceleration: gravity.acceleration(position),
            sun_m: epoch.sun_m(0.0),
        };
        let earth_field = match (orbit.earth_field, orbit.equator_field_t) {
            (false, _) => EarthField::None,
            (true, Some(equator_field_t)) => EarthField::AxialDipole { equator_field_t },
            (true, None) => EarthField::Igrf,
        };
        Ok(Self {
            epoch,
            gravity,
            has_gravity_gradient: orbit.gravity_gradient,
            earth_field,
            knots: RwLock::new(vec![first]),
        })
    }

    /// Returns the world's axes `time_s` after the epoch.
    pub fn frame(&self, time_s: f64) -> OrbitFrame {
        let index = (time_s / KNOT_SPACING_S) as usize;
        let [from, to] = self.knots_round(index);
        let progress = time_s / KNOT_SPACING_S - index as f64;
        let state = interpolate(&from, &to, progress);
        let sun_m = from.sun_m.lerp(&to.sun_m, progress);
        OrbitFrame::new(self.gravity, self.has_gravity_gradient, state, sun_m)
    }

    /// Returns the position and the velocity in the world of a body that has `state` at the epoch.
    pub fn state_in_world(&self, state: &OrbitState) -> Result<[Vec3; 2], OrbitError> {
        let state = self.epoch.in_equator_axes(state);
        check_goes_round("orbit_state", state, &self.gravity)?;
        Ok(self.frame(0.0).relative_state(state))
    }

    /// Returns the date as a year with a fraction, if the Earth's field is that of IGRF.
    pub fn igrf_year(&self, time_s: f64) -> Option<f64> {
        matches!(self.earth_field, EarthField::Igrf).then(|| self.epoch.year(time_s))
    }

    /// Returns the rotation from the world's axes to the inertial axes of the GCRS.
    pub fn inertial_from_world(&self, frame: &OrbitFrame) -> Quat {
        let axes = self.epoch.equator_from_inertial.transpose() * frame.equator_from_world;
        Quat::from_rotation_matrix(&nalgebra::Rotation3::from_matrix_unchecked(axes))
    }

    /// Returns a point of the world in the axes that turn with the Earth, from the Earth's centre.
    /// `frame` is the world's at `time_s`.
    pub fn earth_fixed_position(&self, frame: &OrbitFrame, time_s: f64, point_m: Vec3) -> Vec3 {
        let in_equator_axes = frame.equator_from_world * frame.offset_from_earth(point_m);
        self.epoch.equator_from_earth_fixed(time_s).inverse() * in_equator_axes
    }

    /// Returns the Earth's magnetic field at a point of the world, in world axes.
    pub fn field_t(&self, time_s: f64, point_m: Vec3) -> Vec3 {
        let frame = self.frame(time_s);
        match self.earth_field {
            EarthField::None => Vec3::zeros(),
            EarthField::AxialDipole { equator_field_t } => axial_dipole_field_t(
                equator_field_t,
                frame.offset_from_earth(point_m),
                frame.pole,
            ),
            EarthField::Igrf => {
                let position = self.earth_fixed_position(&frame, time_s, point_m);
                let field_t = igrf_field_t(self.epoch.year(time_s), position);
                let in_equator_axes = self.epoch.equator_from_earth_fixed(time_s) * field_t;
                frame.equator_from_world.tr_mul(&in_equator_axes)
            }
        }
    }

    /// Returns the knot with that index, and the next.
    fn knots_round(&self, index: usize) -> [Knot; 2] {
        let known = self.knots.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(&[from, to]) = known.get(index..index + 2) {
            return [from, to];
        }
        drop(known);
        let mut knots = self.knots.write().unwrap_or_else(PoisonError::into_inner);
        while knots.len() < index + 2 {
            let next = self.next_knot(&knots[knots.len() - 1], knots.len());
            knots.push(next);
        }
        [knots[index], knots[index + 1]]
    }

    /// Integrates from one knot to the one with `index`, by the Runge-Kutta-Nyström method of order
    /// four.
    fn next_knot(&self, from: &Knot, index: usize) -> Knot {
        let step_s = KNOT_SPACING_S / f64::from(STEPS_PER_KNOT);
        // Summing the changes apart from the state keeps their last digits.
        let mut travel = Vec3::zeros();
        let mut speed_change = Vec3::zeros();
        let mut first = from.acceleration;
        let gravity_at = |travel: Vec3| self.gravity.acceleration(from.position + travel);
        for _ in 0..STEPS_PER_KNOT {
            let coast = (from.velocity + speed_change) * step_s;
            let middle = gravity_at(travel + coast * 0.5 + first * (step_s * step_s / 8.0));
            let last = gravity_at(travel + coast + middle * (step_s * step_s / 2.0));
            travel += coast + (first + middle * 2.0) * (step_s * step_s / 6.0);
            speed_change += (first + middle * 4.0 + last) * (step_s / 6.0);
            first = gravity_at(travel);
        }
        Knot {
            position: from.position + travel,
            velocity: from.velocity + speed_change,
            acceleration: first,
            sun_m: self.epoch.sun_m(index as f64 * KNOT_SPACING_S),
        }
    }
}

/// Returns the position and the velocity on the quintic Hermite curve through two knots, when the
/// fraction `progress` of the time between them has passed.
#[inline]
fn interpolate(from: &Knot, to: &Knot, progress: f64) -> [Vec3; 2] {
    let span_s = KNOT_SPACING_S;
    let linear = from.velocity * span_s;
    let quadratic = from.acceleration * (0.5 * span_s * span_s);
    // These are what the parabola from the first knot misses of the second.
    let position_miss = to.position - from.position - linear - quadratic;
    let velocity_miss = (to.velocity - from.velocity) * span_s - quadratic * 2.0;
    let acceleration_miss = (to.acceleration - from.acceleration) * (0.5 * span_s * span_s);
    let coefficients = [
        position_miss * 6.0 - velocity_miss * 3.0 + acceleration_miss,
        velocity_miss * 7.0 - position_miss * 15.0 - acceleration_miss * 2.0,
        position_miss * 10.0 - velocity_miss * 4.0 + acceleration_miss,
        quadratic,
        linear,
        from.position,
    ];
    let mut position = Vec3::zeros();
    let mut slope = Vec3::zeros();
    for coefficient in coefficients {
        slope = slope * progress + position;
        position = position * progress + coefficient;
    }
    [position, slope / span_s]
}
