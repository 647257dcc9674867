//! Keeps a formation to its path: coils give the forces, and wheels or fans give the rest.

use super::attitude::{AttitudeLoop, MAX_RAD_PER_TICK, delay_matters};
use super::central::CentralController;
use super::context::CoilEffort;
use super::decentralised::DecentralisedController;
use super::path::{FormationPath, MemberError, MemberMotion};
use super::{
    Actuation, ExpectedEffect, FormationContext, FormationController, FormationParams,
    FormationProgress,
};
use lodestone_physics::magnetics::{CoilDrive, SingularPose};
use lodestone_physics::{Vec3, Wrench};
use serde::{Deserialize, Serialize};

/// The gains are as high as lets an error of this size use all of the coils' force, which falls as
/// the fourth power of range.
const LINEAR_RANGE_M: f64 = 0.05;
/// The greatest bandwidth of the position loop that bears its delay, in radians per `period_s`.
const MAX_RAD_PER_PERIOD: f64 = 0.08;
/// The greatest bandwidth of the position loop for which a goal is admitted, in radians per tick.
const ADMITTED_RAD_PER_TICK: f64 = 0.1;
/// The bandwidth in radians per tick beyond which the position loop must slow down. The margin
/// allows for members that come closer than their goal has them.
const UTMOST_RAD_PER_TICK: f64 = 0.15;
/// Currents are held for a tick, in which a spinning formation may turn by this much.
const MAX_TURN_PER_TICK_RAD: f64 = 0.025;
/// When DC is reversed to take momentum away, a member's own stray spin counts this many times as
/// much as its wheels'. With equal weights the wheels would be emptied by turning the member.
const SPIN_WEIGHT: f64 = 8.0;
/// The bandwidth with which fans hold the velocity of the centre of mass.
const DRIFT_BANDWIDTH_RAD_S: f64 = 0.3;

impl FormationParams {
    /// Returns the longest tick at which the controller holds a formation as at a short one.
    ///
    /// `weakest_m_s2` is the greatest acceleration that the coils can give to the member that they
    /// move least.
    pub fn longest_tick_s(&self, weakest_m_s2: f64, spin_rad_s: f64) -> f64 {
        let for_attitude = MAX_RAD_PER_TICK / self.attitude_bandwidth_rad_s;
        let for_position = ADMITTED_RAD_PER_TICK / self.position_bandwidth_rad_s(weakest_m_s2);
        let for_spin = (MAX_TURN_PER_TICK_RAD / spin_rad_s).max(self.period_s);
        for_attitude.min(for_position).min(for_spin)
    }

    pub(super) fn position_bandwidth_rad_s(&self, weakest_m_s2: f64) -> f64 {
        (weakest_m_s2 / (3.0 * LINEAR_RANGE_M))
            .sqrt()
            .min(self.bandwidth_rad_s)
            .min(MAX_RAD_PER_PERIOD / self.period_s)
    }
}

/// The feedback controller that keeps a formation to a path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PathTracker {
    path: FormationPath,
    start_s: f64,
    /// The time at which the currents are next solved for.
    next_solve_s: f64,
    coils: CoilController,
    loops: Vec<MemberLoops>,
    coil_use: f64,
    /// The velocity that the centre of mass had at the start.
    start_drift_m_s: Vec3,
    has_warned_of_tick: bool,
    has_warned_of_battery: bool,
    /// The warnings for the user, which the caller is to take.
    pub warnings: Vec<String>,
}

/// The part of the tracker that runs the position loops and finds the currents.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum CoilController {
    Central(CentralController),
    Decentralised(DecentralisedController),
}

/// The currents of one period.
pub struct CoilCommands {
    /// The drive of each coil of each member.
    pub drives: Vec<Vec<CoilDrive>>,
    /// What they give and take.
    pub effort: CoilEffort,
}

/// What the tracker remembers of one member.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct MemberLoops {
    /// The load of the last currents, in body axes.
    coil_load: Wrench,
    attitude: AttitudeLoop,
}

