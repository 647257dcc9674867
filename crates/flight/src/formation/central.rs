//! The central controller: all coils have one frequency, and their currents are solved for together.

use super::context::{CoilEffort, CurrentAllocation};
use super::path::MemberMotion;
use super::tracking::{CoilCommands, TrackingTick};
use super::unloading::{
    choose_polarity, dumping_torque_n_m, moment_for_torque, unloading_constraint,
};
use super::{CoilCouplings, FormationMember, LoadConstraint};
use lodestone_physics::magnetics::{CoilDrive, DriveTone, SingularPose};
use lodestone_physics::{Vec3, Wrench};
use nalgebra::{Complex, DMatrix};
use serde::{Deserialize, Serialize};

/// The most members that it flies. Its cost grows as the cube of their number.
pub const MAX_CENTRAL_MEMBERS: usize = 100;
/// A pulse's torque, as a share of what the wheels can give.
const PULSE_WHEEL_SHARE: f64 = 0.4;
/// At least this many periods of AC lie between two pulses.
const PERIODS_BETWEEN_PULSES: u32 = 6;
/// There is no pulse while the coils need more than this share of their force.
const MAX_USE_FOR_PULSE: f64 = 0.7;
/// The share of the impulse that a pulse has withheld which each later period makes up for.
const REPAID_SHARE: f64 = 0.3;

/// What the central controller remembers. Each list has an entry for each member.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CentralController {
    /// The acceleration that each position loop adds to the plan's.
    pub corrections_m_s2: Vec<Vec3>,
    /// The part of each correction which is the integral term.
    pub integrals_m_s2: Vec<Vec3>,
    /// Whether the coils are evening out the wheels.
    pub is_unloading: bool,
    /// The bandwidth that the position loops would have at a short enough tick.
    pub designed_bandwidth_rad_s: f64,
    /// The last currents, from which the next search starts.
    seed: DMatrix<f64>,
    coil_use: f64,
    periods_since_pulse: u32,
    /// The force that pulses have withheld, were it made up for in one period.
    withheld_n: Vec<Vec3>,
}

impl CentralController {
    /// Returns the controller for so many members, at rest.
    pub fn new(members: usize) -> Self {
        let zeros = vec![Vec3::zeros(); members];
        Self {
            corrections_m_s2: zeros.clone(),
            integrals_m_s2: zeros.clone(),
            is_unloading: false,
            designed_bandwidth_rad_s: 0.0,
            seed: DMatrix::zeros(0, 0),
            coil_use: 0.0,
            periods_since_pulse: 0,
            withheld_n: zeros,
        }
    }

    /// Returns the currents of the next period. `commanded` has the plan's accelerations, and
    /// `momentum_to_lose` gives the angular momentum that a member should lose.
    pub fn update(
        &mut self,
        tick: &TrackingTick,
        commanded: &[MemberMotion],
        momentum_to_lose: impl Fn(usize) -> Vec3,
    ) -> Result<CoilCommands, SingularPose> {
        let context = tick.context;
        let couplings = context.couplings(&tick.actual)?;
        self.run_position_loops(tick, &couplings);
        let mut required = context.required_loads(&self.corrected(commanded));
        let frequency_hz = context.params.frequency_hz;
        if frequency_hz > 0.0
            && let Some(pulse) = self.dumping_pulse(tick)
        {
            for (withheld_n, load) in self.withheld_n.iter_mut().zip(&required) {
                *withheld_n += load.force;
            }
            return Ok(pulse);
        }
        for (withheld_n, load) in self.withheld_n.iter_mut().zip(&mut required) {
            load.force += *withheld_n * REPAID_SHARE;
            *withheld_n *= 1.0 - REPAID_SHARE;
        }

        let mut allocation = self.allocate_currents(tick, &couplings, &required);
        if frequency_hz == 0.0 && context.field_t != Vec3::zeros() {
            let momenta = Vec::from_iter((0..context.members.len()).map(momentum_to_lose));
            choose_polarity(&context.field_t, &couplings, &momenta, &mut allocation);
        }
        self.coil_use = allocation.effort.coil_use;
        let coils = context.members.iter().flat_map(|member| &member.coils);
        let mut drives = coils.enumerate().map(|(index, coil)| {
            coil_drive(&allocation.currents, index, coil.shielding, frequency_hz)
        });
        let of_member =
            |member: &FormationMember| drives.by_ref().take(member.coils.len()).collect();
        Ok(CoilCommands {
            drives: context.members.iter().map(of_member).collect(),
            effort: allocation.effort,
        })
    }

    /// Returns the motions with the position loops' corrections added to their accelerations.
    pub fn corrected(&self, motions: &[MemberMotion]) -> Vec<MemberMotion> {
        let correct = |(motion, correction): (&MemberMotion, &Vec3)| MemberMotion {
            accel: motion.accel + correction,
            ..*motion
        };
        motions
            .iter()
            .zip(&self.corrections_m_s2)
            .map(correct)
            .collect()
    }

