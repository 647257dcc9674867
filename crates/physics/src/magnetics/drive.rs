//! The current that a coil is told to carry.

use super::Tone;
use nalgebra::Complex;
use serde::{Deserialize, Serialize};

/// DC, or √2·I·cos(2πft + φ) on the simulation's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Drive {
    /// RMS, if it has a frequency. It may be negative.
    pub current_a: f64,
    pub frequency_hz: f64,
    pub phase_rad: f64,
    /// Above zero, the coil is not driven but feeds this load, tuned to the frequency.
    pub load_ohm: f64,
}

impl Drive {
    /// The load that stands for a short circuit. In messages and bags a load of zero marks a driven coil.
    pub const SHORT_CIRCUIT_OHM: f64 = 1e-30;

    pub fn dc(current_a: f64) -> Self {
        Self {
            current_a,
            ..Self::default()
        }
    }

    /// The `load_ohm` for what a user wrote. A load of zero on a coil that is given no current is a short circuit.
    pub fn load_from_input(load_ohm: Option<f64>, current_a: f64) -> f64 {
        match load_ohm {
            Some(0.0) if current_a == 0.0 => Self::SHORT_CIRCUIT_OHM,
            other => other.unwrap_or(0.0),
        }
    }

    /// The current's sign keeps the phase within a quarter turn of zero.
    pub fn of_phasor(phasor: Complex<f64>, frequency_hz: f64) -> Self {
        let sign = 1_f64.copysign(phasor.re);
        let current_a = sign * phasor.re.hypot(phasor.im) + 0.0;
        Self {
            current_a,
            frequency_hz,
            phase_rad: (sign * phasor.im).atan2(sign * phasor.re),
            load_ohm: 0.0,
        }
    }

    pub fn is_ac(&self) -> bool {
        self.frequency_hz > 0.0
    }

    /// Whether the coil feeds a load, and has no driver.
    pub fn is_loaded(&self) -> bool {
        self.load_ohm > 0.0
    }

    #[inline]
    pub fn tone(&self) -> Tone {
        let (sine, cosine) = if self.is_ac() {
            self.phase_rad.sin_cos()
        } else {
            (0.0, 1.0)
        };
        Tone {
            frequency_hz: self.frequency_hz,
            phasor: Complex::new(cosine, sine) * self.current_a,
        }
    }
}
