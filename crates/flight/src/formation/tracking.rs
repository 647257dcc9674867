//! Keeps a formation to its path: coils for the forces, and wheels or fans for the rest.

use super::attitude::{AttitudeError, AttitudeLoop, MAX_RAD_PER_TICK, delay_matters};
use super::crew::{Allocation, Crew, Member};
use super::currents::{Couplings, Demand};
use super::path::{Motion, Path};
use super::{Actuation, FormationParams, FormationProgress};
use lodestone_physics::magnetics::{Drive, Singular};
use lodestone_physics::{Vec3, Wrench, rotation_vector};
use nalgebra::{Complex, DMatrix};
use serde::{Deserialize, Serialize};

/// Gains are as high as lets an error of this size use all of the coils' force. That falls as the fourth power of range.
const LINEAR_RANGE_M: f64 = 0.05;
/// The greatest bandwidth of the position loop that bears its delay, in radians per `period_s`.
const FORCE_LOOP_RAD: f64 = 0.08;
/// The same per tick: that for which a goal is admitted, and that beyond which the loop must slow down. The gap allows
/// for members that come closer than their goal has them.
const ADMITTED_RAD_PER_TICK: f64 = 0.1;
const UTMOST_RAD_PER_TICK: f64 = 0.15;
/// Currents are held for a tick, in which a spinning formation may turn by this much.
const MAX_TURN_PER_TICK_RAD: f64 = 0.025;
/// When DC is reversed to take momentum away, a member's own stray spin counts this many times as much as its wheels'.
/// With equal weights the wheels would be emptied by setting the member turning.
const SPIN_WEIGHT: f64 = 8.0;
const STEADYING_RAD_S: f64 = 0.3;
/// Of the coils' force times the members' distance, and of the wheels' torque.
const UNLOADING_SHARES: [f64; 2] = [0.04, 0.2];

