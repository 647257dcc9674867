//! Momentum management: how the coils keep the members' wheels from filling.

use super::context::CurrentAllocation;
use super::path::MemberMotion;
use super::{CoilCouplings, FormationContext, FormationMember, LoadConstraint};
use lodestone_physics::{Vec3, Wrench};

/// The greatest unloading torque, as a share of the coils' force times the members' distance.
const COIL_SHARE: f64 = 0.04;
/// The greatest unloading torque, as a share of any wheel's.
const WHEEL_SHARE: f64 = 0.2;
/// The share of its momentum that a member dumps in a second. A member can lose none along the
/// field, so a rate much above that at which the field turns in low orbit would gain nothing.
const DUMPING_RATE_PER_S: f64 = 3e-3;

/// Returns the constraint on the coils' torques that moves momentum from the fuller wheels to the
/// emptier, or `None` if they are even enough. At a fixed shape, coils cannot change the sum of the
/// wheels' momenta.
pub fn unloading_constraint(
    context: &FormationContext,
    couplings: &CoilCouplings,
    motions: &[MemberMotion],
    was_unloading: bool,
) -> Option<LoadConstraint> {
    let members = &context.members;
    // Fans take whatever their vehicle is given, so with any of those the wheels can be emptied.
    let mut mean_fill = Vec3::zeros();
    if members.iter().all(FormationMember::has_three_wheels) {
        let capacity: f64 = members
            .iter()
            .map(FormationMember::wheel_capacity_n_m_s)
            .sum();
        mean_fill = members
            .iter()
            .map(FormationMember::wheel_momentum)
            .sum::<Vec3>()
            / capacity;
    }
    let mut weights = Vec::with_capacity(members.len());
    let mut max_excess = 0.0_f64;
    let mut total_excess = 0.0;
    for (index, member) in members.iter().enumerate() {
        let mut weight = Wrench::default();
        if member.has_three_wheels() {
            weight.torque = member.wheel_momentum() / member.wheel_capacity_n_m_s() - mean_fill;
        }
        max_excess = max_excess.max(weight.torque.norm());
        total_excess += weight.torque.norm();
        weights.push((index, weight));
    }
    let params = context.params;
    let allowed = if was_unloading {
        params.unload_until
    } else {
        params.unload_above
    };
    if max_excess <= allowed * (1.0 - mean_fill.norm()).max(0.2) {
        return None;
    }

    let max_forces_n = couplings.max_forces_n(&context.current_limits_a());
    let force_n = max_forces_n.into_iter().fold(f64::INFINITY, f64::min);
    let lever_m = (motions[1].position() - motions[0].position()).norm();
    let mut torque_n_m = COIL_SHARE * force_n * lever_m;
    for wheel in members.iter().flat_map(|member| member.wheels) {
        torque_n_m = torque_n_m.min(WHEEL_SHARE * wheel.max_torque_n_m);
    }
    let value = -torque_n_m * total_excess;
    Some(LoadConstraint { weights, value })
}

/// Returns the mean torque with which a member should dump its wheels' momentum against the Earth's
/// field, in world axes. It is zero while they are empty enough.
pub fn dumping_torque_n_m(context: &FormationContext, member: &FormationMember) -> Vec3 {
    let momentum = member.wheel_momentum();
    let excess = momentum.norm() - context.params.dump_above * member.wheel_capacity_n_m_s();
    let can_dump =
        member.has_three_coils() && member.has_three_wheels() && context.params.dump_above < 1.0;
    match context.field_t.try_normalize(0.0) {
        Some(along) if can_dump && excess > 0.0 => {
            let across = momentum - along * along.dot(&momentum);
            across * (-DUMPING_RATE_PER_S * excess / momentum.norm())
        }
        _ => Vec3::zeros(),
    }
}

/// Returns the least magnetic moment on which the field puts a torque that is across it.
pub fn moment_for_torque(field_t: Vec3, torque_n_m: Vec3) -> Vec3 {
    field_t.cross(&torque_n_m) / field_t.norm_squared().max(f64::MIN_POSITIVE)
}

/// Chooses the polarity of DC currents, and adds the torque of the Earth's field to their loads.
///
/// Reversing every current keeps the forces and reverses that torque, so it takes the polarity that
/// empties the wheels. `momenta` has the angular momentum that each member should lose, in world
/// axes.
pub fn choose_polarity(
    field_t: &Vec3,
    couplings: &CoilCouplings,
    momenta: &[Vec3],
    allocation: &mut CurrentAllocation,
) {
    let mut torques = Vec::with_capacity(couplings.coils.len());
    let mut filling = 0.0;
    for (placed, current_a) in couplings.coils.iter().zip(&allocation.currents) {
        let torque = placed.coil.moment().cross(field_t) * *current_a;
        filling += torque.dot(&momenta[placed.member]);
        torques.push(torque);
    }
    let sign = if filling > 0.0 { -1.0 } else { 1.0 };
    allocation.currents *= sign;
    for (placed, torque) in couplings.coils.iter().zip(torques) {
        allocation.effort.loads[placed.member].torque += torque * sign;
    }
}
