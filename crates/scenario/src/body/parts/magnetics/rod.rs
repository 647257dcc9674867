//! A rod of soft iron, such as the core of a magnetorquer.

use super::{BodyDraft, link_frame, part_pose};
use crate::checks::{optional, refuse};
use lodestone_input::KeyError;
use lodestone_model::check::{between, length};
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::IronRod;
use schemars::JsonSchema;
use serde::Deserialize;

/// A stubbier rod is magnetised across its length by more than a tenth as much as along it.
const MIN_DIAMETERS: f64 = 4.0;

/// A cylinder of soft iron, which is magnetised along its axis.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RodSpec {
    /// The radius and the length of the rod, in m. It is at least four diameters long.
    cylinder: [f64; 2],
    /// The relative permeability of the iron in a weak field.
    relative_permeability: f64,
    /// The polarisation at which the iron saturates, in T.
    saturation_t: f64,
    /// The demagnetising factor. The default is that of a spheroid with the rod's proportions.
    demagnetising_factor: Option<f64>,
    /// The link that carries the rod. The default is the root.
    link: Option<String>,
    /// The rod's centre in its link's frame, in m.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    position_m: Vec3,
    /// The direction of the rod in its link's frame.
    #[serde(default = "Vec3::x")]
    #[schemars(with = "[f64; 3]")]
    axis: Vec3,
    /// A further turn of the rod in the link's frame, as x, y, z, w.
    orientation: Option<[f64; 4]>,
}

impl RodSpec {
    pub(super) fn add_to(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let frame = link_frame(&self.link, draft)?;
        let mut rod = self.geometry()?;
        rod.coil = rod.coil.transformed(&frame.link_from_frame);
        draft.body.iron_rods.push((frame.link, rod));
        Ok(())
    }

    /// Returns the rod in the frame of its URDF link.
    pub(super) fn geometry(&self) -> Result<IronRod, KeyError> {
        let radius_m = length("cylinder", self.cylinder[0])?;
        let length_m = length("cylinder", self.cylinder[1])?;
        if length_m < MIN_DIAMETERS * 2.0 * radius_m {
            let cause = format!(
                "a rod is at least {MIN_DIAMETERS} diameters long, since it is magnetised only along \
                 its length; give the radius first"
            );
            return refuse("cylinder", cause);
        }
        let given_factor = optional(
            "demagnetising_factor",
            self.demagnetising_factor,
            |key, factor| between(key, factor, 1e-9, 1.0),
        )?;
        let pose = part_pose(self.position_m, self.orientation, self.axis)?;
        Ok(IronRod {
            coil: IronRod::source(radius_m, length_m).transformed(&pose),
            susceptibility: between(
                "relative_permeability",
                self.relative_permeability,
                1.0,
                1e7,
            )? - 1.0,
            saturation_t: between("saturation_t", self.saturation_t, 1e-3, 10.0)?,
            demagnetising_factor: given_factor
                .unwrap_or(IronRod::spheroid_factor(radius_m, length_m)),
        })
    }
}