/// What the stages of one tick share. Each list has an entry for each member.
pub struct TrackingTick<'a> {
    pub context: &'a FormationContext<'a>,
    pub actual: Vec<MemberMotion>,
    pub planned: Vec<MemberMotion>,
    pub errors: Vec<MemberError>,
    /// The time for which currents are held, which is a whole number of ticks.
    pub period_s: f64,
    /// Whether the path is over, so that the formation only holds its shape.
    pub is_holding: bool,
    attitude_bandwidth_rad_s: f64,
    /// Whether the tick is so long that the controller must allow for its delay.
    looks_ahead: bool,
}

impl TrackingTick<'_> {
    /// Returns the greatest bandwidth of a position loop that bears the tick's delay.
    pub fn max_position_bandwidth_rad_s(&self) -> f64 {
        UTMOST_RAD_PER_TICK / self.context.step_s
    }
}

impl PathTracker {
    /// Returns a tracker that starts on `path` now.
    pub fn new(context: &FormationContext, path: FormationPath) -> Self {
        let coils = match context.params.controller {
            FormationController::Central => {
                CoilController::Central(CentralController::new(context.members.len()))
            }
            FormationController::Decentralised => {
                CoilController::Decentralised(DecentralisedController::new(context, &path.at(0.0)))
            }
        };
        Self {
            path,
            start_s: context.time_s,
            next_solve_s: context.time_s,
            coils,
            loops: vec![MemberLoops::default(); context.members.len()],
            coil_use: 0.0,
            start_drift_m_s: context.motion().drift_m_s,
            has_warned_of_tick: false,
            has_warned_of_battery: false,
            warnings: Vec::new(),
        }
    }

    /// Starts on another path now, and forgets the errors from the old one.
    pub fn follow(&mut self, context: &FormationContext, path: FormationPath) {
        self.path = path;
        self.start_s = context.time_s;
        match &mut self.coils {
            CoilController::Central(central) => central.integrals_m_s2.fill(Vec3::zeros()),
            CoilController::Decentralised(pairs) => pairs.integrals_n.fill(Vec3::zeros()),
        }
    }

    /// Returns how long the path has been over, which is negative before its end.
    pub fn overdue_s(&self, context: &FormationContext) -> f64 {
        context.time_s - self.start_s - self.path.duration_s
    }

    /// Returns the spin that is planned for now.
    pub fn spin_rad_s(&self, context: &FormationContext) -> Vec3 {
        self.path.spin_rad_s(context.time_s - self.start_s)
    }

    /// Returns this tick's commands for each member, and the formation's progress.
    pub fn step(
        &mut self,
        context: &FormationContext,
    ) -> Result<(Vec<Actuation>, FormationProgress), SingularPose> {
        let FormationContext { params, step_s, .. } = *context;
        let motion = context.motion();
        let planned = self.path.at(context.time_s - self.start_s);
        let pairs = planned.iter().zip(&motion.members);
        // A longer tick is refused, but on the real-time clock a step may span several.
        let bandwidth_rad_s = params
            .attitude_bandwidth_rad_s
            .min(MAX_RAD_PER_TICK / step_s);
        let tick = TrackingTick {
            context,
            errors: pairs.map(|(plan, actual)| plan.error(actual)).collect(),
            actual: motion.members,
            planned,
            period_s: (params.period_s / step_s - 1e-9).ceil().max(1.0) * step_s,
            is_holding: self.overdue_s(context) >= 0.0,
            attitude_bandwidth_rad_s: bandwidth_rad_s,
            looks_ahead: delay_matters(bandwidth_rad_s, step_s),
        };

        // The position loop and the currents run once in a period, and the rest in every tick.
        let mut commanded = self.commanded_motions(&tick);
        let mut drives = Vec::new().into_iter();
        if context.time_s >= self.next_solve_s - 1e-9 {
            drives = self.update_currents(&tick, &commanded)?.into_iter();
        }
        if let CoilController::Central(central) = &self.coils {
            commanded = central.corrected(&commanded);
        }
        let required = context.required_loads(&commanded);

        // Flaps move in steps, whose errors would carry a pair off. But in orbit the centre of mass
        // has a motion of its own.
        let drift_gain = if !context.frame.is_in_orbit() {
            DRIFT_BANDWIDTH_RAD_S.min(bandwidth_rad_s)
        } else {
            0.0
        };
        let drift_accel = (self.start_drift_m_s - motion.drift_m_s) * drift_gain;
        let mut actuations = Vec::with_capacity(required.len());
        for (index, member) in context.members.iter().enumerate() {
            let extra = Wrench {
                force: drift_accel * member.mass.mass_kg,
                torque: tick.actual[index].omega.cross(&member.wheel_momentum()),
            };
            let load = required[index] + extra;
            let mut actuation =
                self.drive_wheels_and_fans(&tick, index, &load, commanded[index].alpha);
            actuation.drives = drives.next();
            actuations.push(actuation);
        }
        Ok((actuations, self.progress(context, &tick.errors)))
    }

