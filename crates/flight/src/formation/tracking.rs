//! Keeps a formation to its path: coils give the forces, and wheels or fans give the rest.

use super::attitude::{AttitudeLoop, MAX_RAD_PER_TICK, delay_matters};
use super::context::CurrentAllocation;
use super::path::{FormationPath, MemberError, MemberMotion};
use super::unloading::{choose_polarity, unloading_constraint};
use super::{
    Actuation, CoilCouplings, FormationContext, FormationParams, FormationProgress, LoadConstraint,
};
use lodestone_physics::magnetics::{CoilDrive, SingularPose};
use lodestone_physics::{Vec3, Wrench};
use nalgebra::{Complex, DMatrix};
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

    fn position_bandwidth_rad_s(&self, weakest_m_s2: f64) -> f64 {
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
    /// The last currents, from which the next search starts.
    seed: DMatrix<f64>,
    loops: Vec<MemberLoops>,
    coil_use: f64,
    is_unloading: bool,
    /// The velocity that the centre of mass had at the start.
    start_drift_m_s: Vec3,
    /// The longest tick that would have done, once a longer one has slowed the position loop.
    needed_tick_s: Option<f64>,
    has_warned: bool,
}

/// What the tracker remembers of one member.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct MemberLoops {
    /// The acceleration that the position loop adds to the plan's.
    correction_m_s2: Vec3,
    /// The part of that correction which is the integral term.
    integral_m_s2: Vec3,
    /// The load of the last currents, in body axes.
    coil_load: Wrench,
    attitude: AttitudeLoop,
}

/// What the stages of one tick share. Each list has an entry for each member.
struct TrackingTick<'a> {
    context: &'a FormationContext<'a>,
    actual: Vec<MemberMotion>,
    planned: Vec<MemberMotion>,
    errors: Vec<MemberError>,
    /// The time for which currents are held, which is a whole number of ticks.
    period_s: f64,
    attitude_bandwidth_rad_s: f64,
    /// Whether the tick is so long that the controller must allow for its delay.
    looks_ahead: bool,
}

impl PathTracker {
    /// Returns a tracker that starts on `path` now.
    pub fn new(context: &FormationContext, path: FormationPath) -> Self {
        Self {
            path,
            start_s: context.time_s,
            next_solve_s: context.time_s,
            seed: DMatrix::zeros(0, 0),
            loops: vec![MemberLoops::default(); context.members.len()],
            coil_use: 0.0,
            is_unloading: false,
            start_drift_m_s: context.motion().drift_m_s,
            needed_tick_s: None,
            has_warned: false,
        }
    }

    /// Returns a warning, once, if the tick has slowed the position loop.
    pub fn take_warning(&mut self) -> Option<String> {
        let needed_tick_s = self.needed_tick_s.filter(|_| !self.has_warned)?;
        self.has_warned = true;
        Some(format!(
            "the members are so close that this tick slows its corrections; {needed_tick_s:.2} s \
             would not"
        ))
    }

    /// Starts on another path now, and forgets the errors from the old one.
    pub fn follow(&mut self, context: &FormationContext, path: FormationPath) {
        self.path = path;
        self.start_s = context.time_s;
        for member in &mut self.loops {
            member.integral_m_s2 = Vec3::zeros();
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
            attitude_bandwidth_rad_s: bandwidth_rad_s,
            looks_ahead: delay_matters(bandwidth_rad_s, step_s),
        };

        // The position loop and the currents run once in a period, and the rest in every tick.
        let mut couplings = None;
        if context.time_s >= self.next_solve_s - 1e-9 {
            let couplings = couplings.insert(context.couplings(&tick.actual)?);
            self.run_position_loops(&tick, couplings);
        }
        let commanded = self.commanded_motions(&tick);
        let required = context.required_loads(&commanded);
        let currents =
            couplings.map(|couplings| self.update_currents(&tick, &couplings, &required));

        // Flaps move in steps, whose errors would carry a pair off. But in orbit the centre of mass
        // has a motion of its own.
        let drift_gain = if !context.frame.is_in_orbit() {
            DRIFT_BANDWIDTH_RAD_S.min(bandwidth_rad_s)
        } else {
            0.0
        };
        let drift_accel = (self.start_drift_m_s - motion.drift_m_s) * drift_gain;
        let mut actuations = Vec::with_capacity(required.len());
        let mut first_coil = 0;
        for (index, member) in context.members.iter().enumerate() {
            let extra = Wrench {
                force: drift_accel * member.mass.mass_kg,
                torque: tick.actual[index].omega.cross(&member.wheel_momentum()),
            };
            let load = required[index] + extra;
            let mut actuation =
                self.drive_wheels_and_fans(&tick, index, &load, commanded[index].alpha);
            if let Some(currents) = &currents {
                let coils = first_coil..first_coil + member.coils.len();
                let drives = coils.map(|coil| coil_drive(currents, coil, params.frequency_hz));
                actuation.drives = Some(drives.collect());
            }
            first_coil += member.coils.len();
            actuations.push(actuation);
        }
        Ok((actuations, self.progress(context, &tick.errors)))
    }

