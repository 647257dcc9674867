//! The origin's state at the epoch, from any of the forms that an orbit's keys allow.

use super::earth::{EARTH_RADIUS_M, EQUATOR_RADIUS_M, Epoch, Gravity, J2};
use super::keys::{DEFAULT_EPOCH, DEFAULT_INCLINATION_RAD, DEFAULT_RADIUS_M};
use super::{Orbit, OrbitElements, TleText};
use crate::{Quat, Vec3};
use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime};
use std::ops::RangeInclusive;

/// From the first satellite, to where the Earth's field is anyone's guess.
const YEARS: RangeInclusive<i32> = 1957..=2100;
const MAX_APOGEE_M: f64 = 1e10;
/// SGP4's error grows by kilometres a day, so beyond this an element set says little.
const MAX_TLE_AGE_DAYS: f64 = 30.0;

/// Why the keys of an orbit give none.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct OrbitError {
    /// The key that is at fault.
    pub key: &'static str,
    cause: String,
}

fn refuse<T>(key: &'static str, cause: impl ToString) -> Result<T, OrbitError> {
    let cause = cause.to_string();
    Err(OrbitError { key, cause })
}

/// Returns the epoch, and the origin's position and velocity then, in equator axes.
pub(super) fn start(orbit: &Orbit, gravity: &Gravity) -> Result<(Epoch, [Vec3; 2]), OrbitError> {
    let key = form_key(orbit)?;
    let tle = orbit.tle.as_ref().map(parse_tle).transpose()?;
    let utc = match (&orbit.epoch, &tle) {
        (None, Some(tle)) => tle.datetime,
        (text, _) => parse_epoch(text.as_deref().unwrap_or(DEFAULT_EPOCH))?,
    };
    let epoch = Epoch::new(utc);
    let state = if let Some(tle) = &tle {
        state_from_tle(tle, &utc)?.map(|vector| epoch.equator_from_teme() * vector)
    } else if let Some(elements) = &orbit.elements {
        state_from_elements(elements, gravity).map(|vector| epoch.equator_from_inertial * vector)
    } else if let Some(state) = &orbit.state {
        epoch.in_equator_axes(state)
    } else {
        return Ok((epoch, state_on_circle(orbit, gravity)));
    };
    check_goes_round(key, state, gravity)?;
    Ok((epoch, state))
}

/// Returns the key by which the orbit is given, or none for the default orbit.
fn form_key(orbit: &Orbit) -> Result<&'static str, OrbitError> {
    let circle_key = match orbit.radius_m {
        Some(_) => "radius_m",
        None => "inclination_rad",
    };
    let forms = [
        (
            circle_key,
            orbit.radius_m.or(orbit.inclination_rad).is_some(),
        ),
        ("elements", orbit.elements.is_some()),
        ("state", orbit.state.is_some()),
        ("tle", orbit.tle.is_some()),
    ];
    let mut given = forms.into_iter().filter(|(_, is_given)| *is_given);
    match (given.next(), given.next()) {
        (Some((first, _)), Some((second, _))) => refuse(
            second,
            format!("`{first}` gives the orbit already; give one of the two"),
        ),
        (only, _) => Ok(only.map_or("", |(key, _)| key)),
    }
}

/// Reads a date, or a date and a time. Without an offset it is in UTC.
fn parse_epoch(text: &str) -> Result<NaiveDateTime, OrbitError> {
    let iso = text.trim().replacen(' ', "T", 1);
    let parsed = DateTime::parse_from_str(&iso, "%Y-%m-%dT%H:%M:%S%.f%#z")
        .map(|moment| moment.naive_utc())
        .or_else(|_| iso.parse())
        .or_else(|_| iso.parse::<NaiveDate>().map(NaiveDateTime::from));
    match parsed {
        Ok(utc) if YEARS.contains(&utc.year()) => Ok(utc),
        Ok(_) => {
            let cause = format!("its year must be from {} to {}", YEARS.start(), YEARS.end());
            refuse("epoch", cause)
        }
        Err(_) => {
            let cause = format!("expected a time such as 2010-07-27T00:00:00Z, got {text:?}");
            refuse("epoch", cause)
        }
    }
}

fn parse_tle(tle: &TleText) -> Result<sgp4::Elements, OrbitError> {
    let ([first, second] | [_, first, second]) = tle.lines()[..] else {
        return refuse("tle", "expected its two lines, or a name and its two lines");
    };
    sgp4::Elements::from_tle(None, first.as_bytes(), second.as_bytes())
        .or_else(|cause| refuse("tle", cause))
}

