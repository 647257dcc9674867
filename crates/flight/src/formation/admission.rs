//! Whether a formation can reach a target, and how fast.
//!
//! Throughout, `present` has the members' motions now, and `motions` those at a point of the path.

use super::central::MAX_CENTRAL_MEMBERS;
use super::clearance::Clearance;
use super::context::{CoilEffort, FormationMotion, line_of_pair};
use super::decentralised::steady_effort;
use super::detour::bend_round_obstacles;
use super::error::{FormationRefusal, PathStage};
use super::path::{FormationPath, MemberMotion};
use super::target_path::paths_to;
use super::{FormationContext, FormationController, FormationMember, FormationTarget};
use lodestone_physics::{Vec3, Wrench};
use nalgebra::DMatrix;

/// The share of the coils, the actuators or the wheels' momentum that just holding a shape may
/// use. The rest is for corrections.
const MAX_HOLDING_USE: f64 = 0.95;
/// A shape that would fill the wheels or drain a battery sooner than this is refused.
const MIN_HOLD_S: f64 = 600.0;
/// The user is warned of a shape that would do so sooner than this.
const WARN_OF_HOLD_S: f64 = 1e5;
const MIN_DURATION_S: f64 = 2.0;
const MAX_DURATION_S: f64 = 1e5;
/// The number of points of a straight path at which its loads are checked.
const STRAIGHT_SAMPLES: u32 = 10;
/// The number of points of a bent path at which its loads are checked.
const BENT_SAMPLES: u32 = 30;

/// A way to a target that the formation can fly.
pub struct FormationPlan {
    /// The path to the target.
    pub path: FormationPath,
    /// What the user should know of holding the target's shape.
    pub warnings: Vec<String>,
}

/// What a motion takes, as shares of what the formation's hardware allows.
#[derive(Default)]
struct HardwareUse {
    coils: f64,
    /// The use of the wheels' torque, or of the fans.
    actuators: f64,
    /// The use of the wheels' momentum.
    momentum: f64,
    /// The power that each member's coils draw.
    heats_w: Vec<f64>,
}

/// Plans the fastest path to `target` that leaves the hardware enough to spare for corrections.
pub fn plan(
    context: &FormationContext,
    target: &FormationTarget,
) -> Result<FormationPlan, FormationRefusal> {
    check_hardware(context)?;
    let motion = context.motion();
    let mut outcomes = paths_to(context, target, &motion)?
        .into_iter()
        .map(|path| plan_along(context, &motion, path));
    let first = outcomes.next().expect("there is at least one path");
    first.or_else(|refusal| outcomes.find_map(Result::ok).ok_or(refusal))
}

/// Bends and times one path.
fn plan_along(
    context: &FormationContext,
    motion: &FormationMotion,
    mut path: FormationPath,
) -> Result<FormationPlan, FormationRefusal> {
    let present = &motion.members;
    path.duration_s = MIN_DURATION_S;

    let held = path.at(2.0 * path.duration_s);
    let clearance = Clearance::new(context, motion);
    clearance.check_members(&held, PathStage::AtTarget)?;
    let mut seed = DMatrix::zeros(0, 0);
    let at_end = hardware_use(context, present, &held, &mut seed);
    let income_w = |member: &FormationMember| {
        member
            .battery
            .as_ref()
            .map_or(0.0, |battery| (battery.mean_income_w)())
    };
    let mut timing = Timing {
        context,
        present,
        at_end,
        incomes_w: context.members.iter().map(income_w).collect(),
        seed,
    };
    let mut warnings = timing.check_batteries_hold()?;
    warnings.extend(check_holding(context, &held, &timing.at_end)?);

    // Try detours to each side in turn. If none will do, the straight path still may.
    let mut first_refusal = None;
    for passing_axis in [Vec3::z(), Vec3::y(), Vec3::x()] {
        let mut bent = path.clone();
        let mut is_bent = bend_round_obstacles(&clearance, &mut bent, passing_axis);
        let mut outcome = timing.fit_duration(&mut bent, is_bent);
        // Only now is it known how far the formation and the obstacles drift meanwhile.
        if outcome.is_ok() && bend_round_obstacles(&clearance, &mut bent, passing_axis) {
            is_bent = true;
            outcome = timing.fit_duration(&mut bent, is_bent);
        }
        match outcome.and_then(|()| clearance.check_path(&bent)) {
            Ok(()) => {
                return Ok(FormationPlan {
                    path: bent,
                    warnings,
                });
            }
            Err(refusal) if !is_bent => return Err(refusal),
            Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
        }
    }
    let outcome = timing
        .fit_duration(&mut path, false)
        .and_then(|()| clearance.check_path(&path));
    outcome.map_err(|refusal| first_refusal.unwrap_or(refusal))?;
    Ok(FormationPlan { path, warnings })
}

