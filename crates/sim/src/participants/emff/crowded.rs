//! The loads and the fields among many coils, on every core.

use super::sources::{CoilsMeet, Loads, Sources};
use lodestone_physics::magnetics::{CoilModel, Crowd, Energised, FarShare, Tone};
use rayon::prelude::*;
use std::sync::LazyLock;

/// With fewer coils, most lanes would be empty.
const FEWEST_COILS: usize = 16;
/// The clusters are dealt into shares, whose loads are summed in order. So the threads, however many, change no result.
const CLUSTERS_IN_A_SHARE: usize = 40;
const MAX_SHARES: usize = 64;

/// It keeps its room from tick to tick.
#[derive(Clone, Debug, Default)]
pub struct Crowded {
    crowd: Crowd,
    /// None unless the coils are many.
    shares: Vec<FarShare>,
}

impl Crowded {
    pub fn arrange(&mut self, sources: &Sources, mean_a: &[f64]) {
        let (all, settings) = (&sources.all, &sources.world.settings.emff);
        if all.len() < FEWEST_COILS || settings.model != CoilModel::Exact {
            return self.shares.clear();
        }
        let coils = all
            .iter()
            .zip(mean_a)
            .enumerate()
            .map(|(place, (own, &mean_a))| Energised {
                coil: &own.coil,
                mean_a,
                is_steady: !own.current.is_ac(),
                may_join: place > 0 && own.shares_link(&all[place - 1]),
            });
        self.crowd.arrange(coils, settings.tolerance);
        let shares = (self.crowd.cluster_count() / CLUSTERS_IN_A_SHARE)
            .next_power_of_two()
            .min(MAX_SHARES);
        self.shares.resize_with(shares, FarShare::default);
    }

    pub fn crowd(&self) -> Option<&Crowd> {
        Some(&self.crowd).filter(|_| !self.shares.is_empty())
    }

    /// `product` is the mean product of two currents.
    pub fn add_every_pair(
        &mut self,
        sources: &Sources,
        product: impl Fn(&Tone, &Tone) -> f64 + Sync,
        loads: &mut Loads,
    ) -> Result<(), CoilsMeet> {
        let (all, crowd, shares) = (&sources.all, &self.crowd, self.shares.len());
        let product_of = |a: usize, b: usize| product(&all[a].current, &all[b].current);
        if shares == 0 {
            return sources.pairs().try_for_each(|pair| {
                pair.map(|own| sources.add_pair(&own, product_of(own.a, own.b), loads))
            });
        }
        // A steady current is already in its cluster's moments.
        let rest = |own: usize| {
            if all[own].current.is_ac() {
                &all[own].current
            } else {
                &Tone::ONE
            }
        };
        let weight = |a: usize, b: usize| {
            if sources.interact(a, b) {
                product(rest(a), rest(b))
            } else {
                0.0
            }
        };
        // This is asked of every two clusters, so the usual case has a quicker form.
        let is_plain = sources.has_every_pair() && all.iter().all(|source| !source.current.is_ac());
        let plain_weight = |a: usize, b: usize| {
            if all[a].shares_link(&all[b]) {
                0.0
            } else {
                1.0
            }
        };
        each(shares > 1, &mut self.shares, |first, share| {
            let targets = (first..crowd.cluster_count()).step_by(shares);
            if is_plain {
                crowd.far_loads(targets, plain_weight, share);
            } else {
                crowd.far_loads(targets, weight, share);
            }
            let apart = share
                .near
                .iter()
                .filter(|[a, b]| sources.interact(a.start, b.start));
            for (a, b) in
                apart.flat_map(|[a, b]| a.clone().flat_map(|a| b.clone().map(move |b| (a, b))))
            {
                for (source, load) in sources.loads_of(&sources.pair(a, b)?, product_of(a, b)) {
                    share.loads[source] += load;
                }
            }
            Ok(())
        })?;
        for share in &self.shares {
            loads
                .iter_mut()
                .zip(&share.loads)
                .for_each(|(sum, load)| sum.2 += *load);
        }
        Ok(())
    }

    /// On every core, if the crowd is worth it.
    pub fn each<T: Send, E: Send>(
        &self,
        items: &mut [T],
        work: impl Fn(usize, &mut T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        each(self.shares.len() > 1, items, work)
    }
}

/// The error is that of the first item that has one.
fn each<T: Send, E: Send>(
    is_large: bool,
    items: &mut [T],
    work: impl Fn(usize, &mut T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    if is_large && has_threads() {
        items
            .par_iter_mut()
            .enumerate()
            .map(|(place, item)| work(place, item))
            .reduce(|| Ok(()), Result::and)
    } else {
        items
            .iter_mut()
            .enumerate()
            .try_for_each(|(place, item)| work(place, item))
    }
}

/// A forked child, as of Python's multiprocessing, would wait for ever on its parent's.
fn has_threads() -> bool {
    static OWNER: LazyLock<u32> = LazyLock::new(std::process::id);
    *OWNER == std::process::id()
}
