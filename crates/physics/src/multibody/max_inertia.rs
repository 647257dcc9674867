//! Bounds the inertia that each axis could have to move in any pose, since its servo must be stable
//! with that.

use super::{Attachment, JointKind, Linkage};
use crate::{Mechanism, Vec3};

/// The travel that is assumed of a prismatic axis which has no limits.
pub(super) const ASSUMED_TRAVEL_M: f64 = 1.0;
/// The travel of a prismatic axis counts up to this length.
const MAX_TRAVEL_M: f64 = 10.0;
/// Trains of more gears than this are followed only so far.
const MAX_GEAR_STAGES: usize = 4;

/// The moments of mass of a link and all beyond it, stretched out straight from the link's origin.
#[derive(Clone, Copy)]
struct StretchedBranch {
    mass: f64,
    first_moment: f64,
    second_moment: f64,
}

impl StretchedBranch {
    /// Adds `other`, whose origin is `length` further out, by the parallel-axis theorem.
    fn extend(&mut self, other: Self, length: f64) {
        self.mass += other.mass;
        self.first_moment += other.first_moment + other.mass * length;
        self.second_moment +=
            other.second_moment + (2.0 * other.first_moment + other.mass * length) * length;
    }
}

/// Returns, for each axis, whether it slides without turning.
pub(super) fn prismatic_axes(mechanism: &Mechanism) -> Vec<bool> {
    let mut is_prismatic = vec![false; mechanism.linkage.axes.len()];
    for joint in &mechanism.linkage.joints {
        if let JointKind::Series(motions) = &joint.kind {
            for (axis, motion) in joint.axes().zip(motions) {
                is_prismatic[axis] = motion.turn == Vec3::zeros();
            }
        }
    }
    is_prismatic
}

/// Returns whether a prismatic axis can go further than [`max_inertias`] allows for.
pub(crate) fn has_unbounded_travel(mechanism: &Mechanism) -> bool {
    let is_prismatic = prismatic_axes(mechanism);
    let is_short = |[lower, upper]: [f64; 2]| lower.abs().max(upper.abs()) <= MAX_TRAVEL_M;
    let mut axes = mechanism.linkage.named_axes();
    axes.any(|(index, axis)| is_prismatic[index] && !axis.limits.is_some_and(is_short))
}

/// Returns, for each axis, a bound on the inertia that it has to move in any pose.
pub(super) fn max_inertias(mechanism: &Mechanism) -> Vec<f64> {
    let linkage = &mechanism.linkage;
    let is_prismatic = prismatic_axes(mechanism);
    let link_moments = mechanism.links.iter().map(|link| {
        let mass = link.mass.mass_kg;
        let arm = link.mass.com_m.norm();
        StretchedBranch {
            mass,
            first_moment: mass * arm,
            second_moment: mass * arm * arm + 0.5 * link.mass.inertia_kg_m2.trace(),
        }
    });
    let mut link_moments = Vec::from_iter(link_moments);

    // A link also has to move the branch that a loop, a bushing or a spring joins it to.
    let tree_branches = sum_branches(linkage, &is_prismatic, link_moments.clone());
    let connections = (linkage.loops.iter().map(|closure| closure.ends))
        .chain(linkage.bushings.iter().map(|bushing| bushing.ends))
        .chain(linkage.line_springs.iter().map(|spring| spring.ends));
    let offset = |end: &Attachment| end.link_from_frame.translation.vector.norm();
    for [near, far] in connections.flat_map(|[a, b]| [[a, b], [b, a]]) {
        if !linkage.carries(far.link, near.link) && !linkage.carries(near.link, far.link) {
            link_moments[near.link.0]
                .extend(tree_branches[far.link.0], offset(&near) + offset(&far));
        }
    }

    let branches = sum_branches(linkage, &is_prismatic, link_moments);
    let mut inertias = vec![0.0; linkage.axes.len()];
    for (joint, branch) in linkage.joints.iter().zip(&branches[1..]) {
        for axis in joint.axes() {
            let moved = if is_prismatic[axis] {
                branch.mass
            } else {
                branch.second_moment
            };
            inertias[axis] = linkage.axes[axis].armature + moved;
        }
    }
    // A wheel drives the whole vehicle through its tyre.
    let mass_kg: f64 = mechanism.links.iter().map(|link| link.mass.mass_kg).sum();
    for tyre in &linkage.tyres {
        let joint = linkage.parent_joint(tyre.hub.link.0);
        if let Some(axis) = joint.and_then(|joint| joint.axes().next_back()) {
            inertias[axis] += mass_kg * tyre.radius_m.powi(2);
        }
    }
    reflect_through_gears(linkage, &mut inertias, &mut vec![0.0; linkage.axes.len()]);
    inertias
}

/// Turns the moments of each link alone into those of the link and all beyond it.
fn sum_branches(
    linkage: &Linkage,
    is_prismatic: &[bool],
    mut moments: Vec<StretchedBranch>,
) -> Vec<StretchedBranch> {
    for (index, joint) in linkage.joints.iter().enumerate().rev() {
        if joint.kind == JointKind::Floating {
            continue;
        }
        let mut length = joint.origin.translation.vector.norm();
        for axis in joint.axes() {
            if is_prismatic[axis] && !linkage.axes[axis].is_modal() {
                length += match linkage.axes[axis].limits {
                    Some([lower, upper]) => lower.abs().max(upper.abs()).min(MAX_TRAVEL_M),
                    None => ASSUMED_TRAVEL_M,
                };
            }
        }
        let child = moments[index + 1];
        moments[joint.parent.0].extend(child, length);
    }
    moments
}

/// Raises each axis's inertia to the most that a gear reflects onto it, by the square of the ratio.
/// `before` is scratch of the same length.
pub(super) fn reflect_through_gears(linkage: &Linkage, inertias: &mut [f64], before: &mut [f64]) {
    for _ in 0..MAX_GEAR_STAGES {
        before.copy_from_slice(inertias);
        for gear in &linkage.gears {
            for &(axis, ratio) in &gear.terms {
                for &(other, other_ratio) in &gear.terms {
                    if other_ratio != 0.0 {
                        let reflected = before[other] * (ratio / other_ratio).powi(2);
                        inertias[axis] = inertias[axis].max(reflected);
                    }
                }
            }
        }
        if before == inertias {
            break;
        }
    }
}