impl FormationParams {
    /// The longest tick at which the controller holds a formation as it does at a short one.
    ///
    /// `weakest_m_s2` is the greatest acceleration that the coils can give to the member that they move least.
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
            .min(FORCE_LOOP_RAD / self.period_s)
    }
}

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
    attitude_loops: Vec<AttitudeLoop>,
    /// The longest tick that would have done, once a longer one has slowed the position loop.
    needed_tick_s: Option<f64>,
    has_warned: bool,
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
            attitude_loops: vec![AttitudeLoop::default(); count],
            needed_tick_s: None,
            has_warned: false,
        }
    }

    /// Says once that the tick has slowed it.
    pub fn take_warning(&mut self) -> Option<String> {
        let needed_tick_s = self.needed_tick_s.filter(|_| !self.has_warned)?;
        self.has_warned = true;
        Some(format!(
            "the members are so close that this tick slows its corrections; {needed_tick_s:.2} s would not"
        ))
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
        let errors = Vec::from_iter(
            planned
                .iter()
                .zip(&now)
                .map(|(planned, own)| Error::between(planned, own)),
        );
        let period_s = (crew.params.period_s / crew.step_s - 1e-9).ceil().max(1.0) * crew.step_s;
        let couplings = (crew.time_s >= self.next_solve_s - 1e-9)
            .then(|| crew.couplings(&now))
            .transpose()?;
        couplings
            .iter()
            .for_each(|couplings| self.correct(crew, couplings, &errors, period_s));

        // A longer tick is refused, but on the real-time clock a step may span several.
        let rate = crew
            .params
            .attitude_bandwidth_rad_s
            .min(MAX_RAD_PER_TICK / crew.step_s);
        let looks_ahead = delay_matters(rate, crew.step_s);
        // Currents act from the next tick, for a period.
        let ahead = looks_ahead.then(|| self.path.at(elapsed_s + crew.step_s + 0.5 * period_s));
        let wanted = Vec::from_iter((0..now.len()).map(|index| {
            let error = AttitudeError {
                angle_rad: errors[index].attitude,
                rate_rad_s: errors[index].omega,
            };
            let Motion {
                mut accel,
                alpha,
                pose,
                ..
            } = planned[index];
            if let Some(ahead) = &ahead {
                // The coils, and so their forces, will have turned with the member by then.
                accel = pose.rotation * ahead[index].pose.rotation.inverse() * ahead[index].accel;
            }
            let correction = self.attitude_loops[index].correction(
                &error,
                now[index].omega,
                alpha,
                rate,
                crew.step_s,
            );
            Motion {
                accel: accel + self.corrections[index],
                alpha: alpha + correction,
                ..now[index]
            }
        }));
        let needs = crew.needs(&wanted);
        let currents = couplings.map(|couplings| {
            let momentum = |(index, member): (usize, &Member)| {
                if !looks_ahead {
                    return member.wheel_momentum();
                }
                // The torque of the currents that flow now goes to the wheels as far as they can take it.
                let torque_n_m = self.coil_loads[index].torque;
                let impulse = now[index].pose.rotation * torque_n_m * crew.step_s;
                let to_wheels = impulse * share_within_limits(member, torque_n_m);
                let straying_rad_s = -(errors[index].omega + errors[index].attitude * (0.5 * rate));
                let spin = member.inertia(&now[index].pose) * straying_rad_s + impulse - to_wheels;
                member.wheel_momentum() + to_wheels + spin * SPIN_WEIGHT
            };
            let momenta = Vec::from_iter(crew.members.iter().enumerate().map(momentum));
            let given = self.allocate(crew, &couplings, &now, &needs, &momenta);
            let in_own_axes =
                |(load, own): (&Wrench, &Motion)| load.rotated(&own.pose.rotation.inverse());
            self.coil_loads = given.loads.iter().zip(&now).map(in_own_axes).collect();
            (self.use_of_coils, self.next_solve_s) = (given.use_of_coils, crew.time_s + period_s);
            given.currents
        });
        let mut drives = currents.as_ref().map(|currents| {
            let phasor = |coil: usize| {
                Complex::new(
                    currents[(coil, 0)],
                    currents.get((coil, 1)).copied().unwrap_or(0.0),
                )
            };
            (0..currents.nrows())
                .map(move |coil| Drive::of_phasor(phasor(coil), crew.params.frequency_hz))
        });
        // Flaps move in steps, whose errors would carry a pair off. In orbit the centre of mass has a motion of its own.
        let steadying = (self.drift_m_s - drift_m_s)
            * if crew.orbit_rad_s == 0.0 {
                STEADYING_RAD_S.min(rate)
            } else {
                0.0
            };
        let actuation = |(index, member): (usize, &Member)| {
            let gyroscopic = now[index].omega.cross(&member.wheel_momentum());
            let need = needs[index]
                + Wrench {
                    force: steadying * member.mass.mass_kg,
                    torque: gyroscopic,
                };
            let of_coils = self.coil_loads[index];
            // The wheels cancel no more of the coils' torque than they can. The rest would crowd out the correction.
            let share_cancelled = if looks_ahead {
                share_within_limits(member, of_coils.torque)
            } else {
                1.0
            };
            let cancelled = Wrench {
                torque: of_coils.torque * share_cancelled,
                ..of_coils
            };
            let left = crew.remainder(
                &now,
                index,
                &need,
                &cancelled.rotated(&now[index].pose.rotation),
            );
            let wheels = member.wheel_torques(left.torque);
            if looks_ahead {
                let not_given = left.torque * (1.0 - share_within_limits(member, left.torque));
                let excess_n_m =
                    now[index].pose.rotation * (of_coils.torque - cancelled.torque - not_given);
                let excess_rad_s2 = member
                    .inertia(&now[index].pose)
                    .try_inverse()
                    .unwrap_or_default()
                    * excess_n_m;
                self.attitude_loops[index].expect(wanted[index].alpha + excess_rad_s2);
            }
            let for_fans = Wrench {
                torque: if wheels.is_some() {
                    Vec3::zeros()
                } else {
                    left.torque
                },
                ..left
            };
            Actuation {
                member: member.name.into(),
                drives: drives
                    .as_mut()
                    .map(|all| all.take(member.coils.len()).collect()),
                wrench: (crew.is_axial() || wheels.is_none()).then_some(for_fans),
                wheel_torques: wheels.map(|(torques, most)| {
                    torques.into_iter().map(|own| own / most.max(1.0)).collect()
                }),
            }
        };
        let actuations = crew.members.iter().enumerate().map(actuation).collect();
        Ok((actuations, self.progress(crew, &errors)))
    }

    /// A PID loop with all three poles at one rate.
    fn correct(&mut self, crew: &Crew, couplings: &Couplings, errors: &[Error], period_s: f64) {
        let strongest = couplings.strongest_n(&crew.limits_a());
        let weakest_m_s2 = crew
            .members
            .iter()
            .zip(strongest)
            .map(|(member, force_n)| force_n / member.mass.mass_kg);
        let weakest_m_s2 = weakest_m_s2.fold(f64::INFINITY, f64::min);
        let designed_rad_s = crew.params.position_bandwidth_rad_s(weakest_m_s2);
        let rate = designed_rad_s.min(UTMOST_RAD_PER_TICK / crew.step_s);
        if rate < designed_rad_s {
            self.needed_tick_s
                .get_or_insert(ADMITTED_RAD_PER_TICK / designed_rad_s);
        }
        for ((error, integral), correction) in errors
            .iter()
            .zip(&mut self.integrals)
            .zip(&mut self.corrections)
        {
            if self.use_of_coils < 1.0 {
                *integral += error.position * (rate.powi(3) * period_s);
            }
            *correction = (error.position * rate + error.velocity) * (3.0 * rate) + *integral;
        }
    }

    /// The forces come first. What the coils have to spare moves momentum from the fuller wheels to the emptier.
    ///
    /// `momenta` has the angular momentum that each member should lose, in world axes.
    fn allocate(
        &mut self,
        crew: &Crew,
        couplings: &Couplings,
        now: &[Motion],
        needs: &[Wrench],
        momenta: &[Vec3],
    ) -> Allocation {
        let unloading =
            self.unloading(crew, couplings, now)
                .and_then(|Demand { weights, value }| {
                    // If they have too little to spare, then slower; or at least no worse.
                    [1.0, 0.25, 0.0].into_iter().find_map(|share| {
                        let (demand, mut seed) = (
                            Demand {
                                weights: weights.clone(),
                                value: value * share,
                            },
                            self.seed.clone(),
                        );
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
            let torques = Vec::from_iter(torques.map(|(own, amperes)| {
                (
                    own.member,
                    own.coil.moment().cross(&crew.field_t) * *amperes,
                )
            }));
            let filling: f64 = torques
                .iter()
                .map(|(member, torque)| torque.dot(&momenta[*member]))
                .sum();
            let sign = if filling > 0.0 { -1.0 } else { 1.0 };
            given.currents *= sign;
            torques
                .into_iter()
                .for_each(|(member, torque)| given.loads[member].torque += torque * sign);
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
        let mean = if has_sink {
            Vec3::zeros()
        } else {
            crew.members
                .iter()
                .map(Member::wheel_momentum)
                .sum::<Vec3>()
                / room
        };
        let excess = |member: &Member| {
            if member.has_three_wheels() {
                member.wheel_momentum() / member.wheel_room() - mean
            } else {
                Vec3::zeros()
            }
        };
        let excesses = Vec::from_iter(crew.members.iter().map(excess));
        let worst = excesses.iter().map(Vec3::norm).fold(0.0, f64::max);
        let allowed = if self.is_unloading {
            crew.params.unload_until
        } else {
            crew.params.unload_above
        };
        self.is_unloading = worst > allowed * (1.0 - mean.norm()).max(0.2);
        let force_n = couplings
            .strongest_n(&crew.limits_a())
            .into_iter()
            .fold(f64::INFINITY, f64::min);
        let lever_m = (now[1].pose.translation.vector - now[0].pose.translation.vector).norm();
        let wheels = crew
            .members
            .iter()
            .flat_map(|member| member.wheels)
            .map(|wheel| UNLOADING_SHARES[1] * wheel.max_torque_n_m);
        let torque_n_m = wheels.fold(UNLOADING_SHARES[0] * force_n * lever_m, f64::min);
        self.is_unloading.then(|| Demand {
            value: -torque_n_m * excesses.iter().map(Vec3::norm).sum::<f64>(),
            weights: excesses
                .into_iter()
                .map(|torque| Wrench {
                    torque,
                    ..Wrench::default()
                })
                .enumerate()
                .collect(),
        })
    }

    fn progress(&self, crew: &Crew, errors: &[Error]) -> FormationProgress {
        let worst = |part: fn(&Error) -> Vec3| {
            errors
                .iter()
                .map(|error| part(error).norm())
                .fold(0.0, f64::max)
        };
        // The error between two members is at most the sum of the two greatest.
        let mut offsets = Vec::from_iter(errors.iter().map(|error| error.position.norm()));
        offsets.sort_by(|a, b| b.total_cmp(a));
        let wheels = crew
            .members
            .iter()
            .flat_map(|member| member.wheels.iter().zip(member.wheel_states));
        let remaining_s = (-self.overdue_s(crew)).max(0.0);
        FormationProgress {
            goal_id: None,
            members: crew
                .members
                .iter()
                .map(|member| member.name.into())
                .collect(),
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

/// The share of a torque in the member's axes that its wheels can give. It is 1 for a member that uses fans.
fn share_within_limits(member: &Member, torque_n_m: Vec3) -> f64 {
    member
        .wheel_torques(torque_n_m)
        .map_or(1.0, |(_, times_the_limit)| 1.0 / times_the_limit.max(1.0))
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
