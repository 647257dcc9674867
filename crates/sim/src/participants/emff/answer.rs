//! What `emff` tells the plant and the topics of one tick.

use super::EmffScratch;
use super::sources::PlacedSources;
use crate::Tick;
use lodestone_model::World;
use lodestone_physics::magnetics::circuit::{CoilEnergies, EnergyAccount, Network};
use lodestone_physics::magnetics::{
    Averaging, CoilDrive, CurrentChange, Tone, Tones, UniformField,
};
use lodestone_physics::step::MagneticLoad;
use lodestone_physics::{BodyId, Vec3};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The magnetic loads for the plant to hold over a tick. It also has what the plant needs to
/// sub-step loads that vary too fast to be held: the currents, or the circuits that they flow in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EmffAnswer {
    /// The report of each body, indexed by [`BodyId`].
    pub bodies: Vec<EmffReport>,
    /// The load on each magnet, and on each coil that may carry current.
    pub loads: Vec<MagneticLoad>,
    /// Whether any body's report has `power`.
    pub counts_energy: bool,
    /// The frequency up to which the ripple of the loads on rods and conductors must be kept.
    pub induced_cutoff_hz: f64,
    /// The coils' circuits as the tick begins, if `emff.circuits` is on.
    pub network: Option<Arc<Network>>,
    /// How much the currents in the circuits change within the tick.
    pub current_change: CurrentChange,
    /// The warnings for the user, each after the body that it is about.
    pub warnings: Vec<(BodyId, String)>,
    /// No body has a magnetic part, a magnetometer, a battery or a panel, so the answer holds while the world does.
    #[serde(skip)]
    pub(super) is_inert: bool,
    #[serde(skip)]
    pub(super) scratch: Option<Box<EmffScratch>>,
}

/// One body's coils, power and magnetometer over a tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EmffReport {
    /// The state of each of the body's coils.
    pub coils: Vec<CoilReading>,
    /// The body's electrical power, if circuits are on, it has a battery, or it is in orbit.
    pub power: Option<CoilPower>,
    /// With circuits off, the time into the tick at which the battery runs out and the currents
    /// stop, if that happens in this tick.
    pub runs_flat_after_s: Option<f64>,
    /// The magnetometer's reading: the field at mid-tick in the sensor's axes, with AC averaged.
    pub field_t: Option<Vec3>,
    /// The environment's magnetic field at the body, without that of any coil or magnet.
    pub field: UniformField,
    /// The sunlight at a body in orbit that has coils, panels or a battery.
    pub sunlight: Option<SunlightReport>,
    /// The polarisation of each iron rod as the tick begins, in the order of their links.
    pub rod_polarisations_t: Vec<f64>,
    /// The power that eddy currents turn into heat as the tick begins, if it has conductors.
    pub eddy_heat_w: Option<f64>,
}

/// The Sun's light at a body, in the middle of a tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SunlightReport {
    /// The unit vector toward the Sun, in world axes.
    pub direction: Vec3,
    /// The share of the Sun's disc that the Earth does not hide.
    pub visible_share: f64,
    /// The power of the body's solar cells.
    pub solar_w: f64,
}

/// What one coil was asked to carry in a tick, and what it carries.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CoilReading {
    /// The current that was asked for.
    pub commanded: CoilDrive,
    /// The current that flows: at each frequency of a command for several, or else at the strongest.
    pub carried: CoilDrive,
    /// The mean of the current over the tick.
    pub mean_current_a: f64,
    /// The peak of the driver's voltage. It is zero for a coil with no circuit.
    pub voltage_v: f64,
    /// Whether the maximum current or voltage, or an empty battery, holds the current back.
    pub is_limited: bool,
}

