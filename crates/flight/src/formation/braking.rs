//! Paths start from a shape that does not change, so members that close or part fast are first
//! stopped, at full effort.

use super::pairing::Pairing;
use super::path::FormationPath;
use super::{FormationContext, FormationController};
use lodestone_physics::{Pose, Quat};

/// The tracker takes up motion that carries a member no further than this.
const MAX_COAST_M: f64 = 0.02;
/// The force falls so fast with range that members are lost if they would coast this many times
/// the size of the formation.
const ESCAPE_SIZES: f64 = 3.0;

/// How fast the shape of a formation is changing.
#[derive(Clone, Copy, PartialEq)]
pub enum RelativeSpeed {
    /// A path can start at once.
    Slow,
    /// The members must be stopped first.
    Fast,
    /// The members part too fast for their coils to stop them.
    Escaping,
}

/// Measures the members' relative speed by how far they would coast while their coils stop them.
pub fn relative_speed(context: &FormationContext) -> RelativeSpeed {
    let motions = context.motion().members;
    let max_forces_n = match context.params.controller {
        FormationController::Central => match context.couplings(&motions) {
            Ok(couplings) => couplings.max_forces_n(&context.current_limits_a()),
            Err(_) => return RelativeSpeed::Slow,
        },
        FormationController::Decentralised => {
            Pairing::new(context, &motions).max_forces_n(&motions)
        }
    };
    let rate_rad_s = context.common_rate(&motions);
    let mut coast_m = 0.0_f64;
    let mut size_m = 0.0_f64;
    let mut expansion = 0.0;
    for (index, motion) in motions.iter().enumerate() {
        let velocity = motion.velocity - rate_rad_s.cross(&motion.position());
        let energy_j = 0.5 * context.members[index].mass.mass_kg * velocity.norm_squared();
        coast_m = coast_m.max(energy_j / max_forces_n[index]);
        size_m = size_m.max(motion.position().norm());
        expansion += motion.position().dot(&motion.velocity);
    }
    if coast_m > ESCAPE_SIZES * size_m && expansion > 0.0 {
        RelativeSpeed::Escaping
    } else if coast_m > MAX_COAST_M {
        RelativeSpeed::Fast
    } else {
        RelativeSpeed::Slow
    }
}

/// Returns the path that keeps the present shape, turning as it does now.
pub fn present_shape(context: &FormationContext) -> FormationPath {
    let motions = context.motion().members;
    let poses: Vec<Pose> = motions.iter().map(|motion| motion.pose).collect();
    let rate_rad_s = context.common_rate(&motions);
    FormationPath::new(&poses, &poses, Quat::identity(), rate_rad_s, rate_rad_s)
}
