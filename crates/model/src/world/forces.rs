//! The keys of a body that force models read.

use crate::check::{not_negative, position};
use lodestone_input::KeyError;
use lodestone_physics::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The figures that force models read from a body.
// Each field is a key of a body. The scenario's reader takes it from here, and a bag stores it as
// it is, so a new force's keys need no line elsewhere. Unknown fields must not be denied here,
// since this is read from the keys of the whole body.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ForceSpecs {
    /// The drag coefficient times the frontal area, in m².
    pub drag_area_m2: f64,
    /// The area that faces the Sun times its coefficient of reflectivity, in m².
    pub sunlight_area_m2: f64,
    /// The point of the root link at which those two act, in m. The default is its centre of mass.
    #[schemars(with = "Option<[f64; 3]>")]
    pub pressure_centre_m: Option<Vec3>,
}

impl ForceSpecs {
    /// Checks that each figure is within its range.
    pub fn check(&self) -> Result<(), KeyError> {
        not_negative("drag_area_m2", self.drag_area_m2)?;
        not_negative("sunlight_area_m2", self.sunlight_area_m2)?;
        position(
            "pressure_centre_m",
            self.pressure_centre_m.unwrap_or_default(),
        )?;
        Ok(())
    }
}