/// Returns the position and the velocity at a time, in SGP4's own axes.
fn state_from_tle(tle: &sgp4::Elements, utc: &NaiveDateTime) -> Result<[Vec3; 2], OrbitError> {
    let age_days = (*utc - tle.datetime).as_seconds_f64() / 86_400.0;
    if age_days.abs() > MAX_TLE_AGE_DAYS {
        let cause = format!(
            "it is {:.0} days from the epoch of the `tle`, {}, which holds for {MAX_TLE_AGE_DAYS} \
             at most",
            age_days.abs(),
            tle.datetime
        );
        return refuse("epoch", cause);
    }
    let model = sgp4::Constants::from_elements_afspc_compatibility_mode(tle)
        .or_else(|cause| refuse("tle", cause))?;
    let state = model
        .propagate_afspc_compatibility_mode(sgp4::MinutesSinceEpoch(age_days * 1440.0))
        .or_else(|cause| refuse("tle", cause))?;
    Ok([state.position, state.velocity].map(|kilometres| Vec3::from(kilometres) * 1e3))
}

fn state_from_elements(elements: &OrbitElements, gravity: &Gravity) -> [Vec3; 2] {
    let eccentricity = elements.eccentricity;
    let semi_latus_m = elements.semi_major_axis_m * (1.0 - eccentricity * eccentricity);
    let (sin, cos) = elements.true_anomaly_rad.sin_cos();
    let position = Vec3::new(cos, sin, 0.0) * (semi_latus_m / (1.0 + eccentricity * cos));
    let speed_m_s = (gravity.gm_m3_s2 / semi_latus_m).sqrt();
    let velocity = Vec3::new(-sin, eccentricity + cos, 0.0) * speed_m_s;
    let inertial_from_perigee = Quat::new(Vec3::z() * elements.ascending_node_rad)
        * Quat::new(Vec3::x() * elements.inclination_rad)
        * Quat::new(Vec3::z() * elements.argument_of_perigee_rad);
    [position, velocity].map(|vector| inertial_from_perigee * vector)
}

/// Returns the state at the ascending node of a circle. With J2 no inclined orbit is quite a
/// circle, so the speed is the one that leaves only the radius's ripple twice an orbit.
fn state_on_circle(orbit: &Orbit, gravity: &Gravity) -> [Vec3; 2] {
    let radius_m = orbit.radius_m.unwrap_or(DEFAULT_RADIUS_M);
    let inclination_rad = orbit.inclination_rad.unwrap_or(DEFAULT_INCLINATION_RAD);
    let (sin, cos) = inclination_rad.sin_cos();
    let j2 = if gravity.is_spherical() { 0.0 } else { J2 };
    let j2_share = j2 * (EQUATOR_RADIUS_M / radius_m).powi(2) * (1.5 - sin * sin);
    let speed_m_s = (gravity.gm_m3_s2 / radius_m * (1.0 + j2_share)).sqrt();
    [Vec3::x() * radius_m, Vec3::new(0.0, cos, sin) * speed_m_s]
}

/// Checks that a state is on an ellipse that clears the ground.
pub(super) fn check_goes_round(
    key: &'static str,
    [position, velocity]: [Vec3; 2],
    gravity: &Gravity,
) -> Result<(), OrbitError> {
    let radius_m = position.norm();
    if radius_m < EARTH_RADIUS_M {
        let cause = format!(
            "this is {radius_m:.0} m from the Earth's centre, which is below the ground; lengths \
             are in metres, and count from the centre"
        );
        return refuse(key, cause);
    }
    let momentum = position.cross(&velocity);
    let eccentricity = (velocity.cross(&momentum) / gravity.gm_m3_s2 - position / radius_m).norm();
    let semi_latus_m = momentum.norm_squared() / gravity.gm_m3_s2;
    let perigee_m = semi_latus_m / (1.0 + eccentricity);
    if perigee_m < EARTH_RADIUS_M {
        let depth_km = (EARTH_RADIUS_M - perigee_m) / 1e3;
        let speed_m_s = velocity.norm();
        let cause =
            format!("at {speed_m_s:.1} m/s the perigee lies {depth_km:.0} km below the ground");
        return refuse(key, cause);
    }
    if semi_latus_m < MAX_APOGEE_M * (1.0 - eccentricity) {
        return Ok(());
    }
    let cause = format!("at {:.1} m/s it would leave the Earth", velocity.norm());
    refuse(key, cause)
}
