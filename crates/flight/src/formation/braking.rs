//! Paths start from a shape that does not change. Members that close or part fast are first stopped, at full effort.

use super::crew::{Crew, Member};
use super::path::{Motion, Path};
use lodestone_physics::{Mat3, Quat, Vec3};

/// The tracker takes up motion that carries a member no further than this.
const SLIGHT_M: f64 = 0.02;
/// In sizes of the formation. The force falls so fast with range that members which would coast so far are lost.
const ESCAPE_SIZES: f64 = 3.0;

pub enum Pace {
    Slight,
    Fast,
    Escaping,
}

pub fn pace(crew: &Crew) -> Pace {
    let now = crew.motions().1;
    let (rate, Ok(couplings)) = (common_rate(crew, &now), crew.couplings(&now)) else {
        return Pace::Slight;
    };
    let strongest = couplings.strongest_n(&crew.limits_a());
    let coast_m = |own: usize| {
        let velocity = now[own].velocity - rate.cross(&now[own].pose.translation.vector);
        0.5 * crew.members[own].mass.mass_kg * velocity.norm_squared() / strongest[own]
    };
    let size_m = now
        .iter()
        .map(|own| own.pose.translation.vector.norm())
        .fold(0.0, f64::max);
    let is_parting = now
        .iter()
        .map(|own| own.pose.translation.vector.dot(&own.velocity))
        .sum::<f64>()
        > 0.0;
    match (0..now.len()).map(coast_m).fold(0.0, f64::max) {
        coast_m if coast_m > ESCAPE_SIZES * size_m && is_parting => Pace::Escaping,
        coast_m if coast_m > SLIGHT_M => Pace::Fast,
        _ => Pace::Slight,
    }
}

/// The shape as it is, turning as it does.
pub fn as_it_is(crew: &Crew) -> Path {
    let now = crew.motions().1;
    let (poses, rate) = (
        Vec::from_iter(now.iter().map(|own| own.pose)),
        common_rate(crew, &now),
    );
    Path::new(&poses, &poses, Quat::identity(), rate, rate)
}

pub fn orbital_momentum(crew: &Crew, motions: &[Motion]) -> Vec3 {
    crew.mean(
        motions
            .iter()
            .map(|own| own.pose.translation.vector.cross(&own.velocity)),
    ) * crew.mass_kg()
}

/// The rate of a rigid shape that has the same angular momentum.
pub fn common_rate(crew: &Crew, motions: &[Motion]) -> Vec3 {
    let of_member = |(member, own): (&Member, &Motion)| {
        own.pose.translation.vector.cross_matrix().pow(2) * -member.mass.mass_kg
    };
    let inertia: Mat3 = crew.members.iter().zip(motions).map(of_member).sum();
    // Members on one line have no inertia about it, and no momentum either.
    (inertia + Mat3::identity() * (1e-9 * inertia.norm()))
        .try_inverse()
        .unwrap_or_default()
        * orbital_momentum(crew, motions)
}
