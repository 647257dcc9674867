//! Keeps a formation to its path: coils for the forces, and wheels or fans for the rest.

use super::crew::{Allocation, Crew, Member};
use super::currents::{Couplings, Demand};
use super::path::{Motion, Path};
use super::{Actuation, FormationProgress};
use lodestone_physics::magnetics::{Drive, Singular};
use lodestone_physics::{Vec3, Wrench, rotation_vector};
use nalgebra::{Complex, DMatrix};
use serde::{Deserialize, Serialize};

/// Gains are as high as lets an error of this size use all of the coils' force. That falls as the fourth power of range.
const LINEAR_RANGE_M: f64 = 0.05;
/// The greatest bandwidths that bear the delay, in radians per period of each loop.
const FORCE_LOOP_RAD: f64 = 0.08;
const ATTITUDE_LOOP_RAD: f64 = 0.15;
const STEADYING_RAD_S: f64 = 0.3;
/// Of the coils' force times the members' distance, and of the wheels' torque.
const UNLOADING_SHARES: [f64; 2] = [0.04, 0.2];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tracker {
    path: Path,
    start_s: f64,
    next_solve_s: f64,
    seed: DMatrix<f64>,
    /// Each member's correction in m/s², and the part of it that is the integral.
    corrections: Vec<Vec3>,
    integrals: Vec<Vec3>,
    /// Of the last currents, in each member's own axes.
    coil_loads: Vec<Wrench>,
    use_of_coils: f64,
    is_unloading: bool,
    /// Of the centre of mass, at the start.
    drift_m_s: Vec3,
}

impl Tracker {
    pub fn new(crew: &Crew, path: Path) -> Self {
        let count = crew.members.len();
        Self {
            path,
            start_s: crew.time_s,
            next_solve_s: crew.time_s,
            seed: DMatrix::zeros(0, 0),
            corrections: vec![Vec3::zeros(); count],
            integrals: vec![Vec3::zeros(); count],
            coil_loads: vec![Wrench::default(); count],
            use_of_coils: 0.0,
            is_unloading: false,
            drift_m_s: crew.motions().0[1],
        }
    }

    /// Starts on another path from now, with no errors of the old one remembered.
    pub fn follow(&mut self, crew: &Crew, path: Path) {
        (self.path, self.start_s) = (path, crew.time_s);
        self.integrals.fill(Vec3::zeros());
    }

    /// How long its path has been over; negative before that.
    pub fn overdue_s(&self, crew: &Crew) -> f64 {
        crew.time_s - self.start_s - self.path.duration_s
    }

    pub fn spin_rad_s(&self, crew: &Crew) -> Vec3 {
        self.path.spin_rad_s(crew.time_s - self.start_s)
    }

