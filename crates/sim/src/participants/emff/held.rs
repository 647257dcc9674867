//! The loads that the plant holds over a tick, for coils that carry prescribed currents.

use super::sources::{CoilsIntersect, PlacedSource, PlacedSources};
use super::summation::PairSummation;
use super::{AnswerInterval, EmffReport};
use crate::Tick;
use lodestone_model::World;
use lodestone_physics::BodyId;
use lodestone_physics::magnetics::{MagneticLaw, Tone, Tones};
use lodestone_physics::step::MagneticLoad;

/// Finds the held loads, with scratch that is kept from tick to tick.
#[derive(Clone, Debug, Default)]
pub struct HeldLoads {
    /// The storage that is lent to each tick's list of sources.
    pub(super) sources: Vec<PlacedSource>,
    /// The mean current of each source, as last found.
    pub(super) mean_currents_a: Vec<f64>,
    pub(super) summation: PairSummation,
}

impl HeldLoads {
    /// Allocates for that many sources, so that a tick need not.
    pub fn reserve(&mut self, sources: usize) {
        self.sources.reserve(sources);
        self.mean_currents_a.reserve(sources);
    }

    /// Finds the loads that are left to hold once the plant has taken the law's interactions into
    /// its sub-steps.
    pub fn find_remaining(
        &mut self,
        world: &World,
        tick: &Tick,
        reports: &[EmffReport],
        law: &MagneticLaw,
        loads: &mut Vec<MagneticLoad>,
    ) -> Result<(), CoilsIntersect> {
        let interval = AnswerInterval::new(world, tick, 1);
        let mut sources = self.place_live_sources(world, tick, reports, &interval);
        sources.substepped = Some(law);
        self.find_loads(&sources, &interval, reports, loads)?;
        self.sources = sources.list;
        Ok(())
    }

    /// Places the magnets, and the coils that `current_of` gives a current, at mid-tick. Put their
    /// list back into `self.sources` afterwards.
    pub(super) fn place_sources<'a>(
        &mut self,
        world: &'a World,
        tick: &'a Tick,
        current_of: impl Fn(BodyId, usize) -> Option<Tones>,
    ) -> PlacedSources<'a> {
        let storage = std::mem::take(&mut self.sources);
        PlacedSources::new(world, tick, 0.5 * world.tick_s(), storage, current_of)
    }

    /// Calls [`Self::place_sources`] with the currents of `reports`. A current that stops within
    /// the interval, as its battery runs out, is spread over all of it.
    pub(super) fn place_live_sources<'a>(
        &mut self,
        world: &'a World,
        tick: &'a Tick,
        reports: &[EmffReport],
        interval: &AnswerInterval,
    ) -> PlacedSources<'a> {
        self.place_sources(world, tick, |body, coil| {
            let report = reports.get(body.0)?;
            let mut current = report.prescribed_current(coil)?;
            if let Some(after_s) = report.runs_flat_after_s {
                for tone in &mut current {
                    tone.phasor *= after_s / interval.step_s;
                }
            }
            Some(current)
        })
    }

    /// Finds each source's mean current over the interval, and chooses how to sum the sources.
    pub(super) fn arrange(&mut self, sources: &PlacedSources, interval: &AnswerInterval) {
        let mean_a = |source: &PlacedSource| interval.mean_product(&source.current, &[Tone::ONE]);
        self.mean_currents_a.clear();
        self.mean_currents_a.extend(sources.list.iter().map(mean_a));
        self.summation.arrange(sources, &self.mean_currents_a);
    }

    /// Finds each source's mean load over the interval. `reports` have the world's field.
    pub(super) fn find_loads(
        &mut self,
        sources: &PlacedSources,
        interval: &AnswerInterval,
        reports: &[EmffReport],
        loads: &mut Vec<MagneticLoad>,
    ) -> Result<(), CoilsIntersect> {
        self.arrange(sources, interval);
        sources.begin_loads(&self.mean_currents_a, reports, loads);
        self.summation.add_every_pair(sources, interval, loads)?;
        sources.finish_loads(loads);
        Ok(())
    }
}