    /// Runs a PID loop on each member's position, with all three poles at one bandwidth.
    fn run_position_loops(&mut self, tick: &TrackingTick, couplings: &CoilCouplings) {
        let context = tick.context;
        let max_forces_n = couplings.max_forces_n(&context.current_limits_a());
        let mut weakest_m_s2 = f64::INFINITY;
        for (member, force_n) in context.members.iter().zip(max_forces_n) {
            weakest_m_s2 = weakest_m_s2.min(force_n / member.mass.mass_kg);
        }
        let designed_rad_s = context.params.position_bandwidth_rad_s(weakest_m_s2);
        let bandwidth = designed_rad_s.min(UTMOST_RAD_PER_TICK / context.step_s);
        if bandwidth < designed_rad_s && self.needed_tick_s.is_none() {
            self.needed_tick_s = Some(ADMITTED_RAD_PER_TICK / designed_rad_s);
        }
        for (member, error) in self.loops.iter_mut().zip(&tick.errors) {
            // The integral rests while the coils are saturated, so that it does not wind up.
            if self.coil_use < 1.0 {
                member.integral_m_s2 += error.position * (bandwidth.powi(3) * tick.period_s);
            }
            let feedback = (error.position * bandwidth + error.velocity) * (3.0 * bandwidth);
            member.correction_m_s2 = feedback + member.integral_m_s2;
        }
    }

    /// Runs the attitude loops. Returns each member's actual motion, with the accelerations that
    /// the plan and the feedback ask for.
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
            motion.accel = accel + member.correction_m_s2;
            motion.alpha = alpha + correction;
        }
        commanded
    }

    /// Solves for the currents of the next period, and remembers the loads that they give.
    fn update_currents(
        &mut self,
        tick: &TrackingTick,
        couplings: &CoilCouplings,
        required: &[Wrench],
    ) -> DMatrix<f64> {
        let context = tick.context;
        let mut allocation = self.allocate_currents(tick, couplings, required);
        if context.params.frequency_hz == 0.0 && context.field_t != Vec3::zeros() {
            let members = 0..context.members.len();
            let momenta = Vec::from_iter(members.map(|index| self.momentum_to_lose(tick, index)));
            choose_polarity(&context.field_t, couplings, &momenta, &mut allocation);
        }
        for (index, load) in allocation.loads.iter().enumerate() {
            self.loops[index].coil_load = load.rotated(&tick.actual[index].pose.rotation.inverse());
        }
        self.coil_use = allocation.coil_use;
        self.next_solve_s = context.time_s + tick.period_s;
        allocation.currents
    }

    /// Returns currents for the `required` forces. What the coils have to spare unloads the wheels.
    fn allocate_currents(
        &mut self,
        tick: &TrackingTick,
        couplings: &CoilCouplings,
        required: &[Wrench],
    ) -> CurrentAllocation {
        let context = tick.context;
        let allocate = |extra, seed: &mut DMatrix<f64>| {
            context.allocate_currents(couplings, &tick.actual, required, extra, seed)
        };
        let mut unloading = None;
        if !context.is_axial() {
            unloading = unloading_constraint(context, couplings, &tick.actual, self.is_unloading);
            self.is_unloading = unloading.is_some();
        }
        if let Some(unloading) = unloading {
            // If the coils have too little to spare, unload more slowly, or at least load no more.
            for share in [1.0, 0.25, 0.0] {
                let constraint = LoadConstraint {
                    weights: unloading.weights.clone(),
                    value: unloading.value * share,
                };
                let mut seed = self.seed.clone();
                let allocation = allocate(Some(constraint), &mut seed);
                if allocation.coil_use <= 1.0 {
                    self.seed = seed;
                    return allocation;
                }
            }
        }
        allocate(None, &mut self.seed)
    }

    /// Returns the angular momentum that a member should lose, in world axes.
    fn momentum_to_lose(&self, tick: &TrackingTick, index: usize) -> Vec3 {
        let member = &tick.context.members[index];
        if !tick.looks_ahead {
            return member.wheel_momentum();
        }
        // The torque of the currents that flow now goes to the wheels as far as they can take it.
        let pose = &tick.actual[index].pose;
        let torque_n_m = self.loops[index].coil_load.torque;
        let impulse = pose.rotation * torque_n_m * tick.context.step_s;
        let to_wheels = impulse * member.share_within_wheel_limits(torque_n_m);
        let error = &tick.errors[index];
        let stray_rad_s = -(error.omega + error.attitude * (0.5 * tick.attitude_bandwidth_rad_s));
        let spin = member.inertia(pose) * stray_rad_s + impulse - to_wheels;
        member.wheel_momentum() + to_wheels + spin * SPIN_WEIGHT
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
        if tick.looks_ahead {
            let share = member.share_within_wheel_limits(residual.torque);
            let shortfall = residual.torque * (1.0 - share);
            let excess_n_m = pose.rotation * (coil_load.torque - cancelled.torque - shortfall);
            let inverse_inertia = member.inertia(pose).try_inverse().unwrap_or_default();
            let expected_alpha = alpha + inverse_inertia * excess_n_m;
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
        }
    }

    fn progress(&self, context: &FormationContext, errors: &[MemberError]) -> FormationProgress {
        let remaining_s = (-self.overdue_s(context)).max(0.0);
        let mut progress = FormationProgress {
            use_of_coils: self.coil_use.min(f64::MAX),
            is_unloading: self.is_unloading,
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

/// Returns the drive of one coil, whose row of `currents` is its phasor.
fn coil_drive(currents: &DMatrix<f64>, coil: usize, frequency_hz: f64) -> CoilDrive {
    let quadrature_a = currents.get((coil, 1)).copied().unwrap_or(0.0);
    let phasor = Complex::new(currents[(coil, 0)], quadrature_a);
    CoilDrive::from_phasor(phasor, frequency_hz)
}
