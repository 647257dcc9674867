//! The loads among many coils, on every core.

use super::sources::{Loads, Sources};
use lodestone_physics::Wrench;
use lodestone_physics::magnetics::Crowd;
use rayon::prelude::*;
use std::sync::LazyLock;

/// The coils are dealt into shares, whose loads are summed in order. So the threads, however many, change no result.
const COILS_IN_A_SHARE: usize = 64;
const MAX_SHARES: usize = 64;

pub fn add_every_pair(
    sources: &Sources,
    crowd: &Crowd,
    product: impl Fn(usize, usize) -> f64 + Sync,
    loads: &mut Loads,
) -> Result<(), String> {
    let all = &sources.all;
    let shares = (all.len() / COILS_IN_A_SHARE).next_power_of_two().min(MAX_SHARES);
    let of_share = |first: usize| -> Result<Vec<Wrench>, String> {
        let (mut near, are_apart) = (Vec::new(), |a: usize, b: usize| !all[a].shares_link(&all[b]));
        let mut own = crowd.far_loads(
            (first..all.len()).step_by(shares),
            #[inline(always)]
            |a, b| if are_apart(a, b) { product(a, b) } else { 0.0 },
            |a, b| near.extend(are_apart(a, b).then_some((a, b))),
        );
        for (a, b) in near {
            sources
                .loads_of(&sources.pair(a, b)?, product(a, b))
                .into_iter()
                .for_each(|(source, load)| own[source] += load);
        }
        Ok(own)
    };
    let parts: Vec<_> = if shares > 1 && has_threads() {
        (0..shares).into_par_iter().map(of_share).collect()
    } else {
        (0..shares).map(of_share).collect()
    };
    parts
        .into_iter()
        .try_for_each(|part| part.map(|own| loads.iter_mut().zip(own).for_each(|(sum, load)| sum.2 += load)))
}

/// A forked child, as of Python's multiprocessing, would wait for ever on its parent's.
fn has_threads() -> bool {
    static OWNER: LazyLock<u32> = LazyLock::new(std::process::id);
    *OWNER == std::process::id()
}
