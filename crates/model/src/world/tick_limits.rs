//! Refuses a controller that would not be stable at the world's tick, before it starts.

use super::error::TickTooLong;
use crate::{Body, FacilityPart, MobilityCommand, World, WorldError};
use lodestone_flight::formation::{FormationShape, FormationTarget};
use lodestone_flight::{GuestInput, Manipulator, MotionAction, PidGains};
use lodestone_physics::Vec3;

/// The limit on a robot's damping gain times the tick. On its filter, the loop becomes unstable at
/// twice this.
const MAX_DAMPING_PER_TICK: f64 = 0.8;
/// Holding a command for a tick takes stiffness · tick / 2 from the damping. It may take this share.
const MAX_DAMPING_LOST: f64 = 0.25;
/// Astrobee's control period. Gains with little damping ring at this tick as they would on the robot.
const FLIGHT_PERIOD_S: f64 = 0.016;
/// A facility's loop runs at 100 Hz or faster.
const MAX_FACILITY_TICK_S: f64 = 0.01;
/// The force between coaxial dipoles is this times m₁ m₂ / d⁴, and no other pose gives more.
const DIPOLE_FORCE_FACTOR: f64 = 6e-7;
const FORMATION_CONTROLLER: &str = "the formation's controller";

impl World {
    /// Checks the controllers that run with no command: those of robots that hold their poses from
    /// the start, and a facility's.
    pub fn check_tick(&self) -> Result<(), WorldError> {
        for (_, body) in self.present() {
            self.check_tick_for_start(body)?;
        }
        if let Some(facility) = &self.facility
            && facility.settings.part != FacilityPart::Watch
        {
            self.require_tick(MAX_FACILITY_TICK_S, || "the facility's loop".into())?;
        }
        Ok(())
    }

    /// Checks a robot's controller, if the command sets it to work.
    pub(super) fn check_tick_for_mobility(
        &self,
        body: &Body,
        command: &MobilityCommand,
    ) -> Result<(), TickTooLong> {
        let needs_controller = match command {
            MobilityCommand::Goal(goal) => !matches!(
                goal.action,
                MotionAction::Idle | MotionAction::Invalid { .. }
            ),
            MobilityCommand::Guide(input) => matches!(input, GuestInput::Setpoint { .. }),
            MobilityCommand::Dock(_) | MobilityCommand::Perch(_) | MobilityCommand::Arm(_) => true,
            MobilityCommand::Cancel { .. } | MobilityCommand::Upkeep(_) => false,
        };
        if needs_controller {
            self.check_tick_for_robot(body)?;
        }
        Ok(())
    }

    /// A manipulator's goals move in steps, and wait while a joint lags by more than `max_lag_rad`.
    pub(super) fn check_tick_for_manipulator(
        &self,
        body: &str,
        manipulator: &Manipulator,
    ) -> Result<(), TickTooLong> {
        let stalling_tick_s = manipulator.max_lag_rad / manipulator.max_rate_rad_s;
        let max_tick_s = (0.5 * stalling_tick_s).max(stalling_tick_s.min(FLIGHT_PERIOD_S));
        self.require_tick(max_tick_s, || format!("the manipulator of '{body}'"))
    }

    /// Checks the controllers whose gains may differ from those in the world `before`.
    pub(super) fn check_tick_after_change(&self, before: &Self) -> Result<(), TickTooLong> {
        for (body, earlier) in self.bodies.iter().zip(&before.bodies) {
            if gains_of(body) != gains_of(earlier) {
                self.check_tick_for_robot(body)?;
            }
        }
        if self.has_formation() {
            // The members' distances are not known here, so this is the limit that holds at any.
            let max_tick_s = self.settings.formation.longest_tick_s(0.0, 0.0);
            self.require_tick(max_tick_s, || FORMATION_CONTROLLER.into())?;
        }
        Ok(())
    }

    pub(super) fn check_tick_for_start(&self, body: &Body) -> Result<(), WorldError> {
        if !body.start.holding {
            return Ok(());
        }
        self.check_tick_for_robot(body)
            .map_err(WorldError::TickTooLongToHold)
    }

    fn check_tick_for_robot(&self, body: &Body) -> Result<(), TickTooLong> {
        let max_tick_s = gains_of(body).map_or(f64::INFINITY, max_tick_for_gains);
        self.require_tick(max_tick_s, || {
            format!("the flight software of '{}'", body.name)
        })
    }