    /// Runs the attitude loops. Returns each member's actual motion, with the accelerations that
    /// the plan and those loops ask for.
    fn commanded_motions(&mut self, tick: &TrackingTick) -> Vec<MemberMotion> {
        let step_s = tick.context.step_s;
        // Currents act from the next tick, for a period.
        let midway_s = tick.context.time_s - self.start_s + step_s + 0.5 * tick.period_s;
        let ahead = tick.looks_ahead.then(|| self.path.at(midway_s));
        let mut commanded = tick.actual.clone();
        for (index, motion) in commanded.iter_mut().enumerate() {
            let MemberMotion {
                pose,
                mut accel,
                alpha,
                ..
            } = tick.planned[index];
            if let Some(ahead) = &ahead {
                // The coils, and so their forces, will have turned with the member by then.
                accel = pose.rotation * ahead[index].pose.rotation.inverse() * ahead[index].accel;
            }
            let member = &mut self.loops[index];
            let correction = member.attitude.correction(
                &tick.errors[index],
                motion.omega,
                alpha,
                tick.attitude_bandwidth_rad_s,
                step_s,
            );
            motion.accel = accel;
            motion.alpha = alpha + correction;
        }
        commanded
    }

    /// Finds the drives of the next period, and remembers the loads that they give.
    fn update_currents(
        &mut self,
        tick: &TrackingTick,
        commanded: &[MemberMotion],
    ) -> Result<Vec<Vec<CoilDrive>>, SingularPose> {
        let CoilCommands { drives, effort } = match &mut self.coils {
            CoilController::Central(central) => central.update(tick, commanded, |index| {
                self.loops[index].momentum_to_lose(tick, index)
            })?,
            CoilController::Decentralised(pairs) => pairs.update(tick, commanded)?,
        };
        for (index, load) in effort.loads.iter().enumerate() {
            self.loops[index].coil_load = load.rotated(&tick.actual[index].pose.rotation.inverse());
        }
        self.coil_use = effort.coil_use;
        self.next_solve_s = tick.context.time_s + tick.period_s;
        self.warn(tick, &effort);
        Ok(drives)
    }

    /// Warns, once of each, if the tick slows the position loop or a battery limits the coils.
    fn warn(&mut self, tick: &TrackingTick, effort: &CoilEffort) {
        if let CoilController::Central(central) = &self.coils
            && central.designed_bandwidth_rad_s > tick.max_position_bandwidth_rad_s()
            && !self.has_warned_of_tick
        {
            self.has_warned_of_tick = true;
            let needed_tick_s = ADMITTED_RAD_PER_TICK / central.designed_bandwidth_rad_s;
            self.warnings.push(format!(
                "the members are so close that this tick slows its corrections; {needed_tick_s:.2} s \
                 would not"
            ));
        }
        for (member, heat_w) in tick.context.members.iter().zip(&effort.heats_w) {
            if *heat_w > 0.99 * member.max_heat_w() && !self.has_warned_of_battery {
                self.has_warned_of_battery = true;
                let name = member.name;
                self.warnings.push(format!(
                    "the battery of {name} is near its reserve, which limits the coils"
                ));
            }
        }
    }

