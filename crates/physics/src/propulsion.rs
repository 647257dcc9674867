//! All that pushes a vehicle: the nozzles of its fans, and then its thrusters.

use crate::fans::{FanCommand, FanState, Fans};
use crate::{Vec3, Wrench};
use serde::{Deserialize, Serialize};

/// Mounted on a body's root link. It answers at once, and never runs out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Thruster {
    pub position_m: Vec3,
    pub exhaust: Vec3,
    pub thrust_n: f64,
    /// It gives all of its thrust for a whole tick, or none.
    #[serde(default)]
    pub on_off: bool,
}

#[derive(Clone, Copy)]
pub struct Propulsion<'a> {
    pub fans: &'a Fans,
    pub thrusters: &'a [Thruster],
}

impl<'a> Propulsion<'a> {
    /// Of nozzles and thrusters together.
    pub fn count(self) -> usize {
        self.fans.nozzles().count() + self.thrusters.len()
    }

    /// The load of one newton from each, in link axes about `point`. Force opposes the exhaust.
    pub fn unit_wrenches(self, point: Vec3) -> impl Iterator<Item = Wrench> + 'a {
        let nozzles = self
            .fans
            .nozzles()
            .map(|nozzle| (nozzle.position_m, nozzle.exhaust));
        let all = nozzles.chain(
            self.thrusters
                .iter()
                .map(|thruster| (thruster.position_m, thruster.exhaust)),
        );
        all.map(move |(position_m, exhaust)| Wrench::of_force(-exhaust, position_m - point))
    }

    /// Impellers at the gear's speed, and everything shut.
    pub fn steady(self, gear: u8) -> FanState {
        FanState {
            speeds_rad_s: self.fans.gear_speeds(gear),
            openings: vec![0.0; self.count()],
        }
    }

    /// In newtons.
    pub fn thrusts(self, state: &'a FanState) -> impl Iterator<Item = f64> + 'a {
        let valves = &state.openings[state.openings.len().saturating_sub(self.thrusters.len())..];
        self.fans.thrusts(state).into_iter().chain(
            self.thrusters
                .iter()
                .zip(valves)
                .map(|(thruster, valve)| thruster.thrust_n * valve),
        )
    }

    /// In link axes about `point`.
    pub fn wrench(self, state: &'a FanState, point: Vec3) -> Wrench {
        self.unit_wrenches(point)
            .zip(self.thrusts(state))
            .fold(Wrench::default(), |sum, (unit, thrust)| sum + unit * thrust)
    }

    /// Moves impellers and openings toward `command` for `step_s`, and puts their mean state in `mean`.
    /// An opening that `stuck` gives a value stays there.
    pub fn advance(
        self,
        state: &mut FanState,
        command: &FanCommand,
        stuck: &[Option<f64>],
        step_s: f64,
        mean: &mut FanState,
    ) {
        let (fans, most) = (self.fans, self.fans.ramp_rad_s2 * step_s);
        for ((speed, mean), target) in state
            .speeds_rad_s
            .iter_mut()
            .zip(&mut mean.speeds_rad_s)
            .zip(&command.speeds_rad_s)
        {
            let before = std::mem::replace(speed, target.clamp(*speed - most, *speed + most));
            *mean = 0.5 * (before + *speed);
        }
        let left = (-step_s / fans.flap_lag_s).exp();
        let (mean_left, nozzles) = (
            (1.0 - left) * fans.flap_lag_s / step_s,
            fans.nozzles().count(),
        );
        let openings = state
            .openings
            .iter_mut()
            .zip(&mut mean.openings)
            .zip(&command.flaps);
        for (index, ((opening, mean), &flap)) in openings.enumerate() {
            let (target, thruster) = (
                f64::from(flap) / 255.0,
                index.checked_sub(nozzles).map(|own| &self.thrusters[own]),
            );
            let valve = thruster.map(|thruster| {
                if thruster.on_off {
                    target.round()
                } else {
                    target
                }
            });
            // Without the bound a closing flap would decay into slow subnormal numbers.
            let distance = if (*opening - target).abs() < 1e-12 {
                0.0
            } else {
                *opening - target
            };
            (*mean, *opening) = match stuck.get(index).copied().flatten().or(valve) {
                Some(at) => (at, at),
                None => (target + distance * mean_left, target + distance * left),
            };
        }
    }
}
