//! The warnings of coils that are held back, and of point magnets that are too near to be right.
//! Each is given once for a body.

use super::sources::PlacedSource;
use super::{CoilMemory, EmffAnswer};
use lodestone_model::World;
use lodestone_physics::magnetics::{CoilModel, MU_0};
use lodestone_physics::with_body_ids;

/// The remanence of the strongest common magnets, which have the least size for their moment.
const NEODYMIUM_T: f64 = 1.3;
/// Within this many edges of the cube that has its moment, a real magnet's shape changes its force
/// by some percent.
const MIN_RANGE_IN_EDGES: f64 = 8.0;

/// Warns of a clipped current, and of an empty battery.
pub fn warn_of_limits(world: &World, memory: &mut [CoilMemory], answer: &mut EmffAnswer) {
    for (body, (report, memory)) in with_body_ids(answer.bodies.iter().zip(memory)) {
        let has_warned = if report.has_empty_battery() {
            &mut memory.has_warned_of_battery
        } else {
            &mut memory.has_warned_of_clipping
        };
        if !*has_warned && let Some(limit) = report.describe_limit(world.settings.emff.circuits) {
            *has_warned = true;
            let text = limit + "; emff/coils and /diagnostics show when that happens again";
            answer.warnings.push((body, text));
        }
    }
}

/// Warns of a point magnet that another link's coil or magnet has come near.
pub fn warn_of_near_dipoles(
    world: &World,
    sources: &[PlacedSource],
    memory: &mut [CoilMemory],
    answer: &mut EmffAnswer,
) {
    for magnet in sources
        .iter()
        .filter(|source| source.coil().is_point_magnet())
    {
        if memory[magnet.body].has_warned_of_dipole {
            continue;
        }
        let edge_m = (magnet.coil().moment().norm() * MU_0 / NEODYMIUM_T).cbrt();
        let min_range_m = MIN_RANGE_IN_EDGES * edge_m;
        let near_range_m = |other: &PlacedSource| {
            let reach_m = min_range_m + other.coil().radius_m;
            let may_be_near =
                (other.coil().centre_m - magnet.coil().centre_m).norm_squared() < reach_m * reach_m;
            let range_m = (may_be_near && !other.shares_link(magnet))
                .then(|| CoilModel::Exact.clearance(magnet.coil(), other.coil()))?;
            (range_m < min_range_m).then_some((other.body, range_m))
        };
        if let Some((other, range_m)) = sources.iter().find_map(near_range_m) {
            memory[magnet.body].has_warned_of_dipole = true;
            let text = format!(
                "a point dipole of it is {range_m:.4} m from a coil or a magnet of {}, which is too \
                 near to be right: a real magnet with its moment is at least {edge_m:.4} m across. \
                 Give it a cylinder, ring or box, and a remanence_t",
                world.bodies[other].name
            );
            answer.warnings.push((magnet.body, text));
        }
    }
}