    pub fn step(&mut self, crew: &Crew) -> Result<(Vec<Actuation>, FormationProgress), Singular> {
        let (elapsed_s, ([_, drift_m_s], now)) = (crew.time_s - self.start_s, crew.motions());
        let planned = self.path.at(elapsed_s);
        let errors = Vec::from_iter(planned.iter().zip(&now).map(|(planned, own)| Error::between(planned, own)));
        let period_s = (crew.params.period_s / crew.step_s - 1e-9).ceil().max(1.0) * crew.step_s;
        let couplings = (crew.time_s >= self.next_solve_s - 1e-9).then(|| crew.couplings(&now)).transpose()?;
        couplings.iter().for_each(|couplings| self.correct(crew, couplings, &errors, period_s));

        let rate = crew.params.attitude_bandwidth_rad_s.min(ATTITUDE_LOOP_RAD / crew.step_s);
        let wanted = Vec::from_iter((0..now.len()).map(|own| Motion {
            accel: planned[own].accel + self.corrections[own],
            alpha: planned[own].alpha + (errors[own].attitude * rate + errors[own].omega * 2.0) * rate,
            ..now[own]
        }));
        let needs = crew.needs(&wanted);
        let currents = couplings.map(|couplings| {
            let given = self.allocate(crew, &couplings, &now, &needs);
            let in_own_axes = |(load, own): (&Wrench, &Motion)| load.rotated(&own.pose.rotation.inverse());
            self.coil_loads = given.loads.iter().zip(&now).map(in_own_axes).collect();
            (self.use_of_coils, self.next_solve_s) = (given.use_of_coils, crew.time_s + period_s);
            given.currents
        });
        let mut drives = currents.as_ref().map(|currents| {
            let phasor =
                |coil: usize| Complex::new(currents[(coil, 0)], currents.get((coil, 1)).copied().unwrap_or(0.0));
            (0..currents.nrows()).map(move |coil| Drive::of_phasor(phasor(coil), crew.params.frequency_hz))
        });
        // Flaps move in steps, whose errors would carry a pair off. In orbit the centre of mass has a motion of its own.
        let steadying =
            (self.drift_m_s - drift_m_s) * if crew.orbit_rad_s == 0.0 { STEADYING_RAD_S.min(rate) } else { 0.0 };
        let actuation = |(index, member): (usize, &Member)| {
            let gyroscopic = now[index].omega.cross(&member.wheel_momentum());
            let need = needs[index] + Wrench { force: steadying * member.mass.mass_kg, torque: gyroscopic };
            let left = crew.remainder(&now, index, &need, &self.coil_loads[index].rotated(&now[index].pose.rotation));
            let wheels = member.wheel_torques(left.torque);
            let for_fans = Wrench { torque: if wheels.is_some() { Vec3::zeros() } else { left.torque }, ..left };
            Actuation {
                member: member.name.into(),
                drives: drives.as_mut().map(|all| all.take(member.coils.len()).collect()),
                wrench: (crew.is_axial() || wheels.is_none()).then_some(for_fans),
                wheel_torques: wheels
                    .map(|(torques, most)| torques.into_iter().map(|own| own / most.max(1.0)).collect()),
            }
        };
        let actuations = crew.members.iter().enumerate().map(actuation).collect();
        Ok((actuations, self.progress(crew, &errors)))
    }

    /// A PID loop with all three poles at one rate.
    fn correct(&mut self, crew: &Crew, couplings: &Couplings, errors: &[Error], period_s: f64) {
        let strongest = couplings.strongest_n(&crew.limits_a());
        let weakest_m_s2 = crew.members.iter().zip(strongest).map(|(member, force_n)| force_n / member.mass.mass_kg);
        let weakest_m_s2 = weakest_m_s2.fold(f64::INFINITY, f64::min);
        let rate = (weakest_m_s2 / (3.0 * LINEAR_RANGE_M))
            .sqrt()
            .min(crew.params.bandwidth_rad_s)
            .min(FORCE_LOOP_RAD / period_s);
        for ((error, integral), correction) in errors.iter().zip(&mut self.integrals).zip(&mut self.corrections) {
            if self.use_of_coils < 1.0 {
                *integral += error.position * (rate.powi(3) * period_s);
            }
            *correction = (error.position * rate + error.velocity) * (3.0 * rate) + *integral;
        }
    }

    /// The forces come first. What the coils have to spare moves momentum from the fuller wheels to the emptier.
    fn allocate(&mut self, crew: &Crew, couplings: &Couplings, now: &[Motion], needs: &[Wrench]) -> Allocation {
        let unloading = self.unloading(crew, couplings, now).and_then(|Demand { weights, value }| {
            // If they have too little to spare, then slower; or at least no worse.
            [1.0, 0.25, 0.0].into_iter().find_map(|share| {
                let (demand, mut seed) = (Demand { weights: weights.clone(), value: value * share }, self.seed.clone());
                let given = crew.allocate(couplings, now, needs, Some(demand), &mut seed);
                (given.use_of_coils <= 1.0).then_some((given, seed))
            })
        });
        let mut given = match unloading {
            Some((given, seed)) => {
                self.seed = seed;
                given
            }
            None => crew.allocate(couplings, now, needs, None, &mut self.seed),
        };
        if crew.params.frequency_hz == 0.0 && crew.field_t != Vec3::zeros() {
            // Reversing every current keeps the forces, and reverses the Earth's torque: choose what empties the wheels.
            let torques = couplings.windings.iter().zip(&given.currents);
            let torques = Vec::from_iter(
                torques.map(|(own, amperes)| (own.member, own.coil.moment().cross(&crew.field_t) * *amperes)),
            );
            let filling: f64 =
                torques.iter().map(|(member, torque)| torque.dot(&crew.members[*member].wheel_momentum())).sum();
            let sign = if filling > 0.0 { -1.0 } else { 1.0 };
            given.currents *= sign;
            torques.into_iter().for_each(|(member, torque)| given.loads[member].torque += torque * sign);
        }
        given
    }

