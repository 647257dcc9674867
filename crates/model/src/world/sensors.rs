//! The sensors that a body carries, as the world describes them. The crate `sim` samples them.

use super::{Body, LinkFrame, find_frame};
use crate::WorldError;
use crate::check::{self, between};
use lodestone_flight::SensorParams;
use lodestone_input::{AtKey, KeyError};
use lodestone_physics::contact::Mount;
use lodestone_physics::{Pose, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The sensors that their own keys describe in full.
// Each field is a key of a body. The scenario's reader takes it from here, and a bag stores it as
// it is, so a new sensor's keys need no line elsewhere. Unknown fields must not be denied here,
// since this is read from the keys of the whole body.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SensorSpecs {
    /// A magnetometer, which reads the mean field of each tick.
    pub magnetometer: Option<MagnetometerSpec>,
    /// The ranging and the star tracker of a satellite that has only coils and `navigation: filter`.
    pub ranging: Option<RangingSpec>,
}

impl SensorSpecs {
    /// Checks the keys of each sensor, for a body that has these frames.
    pub fn check(&self, frames: &[LinkFrame]) -> Result<(), KeyError> {
        if let Some(magnetometer) = &self.magnetometer {
            magnetometer.check(frames).at_key("magnetometer")?;
        }
        if let Some(ranging) = &self.ranging {
            between("ranging.range_noise_m", ranging.range_noise_m, 0.0, 10.0)?;
            between(
                "ranging.bearing_noise_rad",
                ranging.bearing_noise_rad,
                0.0,
                0.1,
            )?;
            between(
                "ranging.attitude_noise_rad",
                ranging.attitude_noise_rad,
                0.0,
                0.1,
            )?;
            between("ranging.period_s", ranging.period_s, 1e-6, 100.0)?;
        }
        Ok(())
    }
}

/// A magnetometer, which reads the mean field of each tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MagnetometerSpec {
    /// The link that carries the sensor. The default is the root.
    pub link: Option<String>,
    /// The sensor's position in the link's frame, in m.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    pub position_m: Vec3,
    /// The sensor's orientation in the link's frame, as x, y, z, w. The default is no rotation.
    pub orientation: Option<[f64; 4]>,
    /// The standard deviation of the noise on each axis, in T.
    #[serde(default)]
    pub noise_t: f64,
}

impl MagnetometerSpec {
    /// Returns the pose of the sensor in its link's frame.
    pub fn pose(&self) -> Result<Pose, KeyError> {
        check::pose(self.position_m, self.orientation)
    }

    fn check(&self, frames: &[LinkFrame]) -> Result<(), KeyError> {
        if let Some(link) = &self.link {
            find_frame(frames, link).at_key("link")?;
        }
        self.pose()?;
        between("noise_t", self.noise_t, 0.0, 1.0)?;
        Ok(())
    }
}

/// What a satellite measures of a neighbour, and of the stars. Each noise is a standard deviation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RangingSpec {
    /// The noise of the distance to the neighbour, in m.
    pub range_noise_m: f64,
    /// The noise of the direction to the neighbour, in rad.
    pub bearing_noise_rad: f64,
    /// The noise of the star tracker's attitude about each axis, in rad.
    pub attitude_noise_rad: f64,
    /// The time between two measurements, in s.
    pub period_s: f64,
}

impl Default for RangingSpec {
    fn default() -> Self {
        Self {
            range_noise_m: 0.001,
            bearing_noise_rad: 2e-4,
            attitude_noise_rad: 1e-4,
            period_s: 0.2,
        }
    }
}

/// An inertial measurement unit on a link. Every robot has one, and any other body may.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MountedImu {
    /// The name of the link that carries the IMU, or `None` for the root.
    pub link: Option<String>,
    /// The pose of the IMU in that link's frame.
    pub link_from_sensor: Pose,
    /// The sizes of the IMU's noise and biases, from the body's `mobility.sensors`.
    pub errors: SensorParams,
}

impl Body {
    /// Returns the mount of a frame that has `pose` on the named URDF link, or on the root.
    pub fn mount(&self, link: Option<&str>, pose: Pose) -> Result<Mount, WorldError> {
        let Some(link) = link else {
            return Ok(Mount {
                link_from_frame: pose,
                ..Mount::default()
            });
        };
        let part = find_frame(&self.frames, link)?;
        Ok(Mount {
            link: self.frames[part].link,
            link_from_frame: self.frames[part].link_from_frame * pose,
            part,
        })
    }
}
