//! Gives the axes that move no mass an inertia, so that the mass matrix can be factored.
//!
//! An axis that is geared to another borrows a little of that one's inertia. While the gear holds,
//! the kinetic energy is unchanged, and so the motion is exact.

use super::max_inertia::max_inertias;
use super::response::{PoseResponse, dof_without_inertia};
use super::{Joint, JointKind, Linkage, MechanismError, MultibodyDynamics};
use crate::{BodyState, LinkId, Mat3, Mechanism, Vec3};
use std::collections::BTreeSet;

/// The inertia, in kg·m² or kg, of an axis that has none and can borrow none.
pub const NOMINAL_INERTIA: f64 = 1e-6;
/// The share of its inertia that an axis lends. It is small, so that enough is left in every pose.
const LENT_SHARE: f64 = 1e-3;
/// An inertia below this share of that which an axis carries counts as none.
const NEGLIGIBLE_SHARE: f64 = 1e-9;
/// The armature of a massless gimbal's hinges, as a share of the inertia that they carry.
const GIMBAL_SHARE: f64 = 1e-11;

/// An axis that moves with another, through one or more rigid gears.
#[derive(Clone, Copy)]
pub(super) struct GearedAxis {
    /// The index of the axis.
    pub axis: usize,
    /// The axis's velocity when the other has a velocity of 1.
    ratio: f64,
}

/// Gives an armature to each axis that moves no mass, but is geared, locked, damped or driven. Returns those
/// whose motion then rests on [`NOMINAL_INERTIA`]. It fails for any other motion without inertia.
pub(super) fn supply_inertia(
    mechanism: &mut Mechanism,
    state: &BodyState,
) -> Result<Vec<usize>, MechanismError> {
    let mut massless = Vec::new();
    while let Some(axis) = next_massless_axis(mechanism, state, &massless) {
        mechanism.linkage.axes[axis].armature += NOMINAL_INERTIA;
        massless.push(axis);
    }
    if massless.is_empty() {
        return Ok(massless);
    }
    let mut response = PoseResponse::new(mechanism, state)?;
    let linkage = &mut mechanism.linkage;
    let mut nominal = Vec::new();
    for &axis in &massless {
        let train = gear_train(linkage, axis);
        if let Some(lender) = train.iter().find(|other| !massless.contains(&other.axis)) {
            let row = response.row_along([(lender.axis, 1.0)].into_iter());
            let lent = LENT_SHARE * response.unconstrained_inertia(&row) / train.len() as f64;
            linkage.axes[lender.axis].armature -= lent;
            linkage.axes[axis].armature = lent * lender.ratio.powi(2);
        } else if !train.iter().any(|other| is_locked(linkage, other.axis)) {
            nominal.push(axis);
        }
    }
    nominal.reverse();
    Ok(nominal)
}

/// Gives a negligible armature to the three hinges of each gimbal whose two rings have no mass.
/// Without it the mass matrix is singular in gimbal lock, when the outer axes line up.
pub(super) fn guard_gimbals(mechanism: &mut Mechanism) {
    let max_inertias = max_inertias(mechanism);
    let Mechanism { links, linkage, .. } = mechanism;
    let massless_hinge = |link: LinkId| {
        let joint = linkage.parent_joint(link.0)?;
        let mass = &links[link.0].mass;
        let is_massless = mass.mass_kg == 0.0 && mass.inertia_kg_m2 == Mat3::zeros();
        (is_massless && is_hinge(joint)).then_some(joint)
    };
    let mut axes = BTreeSet::new();
    for inner in linkage.joints.iter().filter(|joint| is_hinge(joint)) {
        if let Some(middle) = massless_hinge(inner.parent)
            && let Some(outer) = massless_hinge(middle.parent)
        {
            axes.extend([outer, middle, inner].map(|joint| joint.first_axis));
        }
    }
    for axis in axes {
        linkage.axes[axis].armature += GIMBAL_SHARE * max_inertias[axis];
    }
}

/// Returns the outermost axis that has no inertia, if something else governs its motion.
fn next_massless_axis(mechanism: &Mechanism, state: &BodyState, found: &[usize]) -> Option<usize> {
    let (mut engine, _) = MultibodyDynamics::at_state(mechanism, state);
    let dof = dof_without_inertia(&mut engine, mechanism, NEGLIGIBLE_SHARE)?;
    let axis_dofs = &engine.layout.axis_dofs;
    let axis = axis_dofs.iter().position(|other| *other == Some(dof))?;
    let linkage = &mechanism.linkage;
    let is_geared = gear_train(linkage, axis).len() > 1 || is_locked(linkage, axis);
    let has_actuator = linkage.axes[axis].max_effort_at_rest().is_some();
    let is_governed = is_geared || has_actuator || is_damped(linkage, axis);
    (is_governed && !found.contains(&axis)).then_some(axis)
}

/// Returns `axis`, and then every axis that rigid gears of two axes tie to it.
pub(super) fn gear_train(linkage: &Linkage, axis: usize) -> Vec<GearedAxis> {
    let mut train = vec![GearedAxis { axis, ratio: 1.0 }];
    let mut visited = 0;
    while let Some(&from) = train.get(visited) {
        visited += 1;
        for gear in linkage.rigid_gears() {
            let [first, second] = gear.terms[..] else {
                continue;
            };
            for ((near, near_factor), (far, far_factor)) in [(first, second), (second, first)] {
                let ratio = -from.ratio * near_factor / far_factor;
                let is_new = train.iter().all(|known| known.axis != far);
                if near == from.axis && is_new && ratio.is_normal() {
                    train.push(GearedAxis { axis: far, ratio });
                }
            }
        }
    }
    train
}

fn is_hinge(joint: &Joint) -> bool {
    let JointKind::Series(motions) = &joint.kind else {
        return false;
    };
    joint.coupling.is_none() && matches!(motions[..], [only] if only.turn != Vec3::zeros())
}

fn is_locked(linkage: &Linkage, axis: usize) -> bool {
    let mut gears = linkage.rigid_gears();
    gears.any(|gear| matches!(gear.terms[..], [(only, _)] if only == axis))
}

fn is_damped(linkage: &Linkage, axis: usize) -> bool {
    linkage.joint_springs.iter().any(|element| {
        element.spring.damping > 0.0 && matches!(element.terms[..], [(only, _)] if only == axis)
    })
}
