//! An orbit as a user gives it.

use super::{EARTH_GM, OrbitError, OrbitTrack};
use crate::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

pub(super) const DEFAULT_EPOCH: &str = "2025-01-01T00:00:00Z";
/// The default orbit is like the space station's: 420 km up, and inclined by 51.6°.
pub(super) const DEFAULT_RADIUS_M: f64 = 6_798_137.0;
pub(super) const DEFAULT_INCLINATION_RAD: f64 = 0.9006;

/// The orbit that the world's origin follows. Give it in one way: as a circle by `radius_m` and
/// `inclination_rad`, or by `elements`, `state` or `tle`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Orbit {
    /// The date and time in UTC at which the run begins. The default is the epoch of the `tle`, or
    /// else 2025-01-01T00:00:00Z.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub epoch: Option<String>,
    /// The radius of a circular orbit, which begins by crossing the equator northward. The default
    /// is 6798137 m, which is 420 km up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius_m: Option<f64>,
    /// The angle between that circle's plane and the equator. The default is 0.9006 rad, or 51.6°.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inclination_rad: Option<f64>,
    /// The osculating Keplerian elements at the epoch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elements: Option<OrbitElements>,
    /// The position and the velocity at the epoch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<OrbitState>,
    /// The lines of a two-line element set, from which SGP4 gives the state at the epoch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tle: Option<TleText>,
    /// The Earth's gravitational parameter, in m³/s².
    pub gm_m3_s2: f64,
    /// Whether gravity has the term of the Earth's flattening. Without it the Earth is a sphere.
    pub j2: bool,
    /// Whether gravity puts a torque on each link.
    pub gravity_gradient: bool,
    /// Whether the air drags on the bodies that give an area.
    pub drag: bool,
    /// The factor on the standard atmosphere's density, to allow for the Sun's activity.
    pub density_factor: f64,
    /// Whether sunlight presses on the bodies that give an area.
    pub sunlight_pressure: bool,
    /// Whether the Earth casts a shadow.
    pub eclipses: bool,
    /// Whether the Earth has a magnetic field.
    pub earth_field: bool,
    /// Replaces IGRF-14 by a dipole along the Earth's axis, with this field in T on the ground at
    /// the equator.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub equator_field_t: Option<f64>,
    #[serde(skip)]
    track: SharedTrack,
}

/// A two-line element set, which may begin with a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected the lines of an element set, as a block of text or as a list"
)]
pub enum TleText {
    /// The lines as one text.
    Block(String),
    /// The lines one by one.
    Lines(Vec<String>),
}

impl TleText {
    /// Returns the lines that are not blank, without the spaces round them.
    pub(super) fn lines(&self) -> Vec<&str> {
        let texts = match self {
            Self::Block(text) => std::slice::from_ref(text),
            Self::Lines(lines) => lines,
        };
        let lines = texts.iter().flat_map(|text| text.lines()).map(str::trim);
        lines.filter(|line| !line.is_empty()).collect()
    }
}

/// The classical elements of an orbit, in the inertial axes of the GCRS (J2000).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OrbitElements {
    /// Half the long axis of the ellipse, in m.
    pub semi_major_axis_m: f64,
    /// The eccentricity, which is 0 for a circle.
    #[serde(default)]
    pub eccentricity: f64,
    /// The angle between the orbit's plane and the equator.
    #[serde(default)]
    pub inclination_rad: f64,
    /// The right ascension of the ascending node.
    #[serde(default)]
    pub ascending_node_rad: f64,
    /// The angle from the ascending node to the perigee.
    #[serde(default)]
    pub argument_of_perigee_rad: f64,
    /// The angle from the perigee to the position at the epoch.
    #[serde(default)]
    pub true_anomaly_rad: f64,
}

/// A position and a velocity relative to the Earth's centre, at the epoch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OrbitState {
    /// The axes in which both are given, and against which the velocity is measured.
    pub frame: StateFrame,
    /// The position, in m.
    #[schemars(with = "[f64; 3]")]
    pub position_m: Vec3,
    /// The velocity, in m/s.
    #[schemars(with = "[f64; 3]")]
    pub velocity_m_s: Vec3,
}

/// Axes whose origin is the Earth's centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StateFrame {
    /// The axes turn with the Earth (ITRS).
    EarthFixed,
    /// The axes are fixed among the stars (GCRS, or J2000).
    Inertial,
}

/// The track of an orbit, which is found when it is first needed and is shared by all its clones.
#[derive(Clone, Debug, Default)]
struct SharedTrack(Arc<OnceLock<Result<OrbitTrack, OrbitError>>>);

/// A track follows from the keys, so it takes no part in comparing them.
impl PartialEq for SharedTrack {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Default for Orbit {
    fn default() -> Self {
        Self {
            epoch: None,
            radius_m: None,
            inclination_rad: None,
            elements: None,
            state: None,
            tle: None,
            gm_m3_s2: EARTH_GM,
            j2: true,
            gravity_gradient: true,
            drag: true,
            density_factor: 1.0,
            sunlight_pressure: true,
            eclipses: true,
            earth_field: true,
            equator_field_t: None,
            track: SharedTrack::default(),
        }
    }
}

impl Orbit {
    /// Returns the path of the world's origin, or why the keys give none. The keys must not be
    /// changed afterwards.
    #[inline]
    pub fn track(&self) -> Result<&OrbitTrack, &OrbitError> {
        self.track.0.get_or_init(|| OrbitTrack::new(self)).as_ref()
    }

    /// Writes out the defaults that apply, so that they are listed and stored with the other keys.
    pub fn fill_defaults(&mut self) {
        if self.tle.is_some() {
            return;
        }
        self.epoch.get_or_insert(DEFAULT_EPOCH.into());
        if self.elements.is_none() && self.state.is_none() {
            self.radius_m.get_or_insert(DEFAULT_RADIUS_M);
            self.inclination_rad.get_or_insert(DEFAULT_INCLINATION_RAD);
        }
    }
}