    /// Runs a PID loop on each member's position, with all three poles at one bandwidth.
    fn run_position_loops(&mut self, tick: &TrackingTick, couplings: &CoilCouplings) {
        let context = tick.context;
        let max_forces_n = couplings.max_forces_n(&context.current_limits_a());
        let mut weakest_m_s2 = f64::INFINITY;
        for (member, force_n) in context.members.iter().zip(max_forces_n) {
            weakest_m_s2 = weakest_m_s2.min(force_n / member.mass.mass_kg);
        }
        self.designed_bandwidth_rad_s = context.params.position_bandwidth_rad_s(weakest_m_s2);
        let bandwidth = self
            .designed_bandwidth_rad_s
            .min(tick.max_position_bandwidth_rad_s());
        for (index, error) in tick.errors.iter().enumerate() {
            // The integral rests while the coils are saturated, so that it does not wind up.
            if self.coil_use < 1.0 {
                self.integrals_m_s2[index] += error.position * (bandwidth.powi(3) * tick.period_s);
            }
            let feedback = (error.position * bandwidth + error.velocity) * (3.0 * bandwidth);
            self.corrections_m_s2[index] = feedback + self.integrals_m_s2[index];
        }
    }

    /// Returns a period of DC in one member's coils, if it is time to dump momentum against the
    /// Earth's field. A tuned coil cannot carry DC beside its AC, and with the other members' coils
    /// off the pulse gives no force.
    fn dumping_pulse(&mut self, tick: &TrackingTick) -> Option<CoilCommands> {
        let context = tick.context;
        self.periods_since_pulse = self.periods_since_pulse.saturating_add(1);
        if self.periods_since_pulse <= PERIODS_BETWEEN_PULSES
            || self.coil_use > MAX_USE_FOR_PULSE
            || context.is_axial()
        {
            return None;
        }
        let wanted_n_m = Vec::from_iter(
            context
                .members
                .iter()
                .map(|member| dumping_torque_n_m(context, member)),
        );
        let by_size =
            |a: &usize, b: &usize| wanted_n_m[*a].norm().total_cmp(&wanted_n_m[*b].norm());
        let chosen = (0..wanted_n_m.len()).max_by(by_size)?;
        let direction = wanted_n_m[chosen].try_normalize(0.0)?;

        // Scale a pulse of 1 N·m to what the wheels, the coils and the battery allow.
        let member = &context.members[chosen];
        let body_from_world = tick.actual[chosen].pose.rotation.inverse();
        let shielded_a =
            member.currents_for(body_from_world * moment_for_torque(context.field_t, direction));
        // No hull shields a direct current.
        let unit_a = Vec::from_iter(
            shielded_a
                .zip(&member.coils)
                .map(|(current_a, coil)| current_a * coil.shielding.norm_sqr().sqrt()),
        );
        let wheel_use =
            member.wheel_torque_use(&member.wheel_torques(body_from_world * direction)?);
        let mut torque_n_m = PULSE_WHEEL_SHARE / wheel_use;
        let mut unit_heat_w = 0.0;
        for (coil, current_a) in member.coils.iter().zip(&unit_a) {
            torque_n_m = torque_n_m.min(MAX_USE_FOR_PULSE * coil.limit_a(0.0) / current_a.abs());
            unit_heat_w += coil.heat_w(current_a * current_a);
        }
        torque_n_m = torque_n_m.min((member.max_heat_w() / unit_heat_w).sqrt());
        let mean_wanted_n_m: f64 = wanted_n_m.iter().map(Vec3::norm).sum();
        if mean_wanted_n_m * f64::from(self.periods_since_pulse) < torque_n_m {
            return None;
        }

        self.periods_since_pulse = 0;
        let off = |member: &FormationMember| vec![CoilDrive::default(); member.coils.len()];
        let mut drives = Vec::from_iter(context.members.iter().map(off));
        drives[chosen] = unit_a
            .iter()
            .map(|current_a| CoilDrive::dc(current_a * torque_n_m))
            .collect();
        let mut effort = CoilEffort {
            loads: vec![Wrench::default(); drives.len()],
            heats_w: vec![0.0; drives.len()],
            coil_use: self.coil_use,
        };
        effort.loads[chosen].torque = direction * torque_n_m;
        effort.heats_w[chosen] = unit_heat_w * torque_n_m * torque_n_m;
        Some(CoilCommands { drives, effort })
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
                if allocation.effort.coil_use <= 1.0 {
                    self.seed = seed;
                    return allocation;
                }
            }
        }
        allocate(None, &mut self.seed)
    }
}

/// Returns the drive of one coil, whose row of `currents` is its phasor. The current leads that by
/// as much as the `shielding` delays the field.
fn coil_drive(
    currents: &DMatrix<f64>,
    coil: usize,
    shielding: Complex<f64>,
    frequency_hz: f64,
) -> CoilDrive {
    let quadrature_a = currents.get((coil, 1)).copied().unwrap_or(0.0);
    let lead = shielding.conj() / shielding.norm_sqr().sqrt();
    let phasor = Complex::new(currents[(coil, 0)], quadrature_a) * lead;
    DriveTone::from_phasor(phasor, frequency_hz).into()
}
