//! Whether a formation can reach a target, and how fast.
//!
//! Throughout, `present` has the members' motions now, and `motions` those at a point of the path.

use super::context::{FormationMotion, line_of_pair};
use super::error::{FormationRefusal, PathStage};
use super::path::{FormationPath, MemberMotion, best_turn};
use super::{FormationContext, FormationMember, FormationShape, FormationTarget};
use lodestone_physics::magnetics::check_wires_clear;
use lodestone_physics::{Pose, Quat, Vec3, Wrench};
use nalgebra::DMatrix;

/// How far a target in the world may put the centre of mass from where it is.
const CENTRE_SLACK_M: f64 = 0.005;
/// How fast the centre of mass may drift, for a target in the world.
const CENTRE_SLACK_M_S: f64 = 1e-5;
/// The share of the coils, the actuators or the wheels' momentum that just holding a shape may
/// use. The rest is for corrections.
const MAX_HOLDING_USE: f64 = 0.95;
/// A shape whose torque would fill the wheels sooner than this is refused.
const MIN_HOLD_S: f64 = 600.0;
const MIN_DURATION_S: f64 = 2.0;
const MAX_DURATION_S: f64 = 1e5;
/// The number of points of a path at which its loads are checked.
const LOAD_SAMPLES: u32 = 10;
/// The number of points of a path at which its clearances are checked.
const CLEARANCE_SAMPLES: u32 = 60;

/// A way to a target that the formation can fly.
pub struct FormationPlan {
    /// The path to the target.
    pub path: FormationPath,
    /// How long the target's shape can be held before the wheels are full.
    pub hold_s: f64,
}

/// What a motion takes, as shares of what the formation's hardware allows.
#[derive(Clone, Copy, Default)]
struct HardwareUse {
    coils: f64,
    /// The use of the wheels' torque, or of the fans.
    actuators: f64,
    /// The use of the wheels' momentum.
    momentum: f64,
}

/// Plans the fastest path to `target` that leaves the hardware enough to spare for corrections.
pub fn plan(
    context: &FormationContext,
    target: &FormationTarget,
) -> Result<FormationPlan, FormationRefusal> {
    check_hardware(context)?;
    let motion = context.motion();
    let present = &motion.members;
    let mut path = path_to(context, target, &motion)?;
    path.duration_s = MIN_DURATION_S;

    let held = path.at(2.0 * path.duration_s);
    check_clearance(context, &held, PathStage::AtTarget)?;
    let mut seed = DMatrix::zeros(0, 0);
    let at_end = hardware_use(context, present, &held, &mut seed);
    let hold_s = check_holding(context, &held, at_end)?;
    fit_duration(context, present, &mut path, at_end, &mut seed)?;

    // Members that touch now need some of the way to get clear.
    let is_clear_now = context.closed_latches.is_empty()
        && check_clearance(context, present, PathStage::OnTheWay).is_ok();
    let first_sample = if is_clear_now {
        1
    } else {
        CLEARANCE_SAMPLES / 5
    };
    for sample in first_sample..CLEARANCE_SAMPLES {
        let time_s = path.duration_s * f64::from(sample) / f64::from(CLEARANCE_SAMPLES);
        check_clearance(context, &path.at(time_s), PathStage::OnTheWay)?;
    }
    Ok(FormationPlan { path, hold_s })
}

/// Slows `path` until it takes no more than its share of what holding its ends leaves to spare.
fn fit_duration(
    context: &FormationContext,
    present: &[MemberMotion],
    path: &mut FormationPath,
    at_end: HardwareUse,
    seed: &mut DMatrix<f64>,
) -> Result<(), FormationRefusal> {
    let at_start = hardware_use(context, present, &path.at(-1.0), seed);
    let excess = |used: f64, at_start: f64, at_end: f64| {
        let holding = at_start.max(at_end).min(MAX_HOLDING_USE);
        (used - holding).max(0.0) / (context.params.plan_share * (1.0 - holding))
    };
    loop {
        let mut slowdown = 0.0_f64;
        for sample in 0..LOAD_SAMPLES {
            let share = (f64::from(sample) + 0.5) / f64::from(LOAD_SAMPLES);
            let used = hardware_use(context, present, &path.at(share * path.duration_s), seed);
            // Loads fall as the square of the duration, and momentum as the duration.
            slowdown = slowdown
                .max(excess(used.coils, at_start.coils, at_end.coils).sqrt())
                .max(excess(used.actuators, at_start.actuators, at_end.actuators).sqrt())
                .max(excess(used.momentum, at_start.momentum, at_end.momentum));
        }
        if slowdown <= 1.0 {
            return Ok(());
        }
        path.duration_s *= (1.02 * slowdown).clamp(1.1, 100.0);
        if path.duration_s > MAX_DURATION_S {
            return Err(FormationRefusal::TooSlow {
                max_s: MAX_DURATION_S,
            });
        }
    }
}

