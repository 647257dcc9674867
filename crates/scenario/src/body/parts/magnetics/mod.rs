//! The magnetic parts of a body: coils, permanent magnets, iron rods and conductors.

mod coil;
mod conductor;
mod drive;
mod magnet;
mod rod;
mod standalone;

pub use conductor::{UnresolvedConductor, resolve_conductors};
pub use drive::DriveSpec;
pub use standalone::StandalonePart;

use super::{BodyDraft, Part};
use crate::checks::refuse;
use coil::CoilSpec;
use conductor::ConductorSpec;
use indexmap::IndexMap;
use lodestone_input::{AtKey, KeyError};
use lodestone_model::LinkFrame;
use lodestone_model::check::{self, direction};
use lodestone_physics::magnetics::CoilDrive;
use lodestone_physics::{Pose, Vec3, pose_from_rotation, shortest_rotation};
use magnet::MagnetSpec;
use rod::RodSpec;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_SOURCES: usize = 100;

/// The magnetic parts of a body. It may have 100 coils, magnets and rods in all.
#[derive(Deserialize, JsonSchema)]
pub struct MagneticKeys {
    /// The body's coils.
    coils: Vec<CoilSpec>,
    /// The body's permanent magnets.
    magnets: Vec<MagnetSpec>,
    /// The body's rods of soft iron, which its coils and everything else magnetise.
    iron_rods: Vec<RodSpec>,
    /// The body's metal walls that carry eddy currents, by name.
    conductors: IndexMap<String, ConductorSpec>,
    /// The direct current in each coil at the start, in A. The default is none.
    coil_current_a: Option<Vec<f64>>,
    /// An alternating current, several tones or a load for each coil at the start, in place of
    /// `coil_current_a`.
    coil_drive: Option<Vec<DriveSpec>>,
}

impl Part for MagneticKeys {
    fn defaults() -> Value {
        json!({"coils": [], "magnets": [], "iron_rods": [], "conductors": {}})
    }

    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        if self.coils.len() + self.magnets.len() + self.iron_rods.len() > MAX_SOURCES {
            let cause = format!("a body has at most {MAX_SOURCES} coils, magnets and rods");
            return refuse("coils", cause);
        }
        for (index, coil) in self.coils.iter().enumerate() {
            coil.add_to(draft).at_key(&format!("coils.{index}"))?;
        }
        self.set_starting_currents(draft)?;
        for (index, magnet) in self.magnets.iter().enumerate() {
            magnet.add_to(draft).at_key(&format!("magnets.{index}"))?;
        }
        for (index, rod) in self.iron_rods.iter().enumerate() {
            rod.add_to(draft).at_key(&format!("iron_rods.{index}"))?;
        }
        for (name, conductor) in &self.conductors {
            conductor
                .add_to(name, draft)
                .at_key(name)
                .at_key("conductors")?;
        }
        Ok(())
    }
}

impl MagneticKeys {
    fn set_starting_currents(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let body = &mut draft.body;
        let count = self.coils.len();
        let currents_a = self.coil_current_a.clone().unwrap_or(vec![0.0; count]);
        check::coil_currents(&body.name, count, &currents_a).at_key("coil_current_a")?;
        body.start.coil_drive = currents_a.into_iter().map(CoilDrive::dc).collect();
        if let Some(specs) = &self.coil_drive {
            if self.coil_current_a.is_some() {
                return refuse("coil_drive", "give this or coil_current_a, not both");
            }
            body.start.coil_drive = DriveSpec::drives(specs).at_key("coil_drive")?;
            let has_circuits = draft.world.settings.emff.circuits;
            check::coil_drives(body, &body.start.coil_drive, has_circuits).at_key("coil_drive")?;
        }
        Ok(())
    }
}

/// Returns the pose of a part whose own x is to lie along `axis`. That is given in the frame that
/// `position_m` and `orientation` place.
pub fn part_pose(
    position_m: Vec3,
    orientation: Option<[f64; 4]>,
    axis: Vec3,
) -> Result<Pose, KeyError> {
    let onto_axis = shortest_rotation(Vec3::x(), direction("axis", axis)?, Vec3::z());
    Ok(check::pose(position_m, orientation)? * pose_from_rotation(onto_axis))
}

/// Returns the frame of the URDF link that a part's `link` names.
fn link_frame(link: &Option<String>, draft: &BodyDraft) -> Result<LinkFrame, KeyError> {
    Ok(draft.body.frames[draft.frame_index(link)?].clone())
}
