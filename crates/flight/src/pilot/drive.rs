//! From the pilot's phase to commands for impellers, flaps and valves.

use super::{Phase, Pilot};
use crate::controller::Controller;
use crate::{Demand, FlightMode, GuestInput, Setpoint, Situation};
use lodestone_physics::fans::FanCommand;

impl Pilot {
    pub(super) fn drive(
        &mut self,
        now: &Situation,
        mode: &FlightMode,
        fans: &mut FanCommand,
    ) -> (Setpoint, Option<Demand>) {
        let (vehicle, here) = (now.vehicle, Setpoint::at_rest(now.state.pose));
        fans.speeds_rad_s.clear();
        fans.speeds_rad_s.resize(
            vehicle.fans.modules.len(),
            vehicle.fans.gear_speed(mode.gear),
        );
        // Only a setpoint that is being tracked keeps the integrals.
        let mut controller = std::mem::take(&mut self.controller);
        let setpoint = match &self.phase {
            Phase::Drifting | Phase::Lost => {
                // All are shut, unless one that is stuck open must be balanced.
                self.set_flaps(now, &Demand::default(), &mut fans.flaps);
                return (here, Some(Demand::default()));
            }
            Phase::Stopping => {
                controller = Controller::default();
                // A lower gear waits, or the robot would need more room to stop than it was given.
                let speeds = fans
                    .speeds_rad_s
                    .iter_mut()
                    .zip(&now.state.fans.speeds_rad_s);
                speeds.for_each(|(wanted, speed)| *wanted = wanted.max(*speed));
                here
            }
            Phase::Holding(pose) => Setpoint::at_rest(*pose),
            Phase::Flying(leg) => leg.motion.setpoint(leg.elapsed_s, now.step_s),
            Phase::Guided(input, since_s) => match &**input {
                GuestInput::Setpoint { setpoint, when_s } => {
                    // A stamp from another clock would carry it off.
                    let is_recent = |when_s: &f64| {
                        (now.time_s - when_s).abs()
                            <= 2.0 * vehicle.params.safety.setpoint_timeout_s
                    };
                    setpoint
                        .after((now.time_s - when_s.filter(is_recent).unwrap_or(*since_s)).max(0.0))
                }
                &GuestInput::Wrench(wrench) => {
                    let demand = Demand {
                        wrench,
                        ..Demand::default()
                    };
                    self.set_flaps(now, &demand, &mut fans.flaps);
                    return (here, Some(demand));
                }
                GuestInput::Nozzles {
                    speeds_rad_s,
                    flaps,
                } => {
                    let top_speed = vehicle.fans.gears_rad_s.iter().copied().fold(0.0, f64::max);
                    fans.speeds_rad_s
                        .iter_mut()
                        .zip(speeds_rad_s)
                        .for_each(|(speed, wanted)| *speed = wanted.min(top_speed));
                    fans.flaps.clone_from(flaps);
                    return (here, None);
                }
            },
        };
        let demand = controller.track(
            &vehicle.params.gains,
            &now.mass,
            &setpoint,
            now.state,
            now.step_s,
        );
        self.controller = controller;
        self.set_flaps(now, &demand, &mut fans.flaps);
        (setpoint, Some(demand))
    }

    fn set_flaps(&mut self, now: &Situation, demand: &Demand, flaps: &mut Vec<u8>) {
        let vehicle = now.vehicle;
        let wrench = demand.wrench.shifted(vehicle.mass.com_m - now.mass.com_m);
        let mut openings = vehicle
            .allocator
            .openings(now.hardware(&self.stuck), &wrench);
        let first_valve = openings.len() - vehicle.thrusters.len();
        self.owed.resize(vehicle.thrusters.len(), 0.0);
        // An on-off thruster fires in the right share of the ticks.
        for ((valve, owed), _) in openings[first_valve..]
            .iter_mut()
            .zip(&mut self.owed)
            .zip(&vehicle.thrusters)
            .filter(|own| own.1.on_off)
        {
            *owed += *valve;
            *valve = owed.round().clamp(0.0, 1.0);
            *owed -= *valve;
        }
        flaps.clear();
        flaps.extend(openings.iter().map(|opening| (255.0 * opening + 0.5) as u8));
    }
}
