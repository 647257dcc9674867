//! The most inertia that each axis could have to move, in any pose. A servo must be stable with it.

use super::{Attachment, Freedom, JointKind, Linkage};
use crate::{Mechanism, Vec3};

/// For a slide that has no limits.
pub(super) const ASSUMED_TRAVEL_M: f64 = 1.0;
/// A slide's travel counts up to this.
const LONGEST_TRAVEL_M: f64 = 10.0;
/// Trains of more gears than this are followed only so far.
const GEAR_STAGES: usize = 4;

/// What a link and all beyond it amount to, stretched out straight from the link's origin.
#[derive(Clone, Copy)]
struct Reach {
    mass: f64,
    first_moment: f64,
    second_moment: f64,
}

impl Reach {
    /// Adds `other`, whose origin is `length` from its own.
    fn extend(&mut self, other: Self, length: f64) {
        self.mass += other.mass;
        self.first_moment += other.first_moment + other.mass * length;
        self.second_moment +=
            other.second_moment + (2.0 * other.first_moment + other.mass * length) * length;
    }
}

pub(super) fn slides(mechanism: &Mechanism) -> Vec<bool> {
    let of_joint = |joint: &super::Joint| match &joint.kind {
        JointKind::Series(freedoms) => freedoms
            .iter()
            .map(|Freedom { turn, .. }| *turn == Vec3::zeros())
            .collect(),
        _ => vec![false; joint.axes().len()],
    };
    mechanism.linkage.joints.iter().flat_map(of_joint).collect()
}

/// Whether a slide can go further than [`heaviest`] allows for.
pub(crate) fn can_outgrow_its_gains(mechanism: &Mechanism) -> bool {
    let slides = slides(mechanism);
    let is_short = |[lower, upper]: [f64; 2]| lower.abs().max(upper.abs()) <= LONGEST_TRAVEL_M;
    mechanism
        .linkage
        .named_axes()
        .any(|(index, axis)| slides[index] && !axis.limits.is_some_and(is_short))
}

/// One per axis.
pub(super) fn heaviest(mechanism: &Mechanism) -> Vec<f64> {
    let linkage = &mechanism.linkage;
    let slides = slides(mechanism);
    let of_links = mechanism.links.iter().map(|link| {
        let (mass, arm) = (link.mass.mass_kg, link.mass.com_m.norm());
        Reach {
            mass,
            first_moment: mass * arm,
            second_moment: mass * arm * arm + 0.5 * link.mass.inertia_kg_m2.trace(),
        }
    });
    let mut of_links = Vec::from_iter(of_links);

    // A link also has to move the branch that a loop, a bushing or a spring ties it to.
    let untied = branches(linkage, &slides, of_links.clone());
    let ties = (linkage.loops.iter().map(|closure| closure.ends))
        .chain(linkage.bushings.iter().map(|bushing| bushing.ends))
        .chain(linkage.line_springs.iter().map(|spring| spring.ends));
    let offset = |end: &Attachment| end.link_from_frame.translation.vector.norm();
    for [near, far] in ties.flat_map(|[a, b]| [[a, b], [b, a]]) {
        if !linkage.carries(far.link, near.link) && !linkage.carries(near.link, far.link) {
            of_links[near.link.0].extend(untied[far.link.0], offset(&near) + offset(&far));
        }
    }

    let branches = branches(linkage, &slides, of_links);
    let mut inertias = vec![0.0; linkage.axes.len()];
    for (joint, branch) in linkage.joints.iter().zip(&branches[1..]) {
        for axis in joint.axes() {
            inertias[axis] = linkage.axes[axis].armature
                + if slides[axis] {
                    branch.mass
                } else {
                    branch.second_moment
                };
        }
    }
    // A wheel drives the whole vehicle through its tyre.
    let mass_kg: f64 = mechanism.links.iter().map(|link| link.mass.mass_kg).sum();
    for tyre in &linkage.tyres {
        let joint = tyre
            .hub
            .link
            .0
            .checked_sub(1)
            .map(|index| &linkage.joints[index]);
        if let Some(axis) = joint.and_then(|joint| joint.axes().next_back()) {
            inertias[axis] += mass_kg * tyre.radius_m.powi(2);
        }
    }
    reflect_through_gears(linkage, &mut inertias, &mut vec![0.0; linkage.axes.len()]);
    inertias
}

/// From each link's own reach, that of it and all beyond it.
fn branches(linkage: &Linkage, slides: &[bool], mut reaches: Vec<Reach>) -> Vec<Reach> {
    for (index, joint) in linkage
        .joints
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, joint)| joint.kind != JointKind::Floating)
    {
        let mut length = joint.origin.translation.vector.norm();
        for axis in joint
            .axes()
            .filter(|&axis| slides[axis] && !linkage.axes[axis].is_modal())
        {
            length += linkage.axes[axis]
                .limits
                .map_or(ASSUMED_TRAVEL_M, |[lower, upper]| {
                    lower.abs().max(upper.abs()).min(LONGEST_TRAVEL_M)
                });
        }
        let child = reaches[index + 1];
        reaches[joint.parent.0].extend(child, length);
    }
    reaches
}

/// Raises each axis's inertia to the most that a gear passes on to it. `before` is scratch of the same length.
pub(super) fn reflect_through_gears(linkage: &Linkage, inertias: &mut [f64], before: &mut [f64]) {
    for _ in 0..GEAR_STAGES {
        before.copy_from_slice(inertias);
        for gear in &linkage.gears {
            for &(axis, ratio) in &gear.terms {
                let others = gear.terms.iter().filter(|other| other.1 != 0.0);
                inertias[axis] = others
                    .map(|other| before[other.0] * (ratio / other.1).powi(2))
                    .fold(inertias[axis], f64::max);
            }
        }
        if before == inertias {
            break;
        }
    }
}
