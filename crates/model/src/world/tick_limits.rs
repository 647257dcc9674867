//! Controllers run once in a tick. One that would not hold at the world's tick is refused before it starts.

use crate::{
    Body, Command, FacilityPart, FormationCommand, MobilityCommand, PlantCommand, World,
    WorldCommand,
};
use lodestone_flight::formation::{Shape, Target};
use lodestone_flight::{Action, Gains, GuestInput, ManipulatorOrder};
use lodestone_physics::Vec3;

/// A robot's damping gain times the tick. On its filter the loop becomes unstable at twice this.
const MAX_DAMPING_PER_TICK: f64 = 0.8;
/// A command that is held for a tick takes stiffness · tick / 2 from the damping. It may take this share.
const MAX_DAMPING_LOST: f64 = 0.25;
/// Astrobee's own period. Gains with little damping ring at this tick as they would on the robot.
const FLIGHT_PERIOD_S: f64 = 0.016;
/// A facility's loop runs at 100 Hz or faster.
const MAX_FACILITY_TICK_S: f64 = 0.01;
/// The force between coaxial dipoles is this times m₁ m₂ / d⁴, and no other pose gives more.
const DIPOLE_FORCE_FACTOR: f64 = 6e-7;

impl World {
    /// Of what runs with no command: robots that hold their poses from the start, and a facility.
    pub fn check_tick(&self) -> Result<(), String> {
        self.present()
            .try_for_each(|(_, body)| self.check_tick_for_start(body))?;
        let runs_a_loop = |part| part != FacilityPart::Watch;
        if self
            .facility
            .as_ref()
            .is_some_and(|facility| runs_a_loop(facility.settings.part))
        {
            self.require_tick(MAX_FACILITY_TICK_S, || "the facility's loop".into())?;
        }
        Ok(())
    }

    /// Of the controller that a command sets to work. The command fits the world otherwise.
    pub(super) fn check_tick_for(&self, command: &Command) -> Result<(), String> {
        match command {
            Command::World(WorldCommand::Spawn(body)) => self.check_tick_for_start(body),
            Command::Mobility {
                command: MobilityCommand::Goal(goal),
                ..
            } if matches!(goal.action, Action::Idle | Action::Invalid { .. }) => Ok(()),
            Command::Mobility {
                body,
                command: MobilityCommand::Goal(_),
            }
            | Command::Mobility {
                body,
                command: MobilityCommand::Dock(_),
            }
            | Command::Mobility {
                body,
                command: MobilityCommand::Arm(_),
            }
            | Command::Mobility {
                body,
                command: MobilityCommand::Guide(GuestInput::Setpoint { .. }),
            } => self.check_tick_for_robot(&self.bodies[self.find(body)?]),
            Command::Plant {
                body,
                command: PlantCommand::Manipulate(ManipulatorOrder::Move { .. }),
            } => {
                let Some(manipulator) = &self.bodies[self.find(body)?].devices.manipulator else {
                    return Ok(());
                };
                // Its goals move in steps, and wait while a joint is more than max_lag_rad behind.
                let stalling_tick_s = manipulator.max_lag_rad / manipulator.max_rate_rad_s;
                let longest_s = (0.5 * stalling_tick_s).max(stalling_tick_s.min(FLIGHT_PERIOD_S));
                self.require_tick(longest_s, || format!("the manipulator of '{body}'"))
            }
            Command::Formation(FormationCommand::Goal(goal)) => goal
                .target
                .iter()
                .try_for_each(|target| self.check_tick_for_formation(&self.with_members(target)?)),
            _ => Ok(()),
        }
    }

    /// After a change of settings, which gave this world from `before`.
    pub(super) fn check_tick_after_change(&self, before: &Self) -> Result<(), String> {
        for (body, earlier) in self.bodies.iter().zip(&before.bodies) {
            let gains = |body: &Body| body.vehicle.as_ref().map(|vehicle| vehicle.params.gains);
            if gains(body) != gains(earlier) {
                self.check_tick_for_robot(body)?;
            }
        }
        if self.has_formation {
            // The members' distances are not known here, so this is the limit that holds at any.
            self.require_tick(self.settings.formation.longest_tick_s(0.0, 0.0), || {
                "the formation's controller".into()
            })?;
        }
        Ok(())
    }

