//! Checks on single values. Each error says what is allowed and what was given.

use indexmap::IndexMap;
use lodestone_flight::{MAX_TIME_S, Waypoint};
use lodestone_input::{Fault, Under};
use lodestone_physics::magnetics::Drive;
use lodestone_physics::{Pose, Quat, Vec3};

const MAX_NAME_LENGTH: usize = 64;
const MAX_CURRENT_A: f64 = 1e6;
pub const MAX_FREQUENCY_HZ: f64 = 1e8;

pub fn positive(key: &str, value: f64) -> Result<f64, Fault> {
    if value > 0.0 {
        Ok(value)
    } else {
        Err(Fault::new(key, format!("must be positive, got {value:?}")))
    }
}

pub fn not_negative(key: &str, value: f64) -> Result<f64, Fault> {
    if value >= 0.0 {
        Ok(value)
    } else {
        Err(Fault::new(
            key,
            format!("must not be negative, got {value:?}"),
        ))
    }
}

pub fn between(key: &str, value: f64, least: f64, most: f64) -> Result<f64, Fault> {
    if (least..=most).contains(&value) {
        Ok(value)
    } else {
        Err(Fault::new(
            key,
            format!("must be between {least:?} and {most:?}, got {value:?}"),
        ))
    }
}

pub fn time(key: &str, seconds: f64) -> Result<f64, Fault> {
    between(key, seconds, 0.0, MAX_TIME_S)
}

pub fn length(key: &str, metres: f64) -> Result<f64, Fault> {
    between(key, metres, 1e-6, Waypoint::MAX_COORDINATE_M)
}

pub fn position(key: &str, position: Vec3) -> Result<Vec3, Fault> {
    position
        .iter()
        .try_for_each(|&value| Waypoint::check_coordinate(value).map(drop))
        .under(key)?;
    Ok(position)
}

/// From the keys `position_m` and `orientation`.
pub fn pose(position_m: Vec3, orientation: Option<[f64; 4]>) -> Result<Pose, Fault> {
    let rotation = orientation
        .map(unit_quaternion)
        .transpose()
        .under("orientation")?;
    Ok(Pose::from_parts(
        position("position_m", position_m)?.into(),
        rotation.unwrap_or_default(),
    ))
}

pub fn direction(key: &str, vector: Vec3) -> Result<Vec3, Fault> {
    let unit = vector.try_normalize(1e-12).filter(|unit| unit.norm() > 0.5);
    unit.ok_or_else(|| Fault::new(key, format!("{:?} has no direction", vector.as_slice())))
}

pub fn is_in_plane(velocity: Vec3, omega_world: Vec3) -> bool {
    velocity.z == 0.0 && omega_world.xy().norm() <= 1e-9 * omega_world.norm()
}

/// A body's name is also its ROS namespace.
pub fn name(name: &str) -> Result<(), String> {
    name_in_topic(name, "a body: it becomes a ROS namespace")
}

pub fn name_in_topic(name: &str, of_what: &str) -> Result<(), String> {
    let well_formed = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !name.contains("__");
    if well_formed && name.len() <= MAX_NAME_LENGTH {
        return Ok(());
    }
    Err(format!(
        "{name:?} cannot name {of_what}, so use a letter and then letters, digits or single _, \
         {MAX_NAME_LENGTH} at most"
    ))
}

pub fn currents(body: &str, coils: usize, amperes: &[f64]) -> Result<(), String> {
    if amperes.len() != coils {
        return Err(format!(
            "{body} has {coils} coil(s), but {} current(s) were given",
            amperes.len()
        ));
    }
    match amperes
        .iter()
        .find(|current| current.is_nan() || current.abs() > MAX_CURRENT_A)
    {
        Some(current) => Err(format!(
            "a current must be a number within ±{MAX_CURRENT_A} A, got {current:?}"
        )),
        None => Ok(()),
    }
}

pub fn drives(
    body: &str,
    coils: usize,
    drives: &[Drive],
    has_circuits: bool,
) -> Result<(), String> {
    currents(
        body,
        coils,
        &Vec::from_iter(drives.iter().map(|drive| drive.current_a)),
    )?;
    drives.iter().try_for_each(|drive| {
        let ranges = [
            ("a frequency", drive.frequency_hz, 0.0, MAX_FREQUENCY_HZ),
            ("a phase", drive.phase_rad, -1e6, 1e6),
            ("a load", drive.load_ohm, 0.0, 1e9),
        ];
        for (what, value, least, most) in ranges {
            between("", value, least, most).map_err(|fault| format!("{what} {}", fault.cause))?;
        }
        match drive {
            _ if drive.load_ohm > 0.0 && !has_circuits => {
                Err("a load needs `emff.circuits: true`".into())
            }
            _ if drive.load_ohm > 0.0 && drive.current_a != 0.0 => {
                Err("a coil has a current or a load, not both".into())
            }
            _ if drive.phase_rad != 0.0 && !drive.is_ac() => {
                Err("a phase needs a frequency".into())
            }
            _ => Ok(()),
        }
    })
}

/// From x, y, z, w of any length but zero.
pub fn unit_quaternion(xyzw: [f64; 4]) -> Result<Quat, String> {
    let quaternion = nalgebra::Quaternion::from(xyzw);
    if !quaternion.norm().is_finite() {
        return Err(format!("the quaternion {xyzw:?} is not finite"));
    }
    Quat::try_new(quaternion, 1e-9).ok_or_else(|| {
        "a zero quaternion is no orientation; no rotation is [0, 0, 0, 1] (x, y, z, w)".into()
    })
}

/// Whether `name` is `pattern`, in which one `*` may stand for any text.
pub fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name
            .strip_prefix(start)
            .is_some_and(|rest| rest.ends_with(end)),
        None => pattern == name,
    }
}

/// Reads each entry of the map under `key`, of which `owner` may have at most `most`.
pub fn each<S, T>(
    key: &str,
    specs: &IndexMap<String, S>,
    (owner, most): (&str, usize),
    read: impl Fn(&str, &S) -> Result<T, Fault>,
) -> Result<Vec<T>, Fault> {
    if specs.len() > most {
        return Err(Fault::new(
            key,
            format!("{owner} has at most {most} of these"),
        ));
    }
    specs
        .iter()
        .map(|(name, spec)| read(name, spec).under(name).under(key))
        .collect()
}
