//! Sums the loads of all pairs of sources: one by one if they are few, and otherwise by multipoles
//! on every core.

use super::AnswerInterval;
use super::sources::{CoilsIntersect, PlacedSource, PlacedSources};
use lodestone_physics::magnetics::{
    CoilModel, FarFieldLoads, MultipoleSource, MultipoleSummation, Tone, ToneProducts,
};
use lodestone_physics::step::MagneticLoad;
use rayon::prelude::*;
use std::sync::LazyLock;

/// With fewer sources, most SIMD lanes of the multipole sums would be empty.
const MIN_SOURCES_FOR_MULTIPOLES: usize = 16;
/// The clusters of sources are dealt into batches of about this many, whose loads are summed in
/// order. So the number of threads changes no result.
const CLUSTERS_PER_BATCH: usize = 40;
const MAX_BATCHES: usize = 64;

/// The sum over all pairs, with scratch that is kept from tick to tick.
#[derive(Clone, Debug, Default)]
pub struct PairSummation {
    multipoles: MultipoleSummation,
    /// There are no batches while pairs are summed one by one.
    batches: Vec<FarFieldLoads>,
    /// The sources' currents and then the constant 1, while any source has several tones.
    tone_products: ToneProducts,
}

impl PairSummation {
    /// Chooses the method for this tick's sources, and clusters them if they are many.
    pub fn arrange(&mut self, sources: &PlacedSources, mean_currents_a: &[f64]) {
        let list = &sources.list;
        let settings = &sources.world.settings.emff;
        if list.len() < MIN_SOURCES_FOR_MULTIPOLES || settings.model != CoilModel::Exact {
            self.batches.clear();
            return;
        }
        let coils = list
            .iter()
            .enumerate()
            .map(|(index, source)| MultipoleSource {
                coil: source.coil(),
                mean_a: mean_currents_a[index],
                is_steady: source.is_steady(),
                is_on_previous_link: index > 0 && source.shares_link(&list[index - 1]),
            });
        self.multipoles.arrange(coils, settings.tolerance);
        let batches = (self.multipoles.cluster_count() / CLUSTERS_PER_BATCH).next_power_of_two();
        self.batches
            .resize_with(batches.min(MAX_BATCHES), FarFieldLoads::default);
    }

    /// Returns the clustered sources, if they are many.
    pub fn multipoles(&self) -> Option<&MultipoleSummation> {
        (!self.batches.is_empty()).then_some(&self.multipoles)
    }

    /// Returns whether there are enough sources to be worth several threads.
    pub fn is_parallel(&self) -> bool {
        self.batches.len() > 1
    }

    /// Adds the mean loads of every pair over the interval. Call [`Self::arrange`] first.
    pub fn add_every_pair(
        &mut self,
        sources: &PlacedSources,
        interval: &AnswerInterval,
        loads: &mut [MagneticLoad],
    ) -> Result<(), CoilsIntersect> {
        let list = &sources.list;
        // The index after the last source's stands for the constant 1.
        let current = |index: usize| {
            list.get(index)
                .map_or(&[Tone::ONE][..], |source| &source.current)
        };
        let has_several_tones = list.iter().any(|source| source.current.len() > 1);
        if has_several_tones {
            let currents = (0..=list.len()).map(current);
            self.tone_products.arrange(
                currents,
                interval.averaging,
                interval.from_s,
                interval.step_s,
            );
        }
        let tone_products = &self.tone_products;
        let product = |a: usize, b: usize| {
            if has_several_tones {
                tone_products.mean(a, b)
            } else {
                interval.mean_product(current(a), current(b))
            }
        };
        if self.batches.is_empty() {
            for pair in sources.pairs() {
                let pair = pair?;
                sources.add_pair(&pair, product(pair.a, pair.b), loads);
            }
            return Ok(());
        }

        // A steady current is already in its cluster's moments.
        let ac_factor = |index: usize| {
            if list[index].is_steady() {
                list.len()
            } else {
                index
            }
        };
        let weight = |a: usize, b: usize| {
            if sources.interact(a, b) {
                product(ac_factor(a), ac_factor(b))
            } else {
                0.0
            }
        };
        // The weight is asked of every two clusters, so the usual case has a quicker form.
        let is_all_dc_and_held =
            sources.substepped.is_none() && list.iter().all(PlacedSource::is_steady);
        let dc_weight = |a: usize, b: usize| {
            if list[a].shares_link(&list[b]) {
                0.0
            } else {
                1.0
            }
        };

        let multipoles = &self.multipoles;
        let batch_count = self.batches.len();
        try_each(batch_count > 1, &mut self.batches, |index, batch| {
            let targets = (index..multipoles.cluster_count()).step_by(batch_count);
            if is_all_dc_and_held {
                multipoles.far_loads(targets, dc_weight, batch);
            } else {
                multipoles.far_loads(targets, weight, batch);
            }
            add_near_pairs(sources, product, batch)
        })?;
        for batch in &self.batches {
            for (load, wrench) in loads.iter_mut().zip(&batch.loads) {
                load.wrench += *wrench;
            }
        }
        Ok(())
    }
}

/// Adds to a batch the loads between clusters that are too near each other for multipoles.
fn add_near_pairs(
    sources: &PlacedSources,
    product: impl Fn(usize, usize) -> f64,
    batch: &mut FarFieldLoads,
) -> Result<(), CoilsIntersect> {
    for [cluster_a, cluster_b] in &batch.near_pairs {
        if !sources.interact(cluster_a.start, cluster_b.start) {
            continue;
        }
        for a in cluster_a.clone() {
            for b in cluster_b.clone() {
                let [on_a, on_b] = sources.pair_loads(&sources.pair(a, b)?, product(a, b));
                batch.loads[a] += on_a;
                batch.loads[b] += on_b;
            }
        }
    }
    Ok(())
}

/// Calls `work` with each item and its index, on every core if `is_parallel`. The error is that of
/// the first item that has one.
pub fn try_each<T: Send, E: Send>(
    is_parallel: bool,
    items: &mut [T],
    work: impl Fn(usize, &mut T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    if is_parallel && owns_thread_pool() {
        let items = items.par_iter_mut().enumerate();
        let results = items.map(|(index, item)| work(index, item));
        return results.reduce(|| Ok(()), Result::and);
    }
    for (index, item) in items.iter_mut().enumerate() {
        work(index, item)?;
    }
    Ok(())
}

/// A forked child, as of Python's multiprocessing, would wait for ever on its parent's threads.
fn owns_thread_pool() -> bool {
    static OWNER: LazyLock<u32> = LazyLock::new(std::process::id);
    *OWNER == std::process::id()
}