    fn check_tick_for_start(&self, body: &Body) -> Result<(), String> {
        if !body.start.holding {
            return Ok(());
        }
        self.check_tick_for_robot(body)
            .map_err(|cause| format!("unless it has `propulsion: idle`, {cause}"))
    }

    fn check_tick_for_robot(&self, body: &Body) -> Result<(), String> {
        let Some(vehicle) = &body.vehicle else {
            return Ok(());
        };
        self.require_tick(longest_tick_for_gains(&vehicle.params.gains), || {
            format!("the flight software of '{}'", body.name)
        })
    }

    fn check_tick_for_formation(&self, target: &Target) -> Result<(), String> {
        let members = target
            .members
            .iter()
            .map(|name| Ok(&self.bodies[self.find(name)?]));
        let members = members.collect::<Result<Vec<&Body>, String>>()?;
        let weakest_m_s2 = match &target.shape {
            Shape::Range(range_m) => {
                self.weakest_acceleration(&members, &[Vec3::zeros(), Vec3::x() * *range_m])
            }
            Shape::Relative(positions) | Shape::InWorld(positions) => {
                self.weakest_acceleration(&members, positions)
            }
            Shape::Dock => f64::INFINITY,
        };
        let of_formation_s = self
            .settings
            .formation
            .longest_tick_s(weakest_m_s2, target.spin_rad_s.norm());
        // A robot is stopped by its own flight software when the formation lets it go.
        let vehicles = members.iter().filter_map(|body| body.vehicle.as_ref());
        let of_robots_s = vehicles.map(|vehicle| longest_tick_for_gains(&vehicle.params.gains));
        self.require_tick(of_robots_s.fold(of_formation_s, f64::min), || {
            "the formation's controller".into()
        })
    }

    /// The most that the coils can give to the member that they move least, taking them for dipoles at these positions.
    fn weakest_acceleration(&self, members: &[&Body], positions: &[Vec3]) -> f64 {
        let greatest_moment = |body: &&Body| {
            let moments = body.coils.iter().map(|mounted| {
                mounted.coil.moment().norm()
                    * mounted
                        .max_current_a
                        .unwrap_or(self.settings.formation.max_current_a)
            });
            moments.fold(0.0, f64::max)
        };
        let moments = Vec::from_iter(members.iter().map(greatest_moment));
        let acceleration = |member: usize| {
            let forces = (0..members.len())
                .filter(|&other| other != member)
                .map(|other| {
                    let distance_m = (positions[other] - positions[member]).norm();
                    DIPOLE_FORCE_FACTOR * moments[member] * moments[other] / distance_m.powi(4)
                });
            let body = members[member];
            forces.fold(0.0, f64::max) / body.mechanism.locked_mass(&body.start.state).mass_kg
        };
        (0..members.len())
            .map(acceleration)
            .fold(f64::INFINITY, f64::min)
    }

    fn require_tick(
        &self,
        longest_s: f64,
        controller: impl FnOnce() -> String,
    ) -> Result<(), String> {
        // The limit is rounded to the nanosecond, as the tick is.
        let longest_ns = (longest_s * 1e9).round() as u64;
        if self.tick_ns <= longest_ns {
            return Ok(());
        }
        let two_digits = 10_u64.pow(longest_ns.max(10).ilog10() - 1);
        let would_do_s = (longest_ns - longest_ns % two_digits) as f64 / 1e9;
        Err(format!(
            "{} cannot hold at a tick of {} s; the longest that would do is tick_s: {would_do_s}",
            controller(),
            self.tick_s()
        ))
    }
}

fn longest_tick_for_gains(gains: &Gains) -> f64 {
    let of_loop = |stiffness: f64, damping: f64| {
        let keeps_damping_s = (2.0 * MAX_DAMPING_LOST * damping / stiffness).max(FLIGHT_PERIOD_S);
        if stiffness > 0.0 {
            keeps_damping_s.min(MAX_DAMPING_PER_TICK / damping)
        } else {
            MAX_DAMPING_PER_TICK / damping
        }
    };
    // The attitude gain acts on half the angle.
    of_loop(gains.pos_kp, gains.vel_kd).min(of_loop(0.5 * gains.att_kp, gains.omega_kd))
}