    /// Returns the commands with which a member's wheels and fans give what the coils leave of the
    /// `required` load, which is for the angular acceleration `alpha`.
    fn drive_wheels_and_fans(
        &mut self,
        tick: &TrackingTick,
        index: usize,
        required: &Wrench,
        alpha: Vec3,
    ) -> Actuation {
        let context = tick.context;
        let member = &context.members[index];
        let pose = &tick.actual[index].pose;
        let coil_load = self.loops[index].coil_load;
        let mut cancelled = coil_load;
        if tick.looks_ahead {
            // The wheels cancel no more of the coils' torque than they can, since the rest would
            // crowd out the correction.
            cancelled.torque *= member.share_within_wheel_limits(coil_load.torque);
        }
        let cancelled_world = cancelled.rotated(&pose.rotation);
        let mut residual = context.residual_load(&tick.actual, index, required, &cancelled_world);
        let mut expected_alpha = alpha;
        if tick.looks_ahead {
            let share = member.share_within_wheel_limits(residual.torque);
            let shortfall = residual.torque * (1.0 - share);
            let excess_n_m = pose.rotation * (coil_load.torque - cancelled.torque - shortfall);
            let inverse_inertia = member.inertia(pose).try_inverse().unwrap_or_default();
            expected_alpha += inverse_inertia * excess_n_m;
            self.loops[index].attitude.expect(expected_alpha);
        }

        let mut wheel_torques = member.wheel_torques(residual.torque);
        if let Some(torques) = &mut wheel_torques {
            let overload = member.wheel_torque_use(torques).max(1.0);
            for torque in torques {
                *torque /= overload;
            }
            residual.torque = Vec3::zeros();
        }
        let needs_fans = context.is_axial() || wheel_torques.is_none();
        Actuation {
            member: member.name.into(),
            drives: None,
            wheel_torques,
            wrench: needs_fans.then_some(residual),
            expected: ExpectedEffect {
                force_n: pose.rotation * coil_load.force,
                alpha_rad_s2: expected_alpha,
            },
        }
    }

    fn progress(&self, context: &FormationContext, errors: &[MemberError]) -> FormationProgress {
        let remaining_s = (-self.overdue_s(context)).max(0.0);
        let mut progress = FormationProgress {
            use_of_coils: self.coil_use.min(f64::MAX),
            is_unloading: matches!(&self.coils, CoilController::Central(central) if central.is_unloading),
            completed: 1.0 - remaining_s / self.path.duration_s,
            remaining_s,
            ..FormationProgress::default()
        };
        let mut offsets_m = Vec::with_capacity(errors.len());
        for (member, error) in context.members.iter().zip(errors) {
            progress.members.push(member.name.into());
            offsets_m.push(error.position.norm());
            progress.velocity_error_m_s = progress.velocity_error_m_s.max(error.velocity.norm());
            progress.attitude_error_rad = progress.attitude_error_rad.max(error.attitude.norm());
            for (wheel, state) in member.wheels.iter().zip(member.wheel_states) {
                let fill = state.momentum_n_m_s.abs() / wheel.max_momentum_n_m_s;
                progress.use_of_wheels = progress.use_of_wheels.max(fill);
            }
        }
        // The error between two members is at most the sum of the two greatest.
        offsets_m.sort_by(|a, b| b.total_cmp(a));
        progress.position_error_m = offsets_m.iter().take(2).sum();
        progress
    }
}

impl MemberLoops {
    /// Returns the angular momentum that the member at `index` should lose, in world axes.
    fn momentum_to_lose(&self, tick: &TrackingTick, index: usize) -> Vec3 {
        let member = &tick.context.members[index];
        if !tick.looks_ahead {
            return member.wheel_momentum();
        }
        // The torque of the currents that flow now goes to the wheels as far as they can take it.
        let pose = &tick.actual[index].pose;
        let torque_n_m = self.coil_load.torque;
        let impulse = pose.rotation * torque_n_m * tick.context.step_s;
        let to_wheels = impulse * member.share_within_wheel_limits(torque_n_m);
        let error = &tick.errors[index];
        let stray_rad_s = -(error.omega + error.attitude * (0.5 * tick.attitude_bandwidth_rad_s));
        let spin = member.inertia(pose) * stray_rad_s + impulse - to_wheels;
        member.wheel_momentum() + to_wheels + spin * SPIN_WEIGHT
    }
}
