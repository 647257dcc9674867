//! The decentralised controller: each pair of neighbours gives its own force, at its own frequency.
//!
//! Currents of different frequencies give no mean force on each other. So a pair finds its currents
//! in closed form, and a member needs to know only its neighbours. Each pair acts as a spring and a
//! damper on the error between its two members. The forces that the plan needs are spread over the
//! pairs as currents spread through a network of resistors: by a potential at each member, which
//! it keeps adjusting to its neighbours'.

use super::context::CoilEffort;
use super::member::VOLTAGE_SHARE;
use super::pairing::{NeighbourPair, Pairing, dipole_force_n};
use super::path::MemberMotion;
use super::tracking::{CoilCommands, TrackingTick};
use super::unloading::{dumping_torque_n_m, moment_for_torque};
use super::{FormationContext, FormationMember};
use lodestone_physics::magnetics::{CoilDrive, DriveTone, SingularPose};
use lodestone_physics::{Vec3, Wrench};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

/// The rounds in which neighbours exchange their potentials in each period.
const ROUNDS_PER_PERIOD: usize = 20;
/// The rounds for potentials that start from nothing.
const COLD_ROUNDS: usize = 500;
/// The factor of successive over-relaxation, by which those rounds converge sooner.
const OVER_RELAXATION: f64 = 1.6;
/// The times that a pair corrects the dipoles' solution by the coil model.
const CORRECTIONS: usize = 5;
/// The greatest DC moment, as a share of the least that any of the member's pairs may have.
const DC_SHARE: f64 = 0.15;

/// What the decentralised controller remembers. Each list has an entry for each member.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DecentralisedController {
    /// The force that the integral of each member's errors against its neighbours adds.
    pub integrals_n: Vec<Vec3>,
    pairing: Pairing,
    /// A pair gives its greatest force times the difference of its members' potentials.
    potentials: Vec<Vec3>,
    coil_use: f64,
}

/// One pair's currents, and their loads on its two members.
struct PairCurrents {
    /// The currents of the first member's coils, and then those of the second's.
    currents_a: DMatrix<f64>,
    loads: Vec<Wrench>,
    /// The loads of the two members' direct currents on each other.
    dc_loads: Vec<Wrench>,
}

/// Returns what the pairs would need to give the `required` forces with no error.
pub fn steady_effort(
    context: &FormationContext,
    motions: &[MemberMotion],
    required: &[Wrench],
) -> Result<CoilEffort, SingularPose> {
    let mut controller = DecentralisedController::new(context, motions);
    let forces_n = controller.spread(motions, required, COLD_ROUNDS);
    let no_dc = vec![Vec3::zeros(); motions.len()];
    Ok(controller
        .commands(context, motions, &forces_n, &no_dc)?
        .effort)
}

impl DecentralisedController {
    /// Returns the controller for members that are placed as in `motions`.
    pub fn new(context: &FormationContext, motions: &[MemberMotion]) -> Self {
        let zeros = vec![Vec3::zeros(); motions.len()];
        Self {
            integrals_n: zeros.clone(),
            pairing: Pairing::new(context, motions),
            potentials: zeros,
            coil_use: 0.0,
        }
    }

    /// Returns the currents of the next period. `commanded` has the plan's accelerations.
    pub fn update(
        &mut self,
        tick: &TrackingTick,
        commanded: &[MemberMotion],
    ) -> Result<CoilCommands, SingularPose> {
        let context = tick.context;
        // Every member knows the plan, so all of them change their pairs alike.
        if self.pairing.is_stale(&tick.planned) {
            self.pairing = Pairing::new(context, &tick.planned);
        }
        let mut required = context.required_loads(commanded);
        let members = 0..commanded.len();
        let dc_moments =
            Vec::from_iter(members.map(|member| self.dumping_moment_a_m2(context, member)));
        for (member, load) in required.iter_mut().enumerate() {
            load.force += self.integrals_n[member];
            // All DC has one frequency. Each pair allows for its own, which leaves that from beyond.
            if dc_moments[member] != Vec3::zeros() {
                for other in self.pairing.second_neighbours(member) {
                    let offset_m = tick.actual[member].position() - tick.actual[other].position();
                    load.force -=
                        force_between_dipoles_n(offset_m, dc_moments[member], dc_moments[other]);
                }
            }
        }
        let mut forces_n = self.spread(&tick.actual, &required, ROUNDS_PER_PERIOD);
        self.add_feedback(tick, &mut forces_n);
        let commands = self.commands(context, &tick.actual, &forces_n, &dc_moments)?;
        self.coil_use = commands.effort.coil_use;
        Ok(commands)
    }

