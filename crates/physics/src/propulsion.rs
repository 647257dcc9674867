//! A vehicle's propulsion as one list of actuators: the nozzles of its fans, then its thrusters.

use crate::fans::{FanCommand, FanState, Fans};
use crate::{Vec3, Wrench};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An ideal thruster on a body's root link. It responds at once, and never runs out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Thruster {
    /// The position of the thruster in the link's frame.
    #[schemars(with = "[f64; 3]")]
    pub position_m: Vec3,
    /// The unit vector along which the exhaust leaves, in link axes. The thrust is opposite.
    #[schemars(with = "[f64; 3]")]
    pub exhaust: Vec3,
    /// The thrust when the valve is fully open.
    pub thrust_n: f64,
    /// Whether the thruster gives either all of its thrust for a whole tick, or none.
    #[serde(default)]
    pub on_off: bool,
}

/// A view of a vehicle's fans and thrusters. Its lists have the nozzles first, and then the
/// thrusters.
#[derive(Clone, Copy)]
pub struct Propulsion<'a> {
    /// The vehicle's fans, which may have no modules.
    pub fans: &'a Fans,
    /// The vehicle's thrusters.
    pub thrusters: &'a [Thruster],
}

impl<'a> Propulsion<'a> {
    /// Returns the number of nozzles and thrusters together.
    pub fn count(self) -> usize {
        self.fans.nozzles().count() + self.thrusters.len()
    }

    /// Returns the wrench of one newton from each nozzle and thruster, in link axes about `point`.
    /// The force opposes the exhaust.
    pub fn unit_wrenches(self, point: Vec3) -> impl Iterator<Item = Wrench> + 'a {
        let wrench =
            move |position_m: Vec3, exhaust: Vec3| Wrench::from_force(-exhaust, position_m - point);
        let nozzles = self.fans.nozzles();
        let thrusters = self.thrusters.iter();
        nozzles
            .map(move |nozzle| wrench(nozzle.position_m, nozzle.exhaust))
            .chain(thrusters.map(move |thruster| wrench(thruster.position_m, thruster.exhaust)))
    }

    /// Returns the state with the impellers at the speed of `gear`, and everything shut.
    pub fn steady(self, gear: u8) -> FanState {
        FanState {
            speeds_rad_s: self.fans.gear_speeds(gear),
            openings: vec![0.0; self.count()],
        }
    }

    /// Returns the thrust of each nozzle and thruster, in newtons.
    pub fn thrusts(self, state: &'a FanState) -> impl Iterator<Item = f64> + 'a {
        let valves = &state.openings[state.openings.len().saturating_sub(self.thrusters.len())..];
        let thrusters = self.thrusters.iter().zip(valves);
        let thruster_forces = thrusters.map(|(thruster, valve)| thruster.thrust_n * valve);
        self.fans.thrusts(state).into_iter().chain(thruster_forces)
    }

    /// Returns the total wrench of the nozzles and thrusters, in link axes about `point`.
    pub fn wrench(self, state: &'a FanState, point: Vec3) -> Wrench {
        self.unit_wrenches(point)
            .zip(self.thrusts(state))
            .fold(Wrench::default(), |sum, (unit, thrust)| sum + unit * thrust)
    }

    /// Moves the impellers and the openings toward `command` for `step_s`, and writes their mean
    /// over the step into `mean`. An opening for which `stuck` has a value stays at that value.
    pub fn advance(
        self,
        state: &mut FanState,
        command: &FanCommand,
        stuck: &[Option<f64>],
        step_s: f64,
        mean: &mut FanState,
    ) {
        let max_change = self.fans.ramp_rad_s2 * step_s;
        let speeds = state.speeds_rad_s.iter_mut().zip(&mut mean.speeds_rad_s);
        for ((speed, mean_speed), target) in speeds.zip(&command.speeds_rad_s) {
            let before = *speed;
            *speed = target.clamp(before - max_change, before + max_change);
            *mean_speed = 0.5 * (before + *speed);
        }
        // What is left of a flap's distance from its target: after the step, and on average.
        let decay = (-step_s / self.fans.flap_lag_s).exp();
        let mean_decay = (1.0 - decay) * self.fans.flap_lag_s / step_s;
        let nozzle_count = self.fans.nozzles().count();
        let openings = state.openings.iter_mut().zip(&mut mean.openings);
        for (index, ((opening, mean_opening), &flap)) in openings.zip(&command.flaps).enumerate() {
            let target = f64::from(flap) / 255.0;
            if let Some(&Some(stuck_at)) = stuck.get(index) {
                *opening = stuck_at;
                *mean_opening = stuck_at;
            } else if index >= nozzle_count {
                let is_on_off = self.thrusters[index - nozzle_count].on_off;
                *opening = if is_on_off { target.round() } else { target };
                *mean_opening = *opening;
            } else {
                let mut distance = *opening - target;
                // Without this bound a closing flap would decay into slow subnormal numbers.
                if distance.abs() < 1e-12 {
                    distance = 0.0;
                }
                *opening = target + distance * decay;
                *mean_opening = target + distance * mean_decay;
            }
        }
    }
}
