//! Turns a wrench into openings of nozzles and thrusters.
//!
//! Astrobee's pseudo-inverse serves while it can. Beyond it, and round a failed nozzle, a linear program finds the most
//! of the wrench that can be given in the same direction.

mod hardware;
mod optimum;
mod plenum;

pub use hardware::Hardware;

use lodestone_physics::fans::{ByNozzle, FanState};
use lodestone_physics::{Propulsion, Vec3, Wrench};
use nalgebra::{Matrix6, Vector6};
use serde::{Deserialize, Serialize};

/// A vehicle with less than this in some direction, in newtons, cannot be controlled.
const LEAST_AUTHORITY: f64 = 1e-7;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allocator {
    /// The pseudo-inverse, a row per nozzle: thrust per unit of force and of torque. Empty if it does not suit them.
    rows: Vec<Wrench>,
    /// Parallel nozzles, whose equal thrusts cancel.
    groups: Vec<Vec<usize>>,
    #[serde(default)]
    com_m: Vec3,
    /// On an air bearing, its normal in body axes. Only the force across that and the torque about it then count.
    #[serde(default)]
    normal: Option<Vec3>,
}

fn column(load: &Wrench) -> Vector6<f64> {
    <[f64; 6]>::from(*load).into()
}

impl Allocator {
    /// For wrenches about `com_m`. The error says why these nozzles cannot control a body.
    pub fn new(propulsion: Propulsion, com_m: Vec3, normal: Option<Vec3>) -> Result<Self, String> {
        let loads: Vec<Wrench> = propulsion.unit_wrenches(com_m).collect();
        let (rows, groups) = pseudo_inverse(&loads).unwrap_or_default();
        let allocator = Self {
            rows,
            groups,
            com_m,
            normal,
        };
        let hardware = Hardware {
            propulsion,
            state: &propulsion.steady(u8::MAX),
            stuck: &[],
        };
        let mut directions = allocator
            .freedoms()
            .into_iter()
            .flat_map(|freedom| [freedom, freedom * -1.0]);
        if !allocator.rows.is_empty()
            || directions.all(|own| allocator.greatest(hardware, &own) > LEAST_AUTHORITY)
        {
            Ok(allocator)
        } else {
            Err("the nozzles and thrusters cannot give every force and torque".into())
        }
    }

    /// The same about another centre of mass.
    pub fn about(&self, propulsion: Propulsion, com_m: Vec3) -> Result<Self, String> {
        Self::new(propulsion, com_m, self.normal)
    }

    /// From 0 to 1: for `wrench`, or for as much of it as can be given in the same direction.
    pub fn openings(&self, hardware: Hardware, wrench: &Wrench) -> ByNozzle {
        let Hardware {
            propulsion,
            state,
            stuck,
        } = hardware;
        let (wrench, shut) = (self.within_freedoms(wrench), || {
            ByNozzle::from_elem(0.0, propulsion.count())
        });
        let openings = |thrusts: &[f64], scale| {
            plenum::openings(propulsion, &state.speeds_rad_s, thrusts, scale)
        };
        let is_leaking = stuck.iter().flatten().any(|opening| *opening > 0.0);
        if wrench == Wrench::default() && !is_leaking {
            return shut();
        } else if let Some(found) = self
            .plain_thrusts(hardware, &wrench)
            .and_then(|thrusts| openings(&thrusts, 1.0))
        {
            return found;
        }
        let solve = |wrench: &Wrench| {
            let (thrusts, share) =
                optimum::thrusts(hardware, self.com_m, &self.freedoms(), wrench, 1.0)?;
            // The program's pressures are a little low. A stuck nozzle's thrust cannot be scaled up with the rest.
            let most = if is_leaking { 1.0 } else { 1.0 / share };
            let scale = Some(most).filter(|most| openings(&thrusts, *most).is_some());
            let scale = scale.unwrap_or_else(|| {
                plenum::capacity(propulsion, &state.speeds_rad_s, &thrusts).min(most)
            });
            Some((openings(&thrusts, scale)?, share * scale))
        };
        let Some((mut found, share)) = solve(&wrench) else {
            return shut();
        };
        if !is_leaking || share < 1.0 - 1e-6 {
            return found;
        }
        // For the same reason a stuck nozzle pushes a little more than the program took it to.
        found
            .iter_mut()
            .zip(stuck)
            .for_each(|(opening, stuck_at)| *opening = stuck_at.unwrap_or(*opening));
        let real = FanState {
            openings: found.to_vec(),
            ..state.clone()
        };
        let corrected =
            self.within_freedoms(&(wrench * 2.0 + propulsion.wrench(&real, self.com_m) * -1.0));
        solve(&corrected).map_or(found, |again| again.0)
    }

