//! Flexible links, whose vibration modes move the links that are attached to them.

use super::Assembly;
use crate::checks::refuse;
use indexmap::{IndexMap, IndexSet};
use lodestone_input::{AtKey, KeyError};
use lodestone_model::check::{between, positive};
use lodestone_physics::multibody::{AxisMotion, FlexibleMode, add_modes};
use lodestone_physics::{LinkId, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;
use std::f64::consts::TAU;
use urdf_rs::JointType;

/// The most modes times attachment points of one link. Each is a degree of freedom.
const MAX_MODE_SHAPES: usize = 120;

/// A flexible link.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlexibleSpec {
    /// The link's vibration modes, normalised to unit modal mass.
    pub modes: Vec<ModeSpec>,
}

/// A vibration mode, in the frame of its link.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModeSpec {
    /// The natural frequency, in Hz.
    frequency_hz: f64,
    /// The damping, as a share of critical damping.
    #[serde(default)]
    damping_ratio: f64,
    /// The momentum of a clamped part at unit modal velocity.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    momentum: Vec3,
    /// The angular momentum of a clamped part at unit modal velocity, about the link's centre of
    /// mass.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    angular_momentum: Vec3,
    /// The mode's shape at each attached link, by name: three displacements, then three rotations.
    shapes: IndexMap<String, [f64; 6]>,
}

impl FlexibleSpec {
    /// Returns whether `link` is one of the attachment points that the modes move.
    pub fn moves(&self, link: &str) -> bool {
        self.modes.iter().any(|mode| mode.shapes.contains_key(link))
    }
}

impl Assembly<'_> {
    /// Adds the modes of every flexible link.
    pub(super) fn add_modes(&mut self) -> Result<(), KeyError> {
        for (name, spec) in &self.keys.flexible {
            self.add_link_modes(name, spec)
                .at_key(name)
                .at_key("flexible")?;
        }
        Ok(())
    }

    fn add_link_modes(&mut self, name: &str, spec: &FlexibleSpec) -> Result<(), KeyError> {
        let flexible = self.frame_index(name)?;
        let point_names: IndexSet<&String> = spec
            .modes
            .iter()
            .flat_map(|mode| mode.shapes.keys())
            .collect();
        if point_names.is_empty() || point_names.len() * spec.modes.len() > MAX_MODE_SHAPES {
            let cause =
                format!("modes times attachment points must be from 1 to {MAX_MODE_SHAPES}");
            return refuse("modes", cause);
        }
        let mut points = Vec::new();
        for point in &point_names {
            points.push(self.attachment_link(point, flexible).at_key("modes")?);
        }

        // Other links may be welded to this one, so all is carried into the rigid link's frame.
        let frame = &self.frames[flexible];
        let rotation = frame.link_from_frame.rotation;
        let mass = self.urdf.links[flexible]
            .mass
            .transformed(&frame.link_from_frame);
        let com_offset = mass.com_m - self.mechanism.links[frame.link.0].mass.com_m;
        let mut modes = Vec::new();
        for (index, mode) in spec.modes.iter().enumerate() {
            let key = |key: &str| format!("modes.{index}.{key}");
            let shape_at = |point: &&String| {
                let shape = mode.shapes.get(*point).copied().unwrap_or_default();
                AxisMotion {
                    slide: rotation * Vec3::from_row_slice(&shape[..3]),
                    turn: rotation * Vec3::from_row_slice(&shape[3..]),
                }
            };
            let momentum = rotation * mode.momentum;
            modes.push(FlexibleMode {
                frequency_rad_s: TAU * positive(&key("frequency_hz"), mode.frequency_hz)?,
                damping_ratio: between(&key("damping_ratio"), mode.damping_ratio, 0.0, 10.0)?,
                momentum,
                angular_momentum: rotation * mode.angular_momentum + com_offset.cross(&momentum),
                shapes: point_names.iter().map(shape_at).collect(),
            });
        }
        add_modes(self.mechanism, frame.link, &points, &modes).at_key("modes")
    }

    /// Returns the rigid link of `point`, which must be fixed to the URDF link `flexible` alone.
    fn attachment_link(&self, point: &str, flexible: usize) -> Result<LinkId, KeyError> {
        let frame = self.frame_index(point)?;
        let is_attached = self.urdf.links[frame].joint.as_ref().is_some_and(|joint| {
            joint.parent == flexible && joint.as_written.joint_type == JointType::Fixed
        });
        let carriers = self.keys.flexible.values().filter(|link| link.moves(point));
        if !is_attached || carriers.count() > 1 {
            let name = &self.frames[flexible].name;
            return refuse(
                "",
                format!("'{point}' must hang from '{name}' alone, by a fixed joint"),
            );
        }
        Ok(self.frames[frame].link)
    }
}