    /// Coils cannot change the sum of the wheels' momenta at a fixed shape, but they can even it out.
    fn unloading(&mut self, crew: &Crew, couplings: &Couplings, now: &[Motion]) -> Option<Demand> {
        if crew.is_axial() {
            return None;
        }
        // Fans take whatever their own vehicle is given, so with any of those the wheels can be emptied.
        let room: f64 = crew.members.iter().map(Member::wheel_room).sum();
        let has_sink = !crew.members.iter().all(Member::has_three_wheels);
        let mean =
            if has_sink { Vec3::zeros() } else { crew.members.iter().map(Member::wheel_momentum).sum::<Vec3>() / room };
        let excess = |member: &Member| {
            if member.has_three_wheels() { member.wheel_momentum() / member.wheel_room() - mean } else { Vec3::zeros() }
        };
        let excesses = Vec::from_iter(crew.members.iter().map(excess));
        let worst = excesses.iter().map(Vec3::norm).fold(0.0, f64::max);
        let allowed = if self.is_unloading { crew.params.unload_until } else { crew.params.unload_above };
        self.is_unloading = worst > allowed * (1.0 - mean.norm()).max(0.2);
        let force_n = couplings.strongest_n(&crew.limits_a()).into_iter().fold(f64::INFINITY, f64::min);
        let lever_m = (now[1].pose.translation.vector - now[0].pose.translation.vector).norm();
        let wheels = crew
            .members
            .iter()
            .flat_map(|member| member.wheels)
            .map(|wheel| UNLOADING_SHARES[1] * wheel.max_torque_n_m);
        let torque_n_m = wheels.fold(UNLOADING_SHARES[0] * force_n * lever_m, f64::min);
        self.is_unloading.then(|| Demand {
            value: -torque_n_m * excesses.iter().map(Vec3::norm).sum::<f64>(),
            weights: excesses.into_iter().map(|torque| Wrench { torque, ..Wrench::default() }).enumerate().collect(),
        })
    }

    fn progress(&self, crew: &Crew, errors: &[Error]) -> FormationProgress {
        let worst = |part: fn(&Error) -> Vec3| errors.iter().map(|error| part(error).norm()).fold(0.0, f64::max);
        // The error between two members is at most the sum of the two greatest.
        let mut offsets = Vec::from_iter(errors.iter().map(|error| error.position.norm()));
        offsets.sort_by(|a, b| b.total_cmp(a));
        let wheels = crew.members.iter().flat_map(|member| member.wheels.iter().zip(member.wheel_states));
        let remaining_s = (-self.overdue_s(crew)).max(0.0);
        FormationProgress {
            goal_id: None,
            members: crew.members.iter().map(|member| member.name.into()).collect(),
            position_error_m: offsets.iter().take(2).sum(),
            velocity_error_m_s: worst(|error| error.velocity),
            attitude_error_rad: worst(|error| error.attitude),
            use_of_coils: self.use_of_coils.min(f64::MAX),
            use_of_wheels: wheels
                .map(|(wheel, state)| state.momentum_n_m_s.abs() / wheel.max_momentum_n_m_s)
                .fold(0.0, f64::max),
            is_unloading: self.is_unloading,
            completed: 1.0 - remaining_s / self.path.duration_s,
            remaining_s,
        }
    }
}

/// The plan less the estimate, in world axes.
struct Error {
    position: Vec3,
    velocity: Vec3,
    attitude: Vec3,
    omega: Vec3,
}

impl Error {
    fn between(planned: &Motion, own: &Motion) -> Self {
        Self {
            position: planned.pose.translation.vector - own.pose.translation.vector,
            velocity: planned.velocity - own.velocity,
            attitude: rotation_vector(&(planned.pose.rotation * own.pose.rotation.inverse())),
            omega: planned.omega - own.omega,
        }
    }
}
