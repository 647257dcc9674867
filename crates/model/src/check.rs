//! Checks on single values from the user. Each error says what is allowed and what was given.
//!
//! A check that takes a `key` returns the value if it passes, and an error at that key if not.

use crate::Body;
use indexmap::IndexMap;
use lodestone_flight::{MAX_TIME_S, Waypoint};
use lodestone_input::{AtKey, KeyError};
use lodestone_physics::magnetics::CoilDrive;
use lodestone_physics::{Pose, Quat, Vec3};

const MAX_NAME_LENGTH: usize = 64;
const MAX_CURRENT_A: f64 = 1e6;
const MAX_TONES: usize = 64;
/// The highest frequency at which a coil may be driven.
pub const MAX_FREQUENCY_HZ: f64 = 1e8;

/// A name that cannot be part of a ROS topic's name.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "{name:?} cannot name {what}, so use a letter and then letters, digits or single _, \
     {MAX_NAME_LENGTH} at most"
)]
pub struct InvalidName {
    /// The name as it was given.
    pub name: String,
    /// What it was to name, and why that must fit in a topic.
    pub what: String,
}

/// Why four numbers are not an orientation.
#[derive(Clone, Debug, thiserror::Error)]
pub enum QuaternionError {
    /// The norm of these x, y, z and w is infinite or NaN.
    #[error("the quaternion {0:?} is not finite")]
    NotFinite([f64; 4]),
    /// The norm is too near zero to normalise.
    #[error("a zero quaternion is no orientation; no rotation is [0, 0, 0, 1] (x, y, z, w)")]
    Zero,
}

/// Why the currents or drives for a body's coils were refused.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CoilDriveError {
    /// There is not one current for each coil.
    #[error("{body} has {coils} coil(s), but {currents} current(s) were given")]
    WrongCount {
        body: String,
        coils: usize,
        currents: usize,
    },
    /// A current, in amperes, is NaN or too large.
    #[error("a current must be a number within ±{MAX_CURRENT_A} A, got {0:?}")]
    Current(f64),
    /// A frequency, a phase or a load is out of its range.
    #[error("{what} {cause}")]
    OutOfRange { what: &'static str, cause: KeyError },
    /// A coil has a resistive load, but circuits are not simulated.
    #[error("a load needs `emff.circuits: true`")]
    LoadWithoutCircuits,
    /// A coil has a resistive load, and is an ideal current source.
    #[error("a load needs a coil that has a `circuit`")]
    LoadOnIdealSource,
    /// A coil has no tone, or too many.
    #[error("a coil carries from 1 to {MAX_TONES} tones, got {0}")]
    ToneCount(usize),
    /// Two tones of a coil have this frequency.
    #[error("two tones of one coil have the frequency {0} Hz; give their sum as one")]
    RepeatedFrequency(f64),
    /// A coil has both a resistive load and a driven current.
    #[error("a coil has a current or a load, not both")]
    LoadAndCurrent,
    /// A direct current has a phase.
    #[error("a phase needs a frequency")]
    PhaseWithoutFrequency,
}

/// Checks that a value is above zero.
pub fn positive(key: &str, value: f64) -> Result<f64, KeyError> {
    if value > 0.0 {
        return Ok(value);
    }
    Err(KeyError::new(
        key,
        format!("must be positive, got {value:?}"),
    ))
}

/// Checks that a value is zero or more.
pub fn not_negative(key: &str, value: f64) -> Result<f64, KeyError> {
    if value >= 0.0 {
        return Ok(value);
    }
    let cause = format!("must not be negative, got {value:?}");
    Err(KeyError::new(key, cause))
}

/// Checks that a value lies from `min` to `max`, both included.
pub fn between(key: &str, value: f64, min: f64, max: f64) -> Result<f64, KeyError> {
    if (min..=max).contains(&value) {
        return Ok(value);
    }
    let cause = format!("must be between {min:?} and {max:?}, got {value:?}");
    Err(KeyError::new(key, cause))
}

/// Checks that a time or a duration lies from zero to [`MAX_TIME_S`].
pub fn time(key: &str, seconds: f64) -> Result<f64, KeyError> {
    between(key, seconds, 0.0, MAX_TIME_S)
}

/// Checks that a length is at least a micrometre, and no larger than a coordinate may be.
pub fn length(key: &str, metres: f64) -> Result<f64, KeyError> {
    between(key, metres, 1e-6, Waypoint::MAX_COORDINATE_M)
}

/// Checks that each coordinate of a position is finite and within the size of the world.
pub fn position(key: &str, position: Vec3) -> Result<Vec3, KeyError> {
    for &coordinate in &position {
        Waypoint::check_coordinate(coordinate).at_key(key)?;
    }
    Ok(position)
}

/// Builds a pose from the values of the keys `position_m` and `orientation` (x, y, z, w).
pub fn pose(position_m: Vec3, orientation: Option<[f64; 4]>) -> Result<Pose, KeyError> {
    let rotation = match orientation {
        Some(xyzw) => unit_quaternion(xyzw).at_key("orientation")?,
        None => Quat::identity(),
    };
    let translation = position("position_m", position_m)?;
    Ok(Pose::from_parts(translation.into(), rotation))
}