    pub(super) fn check_tick_for_formation(
        &self,
        target: &FormationTarget,
    ) -> Result<(), WorldError> {
        let mut members = Vec::new();
        for name in &target.members {
            members.push(self.body(name)?);
        }
        let weakest_m_s2 = match &target.shape {
            FormationShape::Range(range_m) => {
                self.weakest_acceleration(&members, &[Vec3::zeros(), Vec3::x() * *range_m])
            }
            FormationShape::Relative(positions) | FormationShape::InWorld(positions) => {
                self.weakest_acceleration(&members, positions)
            }
            FormationShape::Dock => f64::INFINITY,
        };
        let spin_rad_s = target.spin_rad_s.norm();
        let mut max_tick_s = self
            .settings
            .formation
            .longest_tick_s(weakest_m_s2, spin_rad_s);
        // A robot is stopped by its own flight software when the formation lets it go.
        for gains in members.into_iter().filter_map(gains_of) {
            max_tick_s = max_tick_s.min(max_tick_for_gains(gains));
        }
        Ok(self.require_tick(max_tick_s, || FORMATION_CONTROLLER.into())?)
    }

    /// Returns the greatest acceleration that the coils can give to the member that they move least,
    /// taking the coils for dipoles at `positions`.
    fn weakest_acceleration(&self, members: &[&Body], positions: &[Vec3]) -> f64 {
        let moments: Vec<f64> = members.iter().map(|body| self.max_moment(body)).collect();
        let mut weakest_m_s2 = f64::INFINITY;
        for (member, body) in members.iter().enumerate() {
            let mut max_force_n: f64 = 0.0;
            for other in (0..members.len()).filter(|&other| other != member) {
                let distance_m = (positions[other] - positions[member]).norm();
                let force_n =
                    DIPOLE_FORCE_FACTOR * moments[member] * moments[other] / distance_m.powi(4);
                max_force_n = max_force_n.max(force_n);
            }
            let mass_kg = body.mechanism.locked_mass(&body.start.state).mass_kg;
            weakest_m_s2 = weakest_m_s2.min(max_force_n / mass_kg);
        }
        weakest_m_s2
    }

    /// Returns the greatest magnetic moment that one of a body's coils can have, in A·m².
    fn max_moment(&self, body: &Body) -> f64 {
        let default_limit_a = self.settings.formation.max_current_a;
        let moments = body.coils.iter().map(|mounted| {
            mounted.coil.moment().norm() * mounted.max_current_a.unwrap_or(default_limit_a)
        });
        moments.fold(0.0, f64::max)
    }

    fn require_tick(
        &self,
        max_tick_s: f64,
        controller: impl FnOnce() -> String,
    ) -> Result<(), TickTooLong> {
        // The limit is rounded to the nanosecond, as the tick is.
        let max_tick_ns = (max_tick_s * 1e9).round() as u64;
        if self.tick_ns <= max_tick_ns {
            return Ok(());
        }
        let second_digit_ns = 10_u64.pow(max_tick_ns.max(10).ilog10() - 1);
        Err(TickTooLong {
            controller: controller(),
            tick_s: self.tick_s(),
            max_tick_s: (max_tick_ns - max_tick_ns % second_digit_ns) as f64 / 1e9,
        })
    }
}

fn gains_of(body: &Body) -> Option<PidGains> {
    Some(body.vehicle()?.params.gains)
}

fn max_tick_for_gains(gains: PidGains) -> f64 {
    let for_position_s = max_tick_for_loop(gains.pos_kp, gains.vel_kd);
    // The attitude gain acts on half the angle.
    let for_attitude_s = max_tick_for_loop(0.5 * gains.att_kp, gains.omega_kd);
    for_position_s.min(for_attitude_s)
}

/// Returns the longest tick for a sampled PD loop with these gains per unit of inertia.
fn max_tick_for_loop(stiffness: f64, damping: f64) -> f64 {
    let stays_stable_s = MAX_DAMPING_PER_TICK / damping;
    if stiffness > 0.0 {
        let keeps_damping_s = (2.0 * MAX_DAMPING_LOST * damping / stiffness).max(FLIGHT_PERIOD_S);
        keeps_damping_s.min(stays_stable_s)
    } else {
        stays_stable_s
    }
}
