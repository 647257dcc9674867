//! The most inertia that each axis could have to move, in any pose. A servo must be stable with it.

use super::{Freedom, JointKind};
use crate::{Mechanism, Vec3};

/// For a slide that has no limits.
pub(super) const ASSUMED_TRAVEL_M: f64 = 1.0;
/// Trains of more gears than this are followed only so far.
const GEAR_STAGES: usize = 4;

/// What a link and all beyond it amount to, stretched out straight from the link's origin.
#[derive(Clone, Copy)]
struct Reach {
    mass: f64,
    first_moment: f64,
    second_moment: f64,
}

pub(super) fn slides(mechanism: &Mechanism) -> Vec<bool> {
    let of_joint = |joint: &super::Joint| match &joint.kind {
        JointKind::Series(freedoms) => freedoms.iter().map(|Freedom { turn, .. }| *turn == Vec3::zeros()).collect(),
        _ => vec![false; joint.axes().len()],
    };
    mechanism.linkage.joints.iter().flat_map(of_joint).collect()
}

/// One per axis.
pub(super) fn heaviest(mechanism: &Mechanism) -> Vec<f64> {
    let (linkage, slides) = (&mechanism.linkage, slides(mechanism));
    let own = mechanism.links.iter().map(|link| {
        let (mass, arm) = (link.mass.mass_kg, link.mass.com_m.norm());
        Reach {
            mass,
            first_moment: mass * arm,
            second_moment: mass * arm * arm + 0.5 * link.mass.inertia_kg_m2.trace(),
        }
    });
    let (mut reaches, mut inertias): (Vec<Reach>, _) = (own.collect(), vec![0.0; linkage.axes.len()]);
    for (index, joint) in linkage.joints.iter().enumerate().rev().filter(|(_, joint)| joint.kind != JointKind::Floating)
    {
        let Reach { mass, first_moment, second_moment } = reaches[index + 1];
        let mut length = joint.origin.translation.vector.norm();
        for axis in joint.axes() {
            let travel = linkage.axes[axis]
                .limits
                .map_or(ASSUMED_TRAVEL_M, |[lower, upper]| lower.abs().max(upper.abs()).min(10.0));
            length += if slides[axis] && !linkage.axes[axis].is_modal() { travel } else { 0.0 };
            inertias[axis] = linkage.axes[axis].armature + if slides[axis] { mass } else { second_moment };
        }
        let parent = &mut reaches[joint.parent.0];
        parent.mass += mass;
        parent.first_moment += first_moment + mass * length;
        parent.second_moment += second_moment + (2.0 * first_moment + mass * length) * length;
    }
    for _ in 0..GEAR_STAGES {
        let before = inertias.clone();
        for gear in &linkage.gears {
            for &(axis, ratio) in &gear.terms {
                let others = gear.terms.iter().filter(|other| other.1 != 0.0);
                inertias[axis] =
                    others.map(|other| before[other.0] * (ratio / other.1).powi(2)).fold(inertias[axis], f64::max);
            }
        }
    }
    inertias
}
