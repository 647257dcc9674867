//! The keys that say what a coil carries.

use crate::checks::refuse;
use lodestone_input::KeyError;
use lodestone_physics::magnetics::{CoilDrive, DriveTone};
use schemars::JsonSchema;
use serde::Deserialize;

/// What one coil carries: a current, several tones, or a load.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DriveSpec {
    /// The current, in A. It is the RMS value if there is a frequency.
    current_a: f64,
    /// The frequency of the current, in Hz, or 0 for direct current.
    frequency_hz: f64,
    /// The phase of the current on the simulation's clock, in rad.
    phase_rad: f64,
    /// Several currents of different frequencies that the coil carries at once, in place of one.
    tones: Option<Vec<ToneSpec>>,
    /// A load, in Ω, that the coil feeds instead of being driven. With 0 it is short-circuited.
    load_ohm: Option<f64>,
}

/// One of the currents that a coil carries at once.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ToneSpec {
    /// The current, in A. It is the RMS value if there is a frequency.
    current_a: f64,
    /// The frequency of the current, in Hz, or 0 for direct current.
    frequency_hz: f64,
    /// The phase of the current on the simulation's clock, in rad.
    phase_rad: f64,
}

impl DriveSpec {
    /// Returns the drives that a list asks for. Their ranges are not checked yet.
    pub fn drives(specs: &[Self]) -> Result<Vec<CoilDrive>, KeyError> {
        specs
            .iter()
            .enumerate()
            .map(|(index, spec)| spec.drive(index))
            .collect()
    }

    fn drive(&self, index: usize) -> Result<CoilDrive, KeyError> {
        let own_tone = DriveTone {
            current_a: self.current_a,
            frequency_hz: self.frequency_hz,
            phase_rad: self.phase_rad,
        };
        let Some(tones) = &self.tones else {
            return Ok(CoilDrive {
                load_ohm: CoilDrive::load_from_input(self.load_ohm, self.current_a),
                ..own_tone.into()
            });
        };
        if own_tone != DriveTone::default() || self.load_ohm.is_some() {
            return refuse(
                &format!("{index}.tones"),
                "this takes no other key beside it",
            );
        }
        let tone = |spec: &ToneSpec| DriveTone {
            current_a: spec.current_a,
            frequency_hz: spec.frequency_hz,
            phase_rad: spec.phase_rad,
        };
        Ok(tones.iter().map(tone).collect())
    }
}