/// Checks that the members have the coils, wheels and fans to control all their motion.
fn check_hardware(context: &FormationContext) -> Result<(), FormationRefusal> {
    let first_without = |has: fn(&FormationMember) -> bool| {
        let member = context.members.iter().find(|member| !has(member))?;
        Some(member.name.to_owned())
    };
    if let Some(few_coils) = first_without(|member| member.has_three_coils()) {
        if context.members.len() > 2 {
            return Err(FormationRefusal::TooFewCoils { name: few_coils });
        }
        if let Some(no_fans) = first_without(|member| member.vehicle.is_some()) {
            return Err(FormationRefusal::NoShear { few_coils, no_fans });
        }
    }
    match first_without(|member| member.has_three_wheels() || member.vehicle.is_some()) {
        Some(name) => Err(FormationRefusal::NoAttitudeControl { name }),
        None => Ok(()),
    }
}

/// Returns the path from the present `motion` to `target`, with its duration still to be chosen.
fn path_to(
    context: &FormationContext,
    target: &FormationTarget,
    motion: &FormationMotion,
) -> Result<FormationPath, FormationRefusal> {
    let origins = context.origins();
    let wanted = match &target.shape {
        FormationShape::Range(range_m) => {
            let line = (origins[1] - origins[0]).try_normalize(0.0);
            vec![Vec3::zeros(), line.unwrap_or(Vec3::x()) * *range_m]
        }
        FormationShape::Relative(positions) | FormationShape::InWorld(positions) => {
            positions.clone()
        }
        FormationShape::Dock => origins.clone(),
    };
    let centred = |positions: &[Vec3]| {
        let mean = context.mass_mean(positions.iter().copied());
        Vec::from_iter(positions.iter().map(|position| position - mean))
    };
    let turn = best_turn(&centred(&origins), &centred(&wanted));

    let mut to = Vec::new();
    for (index, member) in context.members.iter().enumerate() {
        let present = member.state.pose.rotation;
        let attitude = if let Some(&Some(attitude)) = target.attitudes.get(index) {
            attitude
        } else if context.is_axial() {
            // A single coil is strongest, and gives no shear, along the line.
            let axis = turn * present * member.coils[0].coil.axis;
            let line = wanted[1] - wanted[0];
            let nearer_way = line * axis.dot(&line).signum();
            Quat::rotation_between(&axis, &nearer_way).unwrap_or_default() * turn * present
        } else if target.spin_rad_s == Vec3::zeros() {
            present
        } else {
            turn * present
        };
        let position = wanted[index] + attitude * member.mass.com_m;
        to.push(Pose::from_parts(position.into(), attitude));
    }
    let centre_m = context.mass_mean(to.iter().map(|pose| pose.translation.vector));
    if matches!(target.shape, FormationShape::InWorld(_)) {
        check_centre(context, motion, centre_m)?;
    }
    for pose in &mut to {
        pose.translation.vector -= centre_m;
    }
    let from: Vec<Pose> = motion.members.iter().map(|member| member.pose).collect();
    let rate_rad_s = context.common_rate(&motion.members);
    Ok(FormationPath::new(
        &from,
        &to,
        turn,
        rate_rad_s,
        target.spin_rad_s,
    ))
}

/// Checks that the centre of mass is at `wanted_m` and will stay there, since coils cannot move it.
fn check_centre(
    context: &FormationContext,
    motion: &FormationMotion,
    wanted_m: Vec3,
) -> Result<(), FormationRefusal> {
    let shift_m = (wanted_m - motion.centre_m).norm();
    let drift_m_s = motion.drift_m_s.norm();
    let frame = &context.frame;
    let tidal = frame.orbit_acceleration(motion.centre_m, motion.drift_m_s);
    if shift_m > CENTRE_SLACK_M {
        let centre_m = motion.centre_m.into();
        Err(FormationRefusal::MovesCentre { centre_m, shift_m })
    } else if drift_m_s > CENTRE_SLACK_M_S {
        Err(FormationRefusal::CentreDrifts { drift_m_s })
    } else if tidal.norm() > 3.0 * frame.omega().norm_squared() * CENTRE_SLACK_M {
        Err(FormationRefusal::CentreOffOrbit)
    } else {
        Ok(())
    }
}

/// Returns `momentum` as a share of what the wheels can hold between them, in the attitudes of
/// `motions`. It is zero if fans can take the momentum away.
fn momentum_use(context: &FormationContext, motions: &[MemberMotion], momentum: Vec3) -> f64 {
    if context.is_axial() {
        return 0.0;
    }
    let mut capacity = 0.0;
    for (member, motion) in context.members.iter().zip(motions) {
        match member.wheel_momentum_use(motion.pose.rotation.inverse() * momentum) {
            Some(share) => capacity += 1.0 / share,
            None => return 0.0,
        }
    }
    1.0 / capacity
}

/// Returns the angular momentum that the wheels are left with, if the members move as in `motions`.
fn wheel_momentum_at(
    context: &FormationContext,
    present: &[MemberMotion],
    motions: &[MemberMotion],
) -> Vec3 {
    let spin_momentum = |motions: &[MemberMotion]| -> Vec3 {
        let members = context.members.iter().zip(motions);
        members
            .map(|(member, motion)| member.inertia(&motion.pose) * motion.omega)
            .sum()
    };
    let stored: Vec3 = context
        .members
        .iter()
        .map(FormationMember::wheel_momentum)
        .sum();
    let total = stored + context.orbital_momentum(present) + spin_momentum(present);
    total - context.orbital_momentum(motions) - spin_momentum(motions)
}