    /// Adjusts the potentials to the `required` forces. Returns each pair's force on its second member.
    fn spread(
        &mut self,
        motions: &[MemberMotion],
        required: &[Wrench],
        rounds: usize,
    ) -> Vec<Vec3> {
        let pairs = &self.pairing.pairs;
        let strengths_n = Vec::from_iter(pairs.iter().map(|pair| pair.max_force_n(motions)));
        for _ in 0..rounds {
            for (member, own_pairs) in self.pairing.pairs_of.iter().enumerate() {
                let mut pull_n = required[member].force;
                let mut strength_n = 0.0;
                for &pair in own_pairs {
                    pull_n += self.potentials[pairs[pair].other(member)] * strengths_n[pair];
                    strength_n += strengths_n[pair];
                }
                let potential = &mut self.potentials[member];
                *potential += (pull_n / strength_n - *potential) * OVER_RELAXATION;
            }
        }
        let force_n = |(pair, strength_n): (&NeighbourPair, f64)| {
            (self.potentials[pair.members[1]] - self.potentials[pair.members[0]]) * strength_n
        };
        pairs.iter().zip(strengths_n).map(force_n).collect()
    }

    /// Adds each pair's PID loop to its force.
    fn add_feedback(&mut self, tick: &TrackingTick, forces_n: &mut [Vec3]) {
        let context = tick.context;
        let reduced_kg = |pair: &NeighbourPair| {
            let [first, second] = pair
                .members
                .map(|member| context.members[member].mass.mass_kg);
            first * second / (first + second)
        };
        let bandwidth_rad_s = |pair: &NeighbourPair| {
            // A member's pairs act together, so each may have only a share of what the delay allows.
            let [first, second] = pair
                .members
                .map(|member| self.pairing.pairs_of[member].len());
            let allowed = context
                .params
                .position_bandwidth_rad_s(f64::INFINITY)
                .min(tick.max_position_bandwidth_rad_s());
            let designed = context
                .params
                .position_bandwidth_rad_s(pair.max_force_n(&tick.actual) / reduced_kg(pair));
            designed.min(allowed * 2.0 / (first + second) as f64)
        };
        let bandwidths_rad_s = Vec::from_iter(self.pairing.pairs.iter().map(bandwidth_rad_s));
        // The slowest mode of a long formation is soft, and bears only a weak integral.
        let slowest_rad_s = bandwidths_rad_s
            .iter()
            .copied()
            .fold(f64::INFINITY, f64::min);
        let integral_per_s =
            0.3 * slowest_rad_s * (2.0 / f64::from(self.pairing.diameter)).powi(2).min(1.0);

        for ((pair, bandwidth), force_n) in self
            .pairing
            .pairs
            .iter()
            .zip(bandwidths_rad_s)
            .zip(forces_n)
        {
            let [first, second] = pair.members;
            let [own, other] = [&tick.errors[second], &tick.errors[first]];
            let spring_n =
                (own.position - other.position) * (reduced_kg(pair) * bandwidth * bandwidth);
            *force_n +=
                spring_n + (own.velocity - other.velocity) * (2.0 * reduced_kg(pair) * bandwidth);
            // The integral would be slow to forget what it gathered in a move, or in saturation.
            if tick.is_holding && self.coil_use < 1.0 {
                self.integrals_n[second] += spring_n * (integral_per_s * tick.period_s);
                self.integrals_n[first] -= spring_n * (integral_per_s * tick.period_s);
            }
        }
    }

