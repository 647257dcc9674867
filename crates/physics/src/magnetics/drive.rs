//! The current that a coil is commanded to carry.

use super::averaging::{Phasor, Tone, unit_phasor};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

/// The tones of one current. Most currents have one, which needs no allocation.
pub type Tones = SmallVec<[Tone; 1]>;

/// One frequency of a command: a direct current I, or an alternating current √2·I·cos(2πft + φ) on
/// the simulation's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DriveTone {
    /// The current I, which is the RMS value if it alternates. It may be negative.
    pub current_a: f64,
    /// The frequency f of the current. Zero is DC.
    pub frequency_hz: f64,
    /// The phase φ of an alternating current at time zero.
    pub phase_rad: f64,
}

/// The command to one coil: the sum of some tones, or a load to feed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CoilDrive {
    /// The tones, each of another frequency. There is at least one.
    pub tones: SmallVec<[DriveTone; 1]>,
    /// The resistance of a load. If it is above zero, the coil is not driven but feeds this load,
    /// tuned to the frequency of its one tone.
    pub load_ohm: f64,
}

impl DriveTone {
    /// Returns the tone of an RMS phasor. The current takes whichever sign keeps the phase within a
    /// quarter turn of zero.
    pub fn from_phasor(phasor: Phasor, frequency_hz: f64) -> Self {
        let sign = 1_f64.copysign(phasor.re);
        Self {
            // Adding zero turns −0 into 0.
            current_a: sign * phasor.re.hypot(phasor.im) + 0.0,
            frequency_hz,
            phase_rad: (sign * phasor.im).atan2(sign * phasor.re),
        }
    }

    /// Returns whether the current alternates.
    pub fn is_ac(&self) -> bool {
        self.frequency_hz > 0.0
    }

    /// Returns the current as a frequency and a phasor.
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

impl Default for CoilDrive {
    fn default() -> Self {
        Self::dc(0.0)
    }
}

impl From<DriveTone> for CoilDrive {
    fn from(tone: DriveTone) -> Self {
        Self {
            tones: smallvec![tone],
            load_ohm: 0.0,
        }
    }
}

impl FromIterator<DriveTone> for CoilDrive {
    /// Returns the command for some tones, or for no current if there are none.
    fn from_iter<I: IntoIterator<Item = DriveTone>>(tones: I) -> Self {
        let mut tones = SmallVec::from_iter(tones);
        if tones.is_empty() {
            tones.push(DriveTone::default());
        }
        Self {
            tones,
            load_ohm: 0.0,
        }
    }
}

impl CoilDrive {
    /// The load that stands for a short circuit. In messages and bags, a load of zero marks a
    /// driven coil.
    pub const SHORT_CIRCUIT_OHM: f64 = 1e-30;

    /// Returns the command for a direct current.
    pub fn dc(current_a: f64) -> Self {
        Self::from(DriveTone {
            current_a,
            ..DriveTone::default()
        })
    }

    /// Returns the `load_ohm` for what a user wrote. A load of zero on a coil that is given no
    /// current is a short circuit.
    pub fn load_from_input(load_ohm: Option<f64>, current_a: f64) -> f64 {
        match load_ohm {
            Some(0.0) if current_a == 0.0 => Self::SHORT_CIRCUIT_OHM,
            other => other.unwrap_or(0.0),
        }
    }

    /// Returns whether the coil feeds a load, and so has no driver.
    pub fn is_loaded(&self) -> bool {
        self.load_ohm > 0.0
    }

    /// Returns the current of a single tone, with its sign, or the RMS value of several together.
    #[inline]
    pub fn current_a(&self) -> f64 {
        match &self.tones[..] {
            [only] => only.current_a,
            tones => f64::sqrt(tones.iter().map(|tone| tone.current_a.powi(2)).sum()),
        }
    }

    /// Returns the tone that has the most current.
    pub fn strongest(&self) -> DriveTone {
        let by_size =
            |a: &DriveTone, b: &DriveTone| a.current_a.abs().total_cmp(&b.current_a.abs());
        self.tones
            .iter()
            .copied()
            .max_by(by_size)
            .unwrap_or_default()
    }

    /// Returns the frequency to which the coil's capacitor is tuned. It is zero if any tone is DC,
    /// which no capacitor would pass.
    pub fn tuning_hz(&self) -> f64 {
        if self.tones.iter().all(DriveTone::is_ac) {
            self.strongest().frequency_hz
        } else {
            0.0
        }
    }

    /// Returns the phasor of the current at one frequency.
    pub fn phasor_at(&self, frequency_hz: f64) -> Phasor {
        let found = self
            .tones
            .iter()
            .find(|tone| tone.frequency_hz == frequency_hz);
        found.map_or(Phasor::default(), |tone| tone.tone().phasor)
    }

    /// Returns the tones that have any current.
    #[inline]
    pub fn live_tones(&self) -> Tones {
        let live = self.tones.iter().filter(|tone| tone.current_a != 0.0);
        live.map(DriveTone::tone).collect()
    }

    /// Lowers every tone by one factor, so that [`Self::current_a`] is no larger than `max_a`.
    /// Returns whether that changed anything.
    #[inline]
    pub fn limit_to(&mut self, max_a: f64) -> bool {
        let size_a = self.current_a().abs();
        if size_a <= max_a {
            return false;
        }
        for tone in &mut self.tones {
            tone.current_a = max_a * (tone.current_a / size_a);
        }
        true
    }
}