/// Finds how long the paths to one target must take.
struct Timing<'a> {
    context: &'a FormationContext<'a>,
    present: &'a [MemberMotion],
    /// What holding the target takes.
    at_end: HardwareUse,
    /// The mean power that charges each member's battery.
    incomes_w: Vec<f64>,
    /// The last currents, from which the next search starts.
    seed: DMatrix<f64>,
}

impl Timing<'_> {
    /// Slows `path` until it takes no more than its share of what holding its ends leaves to spare,
    /// and until the batteries last.
    fn fit_duration(
        &mut self,
        path: &mut FormationPath,
        is_bent: bool,
    ) -> Result<(), FormationRefusal> {
        let Self {
            context,
            present,
            ref at_end,
            ..
        } = *self;
        let samples = if is_bent {
            BENT_SAMPLES
        } else {
            STRAIGHT_SAMPLES
        };
        let at_start = hardware_use(context, present, &path.at(-1.0), &mut self.seed);
        let excess = |used: f64, at_start: f64, at_end: f64| {
            let holding = at_start.max(at_end).min(MAX_HOLDING_USE);
            (used - holding).max(0.0) / (context.params.plan_share * (1.0 - holding))
        };
        let mut last_battery_use = f64::INFINITY;
        loop {
            let mut slowdown = 0.0_f64;
            let mut mean_heats_w = vec![0.0; context.members.len()];
            for sample in 0..samples {
                let share = (f64::from(sample) + 0.5) / f64::from(samples);
                let used = hardware_use(
                    context,
                    present,
                    &path.at(share * path.duration_s),
                    &mut self.seed,
                );
                // Loads fall as the square of the duration, and momentum as the duration.
                slowdown = slowdown
                    .max(excess(used.coils, at_start.coils, at_end.coils).sqrt())
                    .max(excess(used.actuators, at_start.actuators, at_end.actuators).sqrt())
                    .max(excess(used.momentum, at_start.momentum, at_end.momentum));
                for (mean_w, heat_w) in mean_heats_w.iter_mut().zip(used.heats_w) {
                    *mean_w += heat_w / f64::from(samples);
                }
            }
            if slowdown <= 1.0 {
                // A slower move takes less energy, until that of holding the shape outweighs it.
                let Some((name, lasts_s)) = self.weakest_battery(&mean_heats_w) else {
                    return Ok(());
                };
                slowdown = path.duration_s / (context.params.plan_share * lasts_s);
                if slowdown <= 1.0 {
                    return Ok(());
                } else if slowdown >= last_battery_use {
                    return Err(FormationRefusal::BatteryTooLow {
                        name,
                        when: PathStage::OnTheWay,
                    });
                }
                last_battery_use = slowdown;
            }
            path.duration_s *= (1.02 * slowdown).clamp(1.1, 100.0);
            if path.duration_s > MAX_DURATION_S {
                return Err(FormationRefusal::TooSlow {
                    max_s: MAX_DURATION_S,
                });
            }
        }
    }

    /// Returns the member whose battery would come down to its reserve first under these powers, and
    /// how soon. It is `None` if every battery would last.
    fn weakest_battery(&self, heats_w: &[f64]) -> Option<(String, f64)> {
        let mut weakest: Option<(&str, f64)> = None;
        for ((member, heat_w), income_w) in self
            .context
            .members
            .iter()
            .zip(heats_w)
            .zip(&self.incomes_w)
        {
            if let Some(battery) = &member.battery
                && (heat_w > income_w || battery.usable_j == 0.0)
            {
                let lasts_s = battery.usable_j / (heat_w - income_w).max(f64::MIN_POSITIVE);
                if weakest.is_none_or(|(_, least_s)| lasts_s < least_s) {
                    weakest = Some((member.name, lasts_s));
                }
            }
        }
        weakest.map(|(name, lasts_s)| (name.into(), lasts_s))
    }

    /// Checks that the batteries can hold the target's shape, and returns any warning.
    fn check_batteries_hold(&self) -> Result<Vec<String>, FormationRefusal> {
        match self.weakest_battery(&self.at_end.heats_w) {
            Some((name, lasts_s)) if lasts_s < MIN_HOLD_S => Err(FormationRefusal::BatteryTooLow {
                name,
                when: PathStage::AtTarget,
            }),
            Some((name, lasts_s)) if lasts_s < WARN_OF_HOLD_S => Ok(vec![format!(
                "holding that shape drains the battery of {name} in about {lasts_s:.0} s"
            )]),
            _ => Ok(Vec::new()),
        }
    }
}

