//! The current that a coil is commanded to carry.

use super::averaging::{Phasor, Tone, unit_phasor};
use serde::{Deserialize, Serialize};

/// The command to one coil: a direct current I, an alternating current √2·I·cos(2πft + φ) on the
/// simulation's clock, or a load to feed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CoilDrive {
    /// The current I, which is the RMS value if it alternates. It may be negative.
    pub current_a: f64,
    /// The frequency f of the current. Zero is DC.
    pub frequency_hz: f64,
    /// The phase φ of an alternating current at time zero.
    pub phase_rad: f64,
    /// The resistance of a load. If it is above zero, the coil is not driven but feeds this load,
    /// tuned to the frequency.
    pub load_ohm: f64,
}

impl CoilDrive {
    /// The load that stands for a short circuit. In messages and bags, a load of zero marks a
    /// driven coil.
    pub const SHORT_CIRCUIT_OHM: f64 = 1e-30;

    /// Returns the command for a direct current.
    pub fn dc(current_a: f64) -> Self {
        Self {
            current_a,
            ..Self::default()
        }
    }

    /// Returns the `load_ohm` for what a user wrote. A load of zero on a coil that is given no
    /// current is a short circuit.
    pub fn load_from_input(load_ohm: Option<f64>, current_a: f64) -> f64 {
        match load_ohm {
            Some(0.0) if current_a == 0.0 => Self::SHORT_CIRCUIT_OHM,
            other => other.unwrap_or(0.0),
        }
    }

    /// Returns the command for an RMS phasor. The current takes whichever sign keeps the phase
    /// within a quarter turn of zero.
    pub fn from_phasor(phasor: Phasor, frequency_hz: f64) -> Self {
        let sign = 1_f64.copysign(phasor.re);
        Self {
            // Adding zero turns −0 into 0.
            current_a: sign * phasor.re.hypot(phasor.im) + 0.0,
            frequency_hz,
            phase_rad: (sign * phasor.im).atan2(sign * phasor.re),
            load_ohm: 0.0,
        }
    }

    /// Returns whether the current alternates.
    pub fn is_ac(&self) -> bool {
        self.frequency_hz > 0.0
    }

    /// Returns whether the coil feeds a load, and so has no driver.
    pub fn is_loaded(&self) -> bool {
        self.load_ohm > 0.0
    }

    /// Returns the commanded current as a frequency and a phasor.
    #[inline]
    pub fn tone(&self) -> Tone {
        let phase = if self.is_ac() {
            unit_phasor(self.phase_rad)
        } else {
            Phasor::new(1.0, 0.0)
        };
        Tone {
            frequency_hz: self.frequency_hz,
            phasor: phase * self.current_a,
        }
    }
}