fn hardware_use(
    context: &FormationContext,
    present: &[MemberMotion],
    motions: &[MemberMotion],
    seed: &mut DMatrix<f64>,
) -> HardwareUse {
    // Wires that touch are for `check_clearance` to report.
    let Ok(couplings) = context.couplings(motions) else {
        return HardwareUse::default();
    };
    let required = context.required_loads(motions);
    let allocation = context.allocate_currents(&couplings, motions, &required, None, seed);
    let mut actuators = 0.0_f64;
    for (index, member) in context.members.iter().enumerate() {
        let load =
            context.residual_load(motions, index, &required[index], &allocation.loads[index]);
        actuators = actuators.max(member.actuator_use(load));
    }
    let momentum = wheel_momentum_at(context, present, motions);
    HardwareUse {
        coils: allocation.coil_use,
        actuators,
        momentum: momentum_use(context, motions, momentum),
    }
}

/// Checks that the shape `held` can be kept. Returns how long that takes to fill the wheels.
fn check_holding(
    context: &FormationContext,
    held: &[MemberMotion],
    used: HardwareUse,
) -> Result<f64, FormationRefusal> {
    let mut torque = Vec3::zeros();
    for (load, motion) in context.required_loads(held).iter().zip(held) {
        torque += motion.position().cross(&load.force);
    }
    let hold_s = (1.0 - used.momentum) / momentum_use(context, held, torque);
    if context.is_axial() && !gives_axial_force(context, held) {
        Err(FormationRefusal::NoAxialForce)
    } else if used.coils > MAX_HOLDING_USE {
        let times = used.coils / MAX_HOLDING_USE;
        Err(FormationRefusal::CoilsTooWeak { times })
    } else if used.actuators > MAX_HOLDING_USE {
        let times = used.actuators / MAX_HOLDING_USE;
        Err(FormationRefusal::ActuatorsTooWeak { times })
    } else if used.momentum > MAX_HOLDING_USE {
        let times = used.momentum / MAX_HOLDING_USE;
        Err(FormationRefusal::TooMuchMomentum { times })
    } else if hold_s < MIN_HOLD_S {
        Err(FormationRefusal::WheelsWouldFill { hold_s })
    } else {
        Ok(hold_s)
    }
}

/// Returns whether a pair's coils can give, along their line, a tenth of their strongest force in
/// any direction.
fn gives_axial_force(context: &FormationContext, held: &[MemberMotion]) -> bool {
    let Ok(couplings) = context.couplings(held) else {
        return false;
    };
    let max_force_n = couplings.max_forces_n(&context.current_limits_a())[1];
    let force = line_of_pair(held) * (0.1 * max_force_n);
    let required = [-force, force].map(|force| Wrench {
        force,
        ..Wrench::default()
    });
    let mut seed = DMatrix::zeros(0, 0);
    let allocation = context.allocate_currents(&couplings, held, &required, None, &mut seed);
    force.norm() > 1e-12 && allocation.coil_use <= 1.0
}

/// Checks that at the poses of `motions` no members touch, and none leaves its air bearing.
fn check_clearance(
    context: &FormationContext,
    motions: &[MemberMotion],
    when: PathStage,
) -> Result<(), FormationRefusal> {
    let members = &context.members;
    let mut poses = Vec::new();
    let mut hulls = Vec::new();
    for (member, motion) in members.iter().zip(motions) {
        poses.push(member.root_pose(&motion.pose));
        hulls.push((member.hull)());
    }
    let rise_m =
        |index: usize| poses[index].translation.z - members[index].state.pose.translation.z;
    for (b, member) in members.iter().enumerate() {
        let turn = poses[b].rotation * member.state.pose.rotation.inverse();
        let is_tilted = (turn * Vec3::z()).xy().norm() > context.params.settled_rad;
        let is_lifted = (rise_m(b) - rise_m(0)).abs() > CENTRE_SLACK_M;
        if context.is_planar && (is_lifted || is_tilted) {
            let name = member.name.into();
            return Err(FormationRefusal::LeavesBearing { name, when });
        }
        for a in 0..b {
            if wires_touch(&members[a], &poses[a], member, &poses[b])
                || hulls[a].touches(&poses[a], &hulls[b], &poses[b])
            {
                return Err(FormationRefusal::Collision {
                    first: members[a].name.into(),
                    second: member.name.into(),
                    when,
                });
            }
        }
    }
    Ok(())
}

fn wires_touch(a: &FormationMember, pose_a: &Pose, b: &FormationMember, pose_b: &Pose) -> bool {
    for first in &a.coils {
        let first = first.coil.transformed(pose_a);
        for second in &b.coils {
            if check_wires_clear(&first, &second.coil.transformed(pose_b)).is_err() {
                return true;
            }
        }
    }
    false
}