/// Checks that the members have the coils, wheels and fans to control all their motion.
fn check_hardware(context: &FormationContext) -> Result<(), FormationRefusal> {
    let first_without = |has: fn(&FormationMember) -> bool| {
        let member = context.members.iter().find(|member| !has(member))?;
        Some(member.name.to_owned())
    };
    let is_central = context.params.controller == FormationController::Central;
    if is_central && context.members.len() > MAX_CENTRAL_MEMBERS {
        return Err(FormationRefusal::TooManyMembers {
            max: MAX_CENTRAL_MEMBERS,
        });
    }
    if let Some(few_coils) = first_without(|member| member.has_three_coils()) {
        if !is_central {
            return Err(FormationRefusal::TooFewCoilsForPairs { name: few_coils });
        }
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
    let required = context.required_loads(motions);
    let effort = match context.params.controller {
        FormationController::Central => context.couplings(motions).map(|couplings| {
            context
                .allocate_currents(&couplings, motions, &required, None, seed)
                .effort
        }),
        FormationController::Decentralised => steady_effort(context, motions, &required),
    };
    // Wires that touch are for `Clearance` to report.
    let Ok(CoilEffort {
        loads,
        heats_w,
        coil_use,
    }) = effort
    else {
        return HardwareUse::default();
    };
    let mut actuators = 0.0_f64;
    for (index, member) in context.members.iter().enumerate() {
        let load = context.residual_load(motions, index, &required[index], &loads[index]);
        actuators = actuators.max(member.actuator_use(load));
    }
    let momentum = wheel_momentum_at(context, present, motions);
    HardwareUse {
        coils: coil_use,
        heats_w,
        actuators,
        momentum: momentum_use(context, motions, momentum),
    }
}

/// Checks that the shape `held` can be kept. Returns a warning if that soon fills the wheels.
fn check_holding(
    context: &FormationContext,
    held: &[MemberMotion],
    used: &HardwareUse,
) -> Result<Option<String>, FormationRefusal> {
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
    } else if hold_s < WARN_OF_HOLD_S {
        let has_field = context.field_t != Vec3::zeros() && context.params.dump_above < 1.0;
        let hope = if has_field {
            ", unless the Earth's field can empty them"
        } else {
            ""
        };
        Ok(Some(format!(
            "holding that shape takes a steady torque, which fills the wheels in about {hold_s:.0} s{hope}"
        )))
    } else {
        Ok(None)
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
    force.norm() > 1e-12 && allocation.effort.coil_use <= 1.0
}