/// A body's mean electrical power over the tick that begins, and its energies at the tick's start.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CoilPower {
    /// The power that the body's drivers supply to its coils.
    pub supplied_w: f64,
    /// The power that the resistance of its coils turns into heat.
    pub heat_w: f64,
    /// The power that the loads across its coils receive.
    pub delivered_w: f64,
    /// The ratio of `delivered_w` to the power that all bodies supply.
    pub efficiency: f64,
    /// The energies that have flowed since the body entered the world.
    pub totals: CoilEnergies,
    /// The energy in the body's battery, if it has one.
    pub charge_j: Option<f64>,
}

impl CoilPower {
    /// Returns the power of energies that `flowed` in `step_s`, after `account` was drawn up.
    pub(super) fn new(
        account: &EnergyAccount,
        flowed: &CoilEnergies,
        efficiency: f64,
        step_s: f64,
    ) -> Self {
        Self {
            supplied_w: flowed.supplied_j / step_s,
            heat_w: flowed.heat_j / step_s,
            delivered_w: flowed.delivered_j / step_s,
            efficiency,
            totals: account.totals,
            charge_j: account.battery.map(|battery| battery.charge_j),
        }
    }
}

impl EmffReport {
    /// Returns the current that a coil carries with circuits off, or `None` if it carries none.
    #[inline]
    pub(crate) fn prescribed_current(&self, coil: usize) -> Option<Tones> {
        let tones = self.coils.get(coil)?.carried.live_tones();
        (!tones.is_empty()).then_some(tones)
    }

    pub(super) fn has_empty_battery(&self) -> bool {
        self.power.is_some_and(|power| power.charge_j == Some(0.0))
    }

    /// Returns, in words for the user, what holds back the first coil whose current is limited.
    pub fn describe_limit(&self, has_circuits: bool) -> Option<String> {
        let coil = self.coils.iter().position(|reading| reading.is_limited)?;
        let reading = &self.coils[coil];
        let rounded = |value: f64| (value * 1e3).round() / 1e3;
        let asked_a = rounded(reading.commanded.current_a());
        let carried_a = rounded(reading.carried.current_a());
        let volts = rounded(reading.voltage_v);
        Some(if self.has_empty_battery() {
            "its battery is empty, so its drivers give no voltage".into()
        } else if reading.carried.is_loaded() {
            format!("coil {coil} has a load, but receives nothing while emff.circuits is off")
        } else if has_circuits && reading.voltage_v != 0.0 {
            // The current of this tick may still be on its way to what the limit allows.
            format!("coil {coil} is clipped from {asked_a} A, and driven with {volts} V")
        } else if reading.voltage_v == 0.0 {
            format!("coil {coil} is clipped from {asked_a} A to its limit of {carried_a} A")
        } else {
            format!(
                "coil {coil} is clipped from {asked_a} A to {carried_a} A, and driven with {volts} V"
            )
        })
    }
}

impl EmffAnswer {
    /// Returns the potential whose gradient is the load at steady currents: −Σ M·I·I over the pairs
    /// of sources, and −Σ m·B in the environment's field. It is NaN if the coil model has no M.
    /// Iron and eddy currents are left out.
    pub fn potential_j(&self, world: &World, tick: &Tick) -> f64 {
        let current_of =
            |body: BodyId, coil: usize| self.bodies.get(body.0)?.prescribed_current(coil);
        let sources = PlacedSources::new(world, tick, 0.0, Vec::new(), current_of);
        let time_s = world.time_s(tick.index);
        let product = |a: &[Tone], b: &[Tone]| Averaging::DEFAULT.product(a, b, time_s);

        let mut energy_j = 0.0;
        for pair in sources.pairs() {
            let Ok(pair) = pair else {
                return f64::NAN;
            };
            let currents = product(&sources.list[pair.a].current, &sources.list[pair.b].current);
            energy_j += pair.coupling.mutual_h.unwrap_or(f64::NAN) * currents;
        }
        for source in &sources.list {
            let field_t = world
                .settings
                .environment
                .field_t(time_s, source.coil().centre_m);
            energy_j +=
                source.coil().moment().dot(&field_t) * product(&source.current, &[Tone::ONE]);
        }
        // A plain negation would give -0 for a world with no currents.
        0.0 - energy_j
    }
}