/// Returns the unit vector along `vector`, which must be finite and not zero.
pub fn direction(key: &str, vector: Vec3) -> Result<Vec3, KeyError> {
    let unit = vector.try_normalize(1e-12).filter(|unit| unit.norm() > 0.5);
    unit.ok_or_else(|| KeyError::new(key, format!("{:?} has no direction", vector.as_slice())))
}

/// Returns whether a motion stays in the world's xy plane, and turns only about z.
pub fn is_in_plane(velocity: Vec3, omega_world: Vec3) -> bool {
    velocity.z == 0.0 && omega_world.xy().norm() <= 1e-9 * omega_world.norm()
}

/// Checks the name of a body, which is also its ROS namespace.
pub fn body_name(name: &str) -> Result<(), InvalidName> {
    name_in_topic(name, "a body: it becomes a ROS namespace")
}

/// Checks a name that becomes part of a ROS topic's name. The error says that it names `what`.
pub fn name_in_topic(name: &str, what: &str) -> Result<(), InvalidName> {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let is_well_formed = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(is_allowed)
        && !name.contains("__");
    if is_well_formed && name.len() <= MAX_NAME_LENGTH {
        return Ok(());
    }
    Err(InvalidName {
        name: name.into(),
        what: what.into(),
    })
}

/// Checks that there is one current, within range, for each of a body's `coils`.
pub fn coil_currents(body: &str, coils: usize, amperes: &[f64]) -> Result<(), CoilDriveError> {
    if amperes.len() != coils {
        return Err(CoilDriveError::WrongCount {
            body: body.into(),
            coils,
            currents: amperes.len(),
        });
    }
    for &current in amperes {
        if current.is_nan() || current.abs() > MAX_CURRENT_A {
            return Err(CoilDriveError::Current(current));
        }
    }
    Ok(())
}

/// Checks that there is one consistent drive, within range, for each of a body's coils.
pub fn coil_drives(
    body: &Body,
    drives: &[CoilDrive],
    has_circuits: bool,
) -> Result<(), CoilDriveError> {
    let amperes: Vec<f64> = drives.iter().map(CoilDrive::current_a).collect();
    coil_currents(&body.name, body.coils.len(), &amperes)?;
    let check_range = |what, value, min, max| {
        between("", value, min, max).map_err(|cause| CoilDriveError::OutOfRange { what, cause })
    };
    for (drive, coil) in drives.iter().zip(&body.coils) {
        if !(1..=MAX_TONES).contains(&drive.tones.len()) {
            return Err(CoilDriveError::ToneCount(drive.tones.len()));
        }
        for (index, tone) in drive.tones.iter().enumerate() {
            check_range("a frequency", tone.frequency_hz, 0.0, MAX_FREQUENCY_HZ)?;
            check_range("a phase", tone.phase_rad, -1e6, 1e6)?;
            if tone.phase_rad != 0.0 && !tone.is_ac() {
                return Err(CoilDriveError::PhaseWithoutFrequency);
            }
            if drive.tones[..index]
                .iter()
                .any(|earlier| earlier.frequency_hz == tone.frequency_hz)
            {
                return Err(CoilDriveError::RepeatedFrequency(tone.frequency_hz));
            }
        }
        check_range("a load", drive.load_ohm, 0.0, 1e9)?;
        if drive.is_loaded() && !has_circuits {
            return Err(CoilDriveError::LoadWithoutCircuits);
        }
        if drive.is_loaded() && coil.circuit.is_none() {
            return Err(CoilDriveError::LoadOnIdealSource);
        }
        if drive.is_loaded() && drive.current_a() != 0.0 {
            return Err(CoilDriveError::LoadAndCurrent);
        }
    }
    Ok(())
}

/// Normalises a quaternion given as x, y, z, w, which may have any length but zero.
pub fn unit_quaternion(xyzw: [f64; 4]) -> Result<Quat, QuaternionError> {
    let quaternion = nalgebra::Quaternion::from(xyzw);
    if !quaternion.norm().is_finite() {
        return Err(QuaternionError::NotFinite(xyzw));
    }
    Quat::try_new(quaternion, 1e-9).ok_or(QuaternionError::Zero)
}

/// Returns whether `name` matches `pattern`, in which one `*` may stand for any text.
pub fn matches_pattern(pattern: &str, name: &str) -> bool {
    let Some((prefix, suffix)) = pattern.split_once('*') else {
        return pattern == name;
    };
    name.strip_prefix(prefix)
        .is_some_and(|rest| rest.ends_with(suffix))
}

/// Reads each entry of the map at `key`, of which `owner` may have at most `max_count`.
pub fn read_entries<S, T>(
    key: &str,
    specs: &IndexMap<String, S>,
    owner: &str,
    max_count: usize,
    read: impl Fn(&str, &S) -> Result<T, KeyError>,
) -> Result<Vec<T>, KeyError> {
    if specs.len() > max_count {
        let cause = format!("{owner} has at most {max_count} of these");
        return Err(KeyError::new(key, cause));
    }
    specs
        .iter()
        .map(|(name, spec)| read(name, spec).at_key(name).at_key(key))
        .collect()
}