    /// Returns the DC moment with which a member dumps its wheels' momentum, in world axes.
    fn dumping_moment_a_m2(&self, context: &FormationContext, member: usize) -> Vec3 {
        let own_pairs = self.pairing.pairs_of[member].iter();
        let moments = own_pairs.flat_map(|&pair| self.pairing.pairs[pair].max_moments_a_m2);
        let torque_n_m = dumping_torque_n_m(context, &context.members[member]);
        moment_for_torque(context.field_t, torque_n_m)
            .cap_magnitude(DC_SHARE * moments.fold(f64::INFINITY, f64::min))
    }

    /// Returns the drives that give each pair's force and each member's DC moment. A member that
    /// lacks the current, the voltage or the power lowers the currents of all its pairs.
    fn commands(
        &self,
        context: &FormationContext,
        motions: &[MemberMotion],
        forces_n: &[Vec3],
        dc_moments_a_m2: &[Vec3],
    ) -> Result<CoilCommands, SingularPose> {
        let members = &context.members;
        // Each drive starts with a DC tone, even of no current, which bypasses a tuning capacitor.
        let mut drives: Vec<Vec<CoilDrive>> = Vec::with_capacity(members.len());
        for ((member, motion), moment) in members.iter().zip(motions).zip(dc_moments_a_m2) {
            drives.push(
                member
                    .currents_for(motion.pose.rotation.inverse() * moment)
                    .map(CoilDrive::dc)
                    .collect(),
            );
        }
        let mut solved = Vec::with_capacity(forces_n.len());
        for (pair, force_n) in self.pairing.pairs.iter().zip(forces_n) {
            let dc_a = pair
                .members
                .iter()
                .flat_map(|&member| &drives[member])
                .map(|drive| drive.tones[0].current_a);
            let currents = pair_currents(context, motions, pair, *force_n, &Vec::from_iter(dc_a))?;
            let mut currents_a = currents.currents_a.iter();
            for member in pair.members {
                for (drive, &current_a) in drives[member].iter_mut().zip(&mut currents_a) {
                    drive.tones.push(DriveTone {
                        current_a,
                        frequency_hz: pair.frequency_hz,
                        phase_rad: 0.0,
                    });
                }
            }
            solved.push(currents);
        }

        let uses = Vec::from_iter(
            members
                .iter()
                .zip(&drives)
                .map(|(member, drives)| force_use(member, drives)),
        );
        // Stay a little inside the limits, so that rounding does not clip a current.
        let scales = Vec::from_iter(
            uses.iter()
                .map(|used| (used * (1.0 + 1e-9)).max(1.0).sqrt().recip()),
        );
        let pair_scale =
            |pair: &NeighbourPair| scales[pair.members[0]].min(scales[pair.members[1]]);
        let mut loads = vec![Wrench::default(); members.len()];
        for (member, own_pairs) in self.pairing.pairs_of.iter().enumerate() {
            loads[member].torque = dc_moments_a_m2[member].cross(&context.field_t) * scales[member];
            for drive in &mut drives[member] {
                drive.tones[0].current_a *= scales[member];
                for (tone, &pair) in drive.tones[1..].iter_mut().zip(own_pairs) {
                    tone.current_a *= pair_scale(&self.pairing.pairs[pair]);
                }
            }
        }
        for (pair, currents) in self.pairing.pairs.iter().zip(solved) {
            let dc_scale = scales[pair.members[0]] * scales[pair.members[1]];
            for (side, member) in pair.members.into_iter().enumerate() {
                loads[member] += currents.loads[side] * pair_scale(pair).powi(2)
                    + currents.dc_loads[side] * dc_scale;
            }
        }
        let effort = CoilEffort {
            loads,
            heats_w: members
                .iter()
                .zip(&drives)
                .map(|(member, drives)| heat_w(member, drives))
                .collect(),
            coil_use: uses.into_iter().fold(0.0, f64::max),
        };
        Ok(CoilCommands { drives, effort })
    }
}

fn heat_w(member: &FormationMember, drives: &[CoilDrive]) -> f64 {
    member
        .coils
        .iter()
        .zip(drives)
        .map(|(coil, drive)| coil.heat_w(drive.current_a().powi(2)))
        .sum()
}