    /// How many times `wrench` a plan can count on.
    pub fn capacity(&self, hardware: Hardware, wrench: &Wrench) -> f64 {
        match self.plain_thrusts(hardware, &self.within_freedoms(wrench)) {
            Some(thrusts) => {
                plenum::capacity(hardware.propulsion, &hardware.state.speeds_rad_s, &thrusts)
            }
            None => self.greatest(hardware, wrench),
        }
    }

    fn greatest(&self, hardware: Hardware, wrench: &Wrench) -> f64 {
        match self.within_freedoms(wrench) {
            none if none == Wrench::default() => f64::INFINITY,
            wrench => optimum::thrusts(
                hardware,
                self.com_m,
                &self.freedoms(),
                &wrench,
                f64::INFINITY,
            )
            .map_or(0.0, |found| found.1),
        }
    }

    /// Unit forces and torques, square to each other.
    fn freedoms(&self) -> Vec<Wrench> {
        let (force, torque) = (
            |force| Wrench {
                force,
                ..Wrench::default()
            },
            |torque| Wrench {
                torque,
                ..Wrench::default()
            },
        );
        let axes = [Vec3::x(), Vec3::y(), Vec3::z()];
        let Some(normal) = self.normal else {
            return [axes.map(force), axes.map(torque)].concat();
        };
        let across = normal.cross(&axes[normal.iamin()]).normalize();
        vec![force(across), force(normal.cross(&across)), torque(normal)]
    }

    fn within_freedoms(&self, &Wrench { force, torque }: &Wrench) -> Wrench {
        let in_plane = |normal: Vec3| Wrench {
            force: force - normal * normal.dot(&force),
            torque: normal * normal.dot(&torque),
        };
        self.normal.map_or(Wrench { force, torque }, in_plane)
    }

    /// A nozzle can only push, so each group is raised until its least thrust is zero.
    fn plain_thrusts(&self, hardware: Hardware, wrench: &Wrench) -> Option<ByNozzle> {
        if self.rows.is_empty() || hardware.stuck.iter().any(Option::is_some) {
            return None;
        }
        let mut thrusts: ByNozzle = self.rows.iter().map(|row| row.dot(wrench)).collect();
        for group in &self.groups {
            let least = group
                .iter()
                .map(|&index| thrusts[index])
                .fold(f64::INFINITY, f64::min);
            group.iter().for_each(|&index| thrusts[index] -= least);
        }
        Some(thrusts)
    }
}

/// Its rows and the parallel groups. `None` unless the loads span every wrench, and each group's cancel.
fn pseudo_inverse(loads: &[Wrench]) -> Option<(Vec<Wrench>, Vec<Vec<usize>>)> {
    let gram: Matrix6<f64> = loads
        .iter()
        .map(|load| column(load) * column(load).transpose())
        .sum();
    let factors = gram
        .cholesky()
        .filter(|factors| factors.l().diagonal().min() > 1e-6)?;
    let rows = loads.iter().map(|load| factors.solve(&column(load)));
    let rows = rows.map(|row| Wrench {
        force: row.fixed_rows::<3>(0).into(),
        torque: row.fixed_rows::<3>(3).into(),
    });

    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, load) in loads.iter().enumerate() {
        match groups
            .iter_mut()
            .find(|group| loads[group[0]].force.cross(&load.force).norm() < 1e-9)
        {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    let cancels = |group: &Vec<usize>| {
        group
            .iter()
            .map(|&index| column(&loads[index]))
            .sum::<Vector6<f64>>()
            .norm()
            <= 1e-6
    };
    groups.iter().all(cancels).then(|| (rows.collect(), groups))
}
