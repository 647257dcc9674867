//! The loads that are held over a tick, for coils that carry given currents.

use super::crowded::Crowded;
use super::sources::{CoilsMeet, Loads, Source, Sources};
use super::{EmffReport, Interval};
use crate::Tick;
use lodestone_model::World;
use lodestone_physics::BodyId;
use lodestone_physics::magnetics::{MagneticLaw, Tone};

/// Scratch that is kept from tick to tick.
#[derive(Clone, Debug, Default)]
pub struct HeldLoads {
    pub(super) sources: Vec<Source>,
    /// By source, as last found.
    pub(super) mean_currents_a: Vec<f64>,
    pub(super) crowded: Crowded,
}

impl HeldLoads {
    /// Makes room for that many sources.
    pub fn reserve(&mut self, sources: usize) {
        self.sources.reserve(sources);
        self.mean_currents_a.reserve(sources);
    }

    /// Finds the loads that are left to hold once the plant has taken the law's interactions into its sub-steps.
    pub fn find_remaining(
        &mut self,
        world: &World,
        tick: &Tick,
        reports: &[EmffReport],
        law: &MagneticLaw,
        loads: &mut Loads,
    ) -> Result<(), CoilsMeet> {
        let now = Interval::new(world, tick, 1);
        let sources = self.place(world, tick, reports, &now).without(law);
        self.find(&sources, &now, loads)?;
        self.sources = sources.all;
        Ok(())
    }

    /// The magnets and the coils that carry current, at mid-tick. Put their list back in `sources` afterwards.
    pub(super) fn place<'a>(
        &mut self,
        world: &'a World,
        tick: &'a Tick,
        reports: &[EmffReport],
        now: &Interval,
    ) -> Sources<'a> {
        let current_of = |body: BodyId, coil: usize| {
            let report = reports.get(body.0)?;
            let mut current = report.given_current(coil)?;
            if let Some(after_s) = report.runs_flat_after_s {
                current.phasor *= after_s / now.step_s;
            }
            Some(current)
        };
        Sources::new(
            world,
            tick,
            0.5 * world.tick_s(),
            std::mem::take(&mut self.sources),
            current_of,
        )
    }

    pub(super) fn find(
        &mut self,
        sources: &Sources,
        now: &Interval,
        loads: &mut Loads,
    ) -> Result<(), CoilsMeet> {
        let product = |a: &Tone, b: &Tone| now.averaging.mean_product(a, b, now.from_s, now.step_s);
        self.mean_currents_a.clear();
        self.mean_currents_a.extend(
            sources
                .all
                .iter()
                .map(|source| product(&source.current, &Tone::ONE)),
        );
        sources.begin_loads(&self.mean_currents_a, now.field.mid_tick_t, loads);
        self.crowded.arrange(sources, &self.mean_currents_a);
        self.crowded.add_every_pair(sources, product, loads)?;
        sources.finish_loads(loads);
        Ok(())
    }
}
