//! A rod of soft iron, which any field magnetises along its length.
//!
//! The rod has one uniform polarisation J = μ0·M. With B the mean outside field along it, and N its
//! demagnetising factor, J = Js·tanh(χ·(B − N·J)/Js). There is no hysteresis.

use super::averaging::Tone;
use super::coil::Coil;
use super::winding::{MagnetisedSolid, SolidShape, Winding};
use crate::Vec3;
use serde::{Deserialize, Serialize};
use std::f64::consts::SQRT_2;

/// A cylinder of soft iron.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IronRod {
    /// The rod as a source, in which one ampere stands for a polarisation of one tesla.
    pub coil: Coil,
    /// The susceptibility χ of the iron in a weak field, which is its relative permeability less 1.
    pub susceptibility: f64,
    /// The polarisation Js of the saturated iron.
    pub saturation_t: f64,
    /// The share N of its own polarisation that opposes the outside field.
    pub demagnetising_factor: f64,
}

/// How a rod answers a field.
#[derive(Clone, Copy, Debug, Default)]
pub struct RodGain {
    /// The polarisation over the field.
    pub secant: f64,
    /// The derivative of the polarisation by the field.
    pub tangent: f64,
}

impl IronRod {
    /// Returns the source of a rod along x.
    pub fn source(radius_m: f64, length_m: f64) -> Coil {
        let shape = SolidShape::Ring {
            outer_radius_m: radius_m,
            inner_radius_m: 0.0,
            length_m,
        };
        let polarisation_t = Vec3::x();
        Coil::from_winding(
            Winding::of_magnet(MagnetisedSolid {
                shape,
                polarisation_t,
            }),
            1.0,
        )
    }

    /// Returns the demagnetising factor of the prolate spheroid that has the rod's proportions.
    pub fn spheroid_factor(radius_m: f64, length_m: f64) -> f64 {
        let aspect = 0.5 * length_m / radius_m;
        let excess = aspect * aspect - 1.0;
        (aspect * aspect.acosh() / excess.sqrt() - 1.0) / excess
    }

    /// Returns the gain for an outside field that has these tones. All tones share the gain at
    /// their peak, so the rod never passes saturation. The harmonics that this makes are left out.
    pub fn gain_for(&self, fields_t: impl Iterator<Item = Tone>) -> RodGain {
        let peak = |tone: Tone| {
            if tone.is_ac() {
                SQRT_2 * tone.rms()
            } else {
                tone.rms()
            }
        };
        self.gain(fields_t.map(peak).sum())
    }

    /// Returns the gain at an outside field of that size.
    pub fn gain(&self, field_t: f64) -> RodGain {
        let feedback = self.susceptibility * self.demagnetising_factor;
        let drive = self.susceptibility * field_t / self.saturation_t;
        // The argument u of the tanh solves u + χ·N·tanh u = χ·B/Js. That is concave, so Newton's
        // method climbs to it from below.
        let mut argument = (drive / (1.0 + feedback)).max(drive - feedback);
        for _ in 0..60 {
            let tanh = argument.tanh();
            let step =
                (drive - argument - feedback * tanh) / (1.0 + feedback * (1.0 - tanh * tanh));
            argument += step;
            if step <= f64::EPSILON * argument {
                break;
            }
        }
        let tanh = argument.tanh();
        let slope = self.susceptibility * (1.0 - tanh * tanh);
        let tangent = slope / (1.0 + slope * self.demagnetising_factor);
        let secant = if field_t > 0.0 {
            self.saturation_t * tanh / field_t
        } else {
            tangent
        };
        RodGain { secant, tangent }
    }
}
