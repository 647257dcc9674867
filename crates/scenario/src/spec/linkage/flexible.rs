//! The `flexible` key.

use super::Assembly;
use super::keys::FlexibleSpec;
use indexmap::IndexSet;
use lodestone_input::{Fault, Under};
use lodestone_model::check::{between, positive};
use lodestone_physics::multibody::{Freedom, Mode, add_modes};
use lodestone_physics::{LinkId, Vec3};
use urdf_rs::JointType;

/// Modes times attachment points, of one link. Each is a degree of freedom.
const MAX_SHAPES: usize = 120;

impl FlexibleSpec {
    /// How many modes there are, if `link` is one of the attachment points.
    pub(super) fn modes_at(&self, link: &str) -> Option<usize> {
        self.modes
            .iter()
            .any(|mode| mode.shapes.contains_key(link))
            .then_some(self.modes.len())
    }
}

impl Assembly<'_> {
    pub(super) fn add_modes(&mut self) -> Result<(), Fault> {
        self.spec.flexible.iter().try_for_each(|(name, spec)| {
            self.add_modes_of(name, spec).under(name).under("flexible")
        })
    }

    fn add_modes_of(&mut self, name: &str, spec: &FlexibleSpec) -> Result<(), Fault> {
        let flexible = self.frame(name).under("")?;
        let names: IndexSet<&String> = spec
            .modes
            .iter()
            .flat_map(|mode| mode.shapes.keys())
            .collect();
        if names.is_empty() || names.len() * spec.modes.len() > MAX_SHAPES {
            return Err(Fault::new(
                "modes",
                format!("modes times attachment points must be from 1 to {MAX_SHAPES}"),
            ));
        }
        let point = |point: &&String| -> Result<LinkId, String> {
            let frame = self.frame(point)?;
            let joint = self.urdf.links[frame].joint.as_ref();
            let is_attached = joint.is_some_and(|joint| {
                joint.parent == flexible && joint.as_written.joint_type == JointType::Fixed
            });
            let is_shared = self
                .spec
                .flexible
                .values()
                .filter(|other| other.modes_at(point).is_some())
                .count()
                > 1;
            (is_attached && !is_shared)
                .then_some(self.frames[frame].link)
                .ok_or_else(|| format!("'{point}' must hang from '{name}' alone, by a fixed joint"))
        };
        let points = names
            .iter()
            .map(point)
            .collect::<Result<Vec<_>, _>>()
            .under("modes")?;

        // Other links may be welded to this one, so everything is carried into the frame of the whole part.
        let frame = &self.frames[flexible];
        let turned = |vector: Vec3| frame.link_from_frame.rotation * vector;
        let com_offset = self.urdf.links[flexible]
            .mass
            .transformed(&frame.link_from_frame)
            .com_m
            - self.mechanism.links[frame.link.0].mass.com_m;
        let mut modes = Vec::new();
        for (index, mode) in spec.modes.iter().enumerate() {
            let shape = |point: &&String| {
                let [x, y, z, about_x, about_y, about_z] =
                    mode.shapes.get(*point).copied().unwrap_or_default();
                Freedom {
                    slide: turned(Vec3::new(x, y, z)),
                    turn: turned(Vec3::new(about_x, about_y, about_z)),
                }
            };
            modes.push(Mode {
                frequency_rad_s: std::f64::consts::TAU
                    * positive(&format!("modes.{index}.frequency_hz"), mode.frequency_hz)?,
                damping_ratio: between(
                    &format!("modes.{index}.damping_ratio"),
                    mode.damping_ratio,
                    0.0,
                    10.0,
                )?,
                momentum: turned(mode.momentum),
                angular_momentum: turned(mode.angular_momentum)
                    + com_offset.cross(&turned(mode.momentum)),
                shapes: names.iter().map(shape).collect(),
            });
        }
        add_modes(&mut self.mechanism, frame.link, &points, &modes).under("modes")
    }
}
