//! How large a source's current is, or may become within a tick.

use super::circuit::Network;
use super::{Averaging, Current, MagneticLaw};

/// In amperes, RMS for AC.
#[derive(Default)]
pub struct CurrentSize {
    pub whole_a: f64,
    /// The part that does not average to nothing in a steady field.
    pub slow_a: f64,
    pub induced_a_per_wb: f64,
}

impl CurrentSize {
    #[inline]
    pub fn of(current: Current, law: &MagneticLaw) -> Self {
        match (current, &law.network) {
            (Current::Given { tone, .. }, _) => Self::default().plus(tone.rms(), tone.frequency_hz),
            (Current::OfBranch(branch), Some(network)) => {
                Self::of_branch(network, branch, law.step_s)
            }
            (Current::OfBranch(_), None) => Self::default(),
        }
    }

    fn of_branch(network: &Network, branch: usize, step_s: f64) -> Self {
        let branch = &network.branches[branch];
        // An induced current decays as it builds up.
        let induced_a_per_wb =
            1.0 / (branch.circuit.inductance_h + branch.resistance_ohm() * step_s);
        branch.state.currents().iter().fold(
            Self {
                induced_a_per_wb,
                ..Self::default()
            },
            |size, tone| {
                let asked_a = if tone.frequency_hz == branch.drive.frequency_hz {
                    branch.drive.current_a.abs()
                } else {
                    0.0
                };
                size.plus(tone.rms().max(asked_a), tone.frequency_hz)
            },
        )
    }

    #[inline]
    fn plus(self, current_a: f64, frequency_hz: f64) -> Self {
        let is_slow = frequency_hz == 0.0
            || Averaging::USUAL
                .fastest_kept_hz(frequency_hz, 0.0)
                .is_some();
        Self {
            whole_a: self.whole_a + current_a,
            slow_a: self.slow_a + if is_slow { current_a } else { 0.0 },
            ..self
        }
    }
}