/// Returns the force of a member's drives, as a share of the greatest that its limits allow.
fn force_use(member: &FormationMember, drives: &[CoilDrive]) -> f64 {
    let mut used = heat_w(member, drives) / member.max_heat_w();
    for (mounted, drive) in member.coils.iter().zip(drives) {
        used = used.max((drive.current_a() / mounted.max_current_a).powi(2));
        if let Some(circuit) = mounted.circuit
            && let Some(max_v) = circuit.max_voltage_v
        {
            used = used.max((circuit.peak_voltage_v(drive) / (VOLTAGE_SHARE * max_v)).powi(2));
        }
    }
    used
}

/// Returns the currents with which a pair puts `force_n` on its second member, counting the force
/// of the direct currents `dc_a`.
fn pair_currents(
    context: &FormationContext,
    motions: &[MemberMotion],
    pair: &NeighbourPair,
    force_n: Vec3,
    dc_a: &[f64],
) -> Result<PairCurrents, SingularPose> {
    let couplings = context.couplings_among(pair.members, motions)?;
    let dc_loads = couplings.loads(&DMatrix::from_column_slice(dc_a.len(), 1, dc_a));
    let wanted_n = force_n - dc_loads[1].force;
    let offset_m = pair.offset_m(motions);
    let polarity = if wanted_n.dot(&offset_m) > 0.0 {
        -1.0
    } else {
        1.0
    };
    // The member with more to give has the greater moment.
    let balance = (pair.max_moments_a_m2[0] / pair.max_moments_a_m2[1]).sqrt();

    let mut best = PairCurrents {
        currents_a: DMatrix::zeros(dc_a.len(), 1),
        loads: vec![Wrench::default(); 2],
        dc_loads,
    };
    let mut asked_n = wanted_n;
    for _ in 0..=CORRECTIONS {
        let moment = dipole_moment_a_m2(offset_m, asked_n * polarity);
        let sides = pair
            .members
            .into_iter()
            .zip([moment * balance, moment * (polarity / balance)]);
        let of_side = |(member, moment): (usize, Vec3)| {
            context.members[member].currents_for(motions[member].pose.rotation.inverse() * moment)
        };
        let currents_a = DMatrix::from_iterator(dc_a.len(), 1, sides.flat_map(of_side));
        let loads = couplings.loads(&currents_a);
        let shortfall_n = wanted_n - loads[1].force;
        if shortfall_n.norm() < (wanted_n - best.loads[1].force).norm() {
            best.currents_a = currents_a;
            best.loads = loads;
        }
        if shortfall_n.norm() <= 1e-4 * wanted_n.norm() {
            break;
        }
        asked_n += shortfall_n;
    }
    Ok(best)
}

/// Returns the force on one dipole, which lies at `offset_m` from another.
fn force_between_dipoles_n(offset_m: Vec3, first_a_m2: Vec3, second_a_m2: Vec3) -> Vec3 {
    let line = offset_m.normalize();
    let [first_along, second_along] = [first_a_m2.dot(&line), second_a_m2.dot(&line)];
    let along = first_a_m2.dot(&second_a_m2) - 5.0 * first_along * second_along;
    (second_a_m2 * first_along + first_a_m2 * second_along + line * along)
        * dipole_force_n(offset_m.norm())
}

/// Returns the moment that two equal dipoles need, for the one at `offset_m` to feel `force_n`.
///
/// With a along their line and b across it, and c their [`dipole_force_n`], they attract with
/// c·(2a² − b²) and shear with 2c·a·b.
fn dipole_moment_a_m2(offset_m: Vec3, force_n: Vec3) -> Vec3 {
    let line = offset_m.normalize();
    let scaled = force_n / dipole_force_n(offset_m.norm());
    let attraction = -scaled.dot(&line);
    let shear = scaled + line * attraction;
    let along =
        0.5 * (attraction + (attraction * attraction + 2.0 * shear.norm_squared()).sqrt()).sqrt();
    if along > 0.0 {
        line * along + shear / (2.0 * along)
    } else {
        Vec3::zeros()
    }
}
