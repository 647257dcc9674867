//! Control allocation: turns a wrench into openings of nozzles and thrusters.
//!
//! Astrobee's pseudo-inverse serves while it can. Where it saturates, or a nozzle has failed, a
//! linear program finds the most of the wrench that can be given in the same direction.

mod linear_program;
mod plenum;

use linear_program::ThrustSolution;
use lodestone_physics::fans::{ByNozzle, FanState};
use lodestone_physics::{Propulsion, Vec3, Wrench};
use nalgebra::{Matrix6, Vector6};
use plenum::PlenumModel;
use serde::{Deserialize, Serialize};

/// A vehicle with less authority than this in some direction, in newtons, cannot be controlled.
const MIN_AUTHORITY: f64 = 1e-7;

/// A vehicle's propulsion, in the state for which a wrench is to be allocated.
#[derive(Clone, Copy)]
pub struct PropulsionStatus<'a> {
    /// The fans and the thrusters.
    pub propulsion: Propulsion<'a>,
    /// The speeds of the impellers, and the present openings.
    pub state: &'a FanState,
    /// The opening at which each nozzle or thruster is known to be stuck. The list may be short or
    /// empty.
    pub stuck: &'a [Option<f64>],
}

/// A vehicle's propulsion cannot push or turn it in some direction.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the nozzles and thrusters cannot give every force and torque")]
pub struct Uncontrollable;

/// Shares a wrench among one vehicle's nozzles and thrusters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allocator {
    /// The pseudo-inverse, with a row for each nozzle: its thrust per unit of force and of torque.
    /// It is empty if the pseudo-inverse does not suit these nozzles.
    pub rows: Vec<Wrench>,
    /// The groups of parallel nozzles. Equal thrusts within a group cancel.
    pub groups: Vec<Vec<usize>>,
    /// The centre of mass, about which wrenches are given.
    pub com_m: Vec3,
    /// On an air bearing, its normal in body axes. Only the force across the normal and the torque
    /// about it then count.
    pub normal: Option<Vec3>,
}

impl Allocator {
    /// Returns the allocator for wrenches about `com_m`. For a vehicle on an air bearing, `normal`
    /// is the bearing's normal in body axes.
    pub fn new(
        propulsion: Propulsion,
        com_m: Vec3,
        normal: Option<Vec3>,
    ) -> Result<Self, Uncontrollable> {
        let unit_wrenches: Vec<Wrench> = propulsion.unit_wrenches(com_m).collect();
        let mut allocator = Self {
            rows: Vec::new(),
            groups: Vec::new(),
            com_m,
            normal,
        };
        if let Some(rows) = pseudo_inverse(&unit_wrenches)
            && let Some(groups) = cancelling_groups(&unit_wrenches)
        {
            allocator.rows = rows;
            allocator.groups = groups;
            return Ok(allocator);
        }
        let status = PropulsionStatus {
            propulsion,
            state: &propulsion.steady(u8::MAX),
            stuck: &[],
        };
        let can_give = |wrench| allocator.optimal_capacity(status, &wrench) > MIN_AUTHORITY;
        for direction in allocator.controlled_directions() {
            if !can_give(direction) || !can_give(direction * -1.0) {
                return Err(Uncontrollable);
            }
        }
        Ok(allocator)
    }

    /// Returns the allocator of the same vehicle for wrenches about another centre of mass.
    pub fn about(&self, propulsion: Propulsion, com_m: Vec3) -> Result<Self, Uncontrollable> {
        Self::new(propulsion, com_m, self.normal)
    }

    /// Returns the opening of each nozzle and thruster, from 0 to 1. They give `wrench`, or as
    /// much of it as can be given in the same direction.
    pub fn openings(&self, status: PropulsionStatus, wrench: &Wrench) -> ByNozzle {
        let wrench = self.controlled_part(wrench);
        let all_shut = || ByNozzle::from_elem(0.0, status.propulsion.count());
        if wrench == Wrench::default() && !is_any_stuck_open(status) {
            return all_shut();
        }
        if let Some(thrusts) = self.pseudo_inverse_thrusts(status, &wrench)
            && let Some(openings) = PlenumModel::new(status).openings(&thrusts, 1.0)
        {
            return openings;
        }
        let Some((mut openings, share)) = self.optimal_openings(status, &wrench) else {
            return all_shut();
        };
        if !is_any_stuck_open(status) || share < 1.0 - 1e-6 {
            return openings;
        }
        // The program's pressures are a little low, so a stuck nozzle pushes a little more than
        // it allowed for. Solve once more, for the wrench less that excess.
        for (opening, stuck_at) in openings.iter_mut().zip(status.stuck) {
            *opening = stuck_at.unwrap_or(*opening);
        }
        let state = FanState {
            openings: openings.to_vec(),
            ..status.state.clone()
        };
        let achieved = status.propulsion.wrench(&state, self.com_m);
        let corrected = self.controlled_part(&(wrench * 2.0 + achieved * -1.0));
        match self.optimal_openings(status, &corrected) {
            Some((corrected_openings, _)) => corrected_openings,
            None => openings,
        }
    }

    /// Returns how many times `wrench` the propulsion can be counted on to give.
    pub fn capacity(&self, status: PropulsionStatus, wrench: &Wrench) -> f64 {
        match self.pseudo_inverse_thrusts(status, &self.controlled_part(wrench)) {
            Some(thrusts) => PlenumModel::new(status).capacity(&thrusts),
            None => self.optimal_capacity(status, wrench),
        }
    }

    /// Returns the openings that the linear program finds, and the share of `wrench` they give.
    fn optimal_openings(
        &self,
        status: PropulsionStatus,
        wrench: &Wrench,
    ) -> Option<(ByNozzle, f64)> {
        let ThrustSolution { thrusts, share, .. } = self.solve(status, wrench, 1.0)?;
        // The program's pressures are a little low, so its thrusts can be scaled up. But the
        // thrust of a nozzle that is stuck open cannot be scaled with the rest.
        let max_scale = if is_any_stuck_open(status) {
            1.0
        } else {
            1.0 / share
        };
        let plenums = PlenumModel::new(status);
        if let Some(openings) = plenums.openings(&thrusts, max_scale) {
            return Some((openings, share * max_scale));
        }
        let scale = plenums.capacity(&thrusts).min(max_scale);
        Some((plenums.openings(&thrusts, scale)?, share * scale))
    }

    /// Returns how many times `wrench` the linear program can give.
    fn optimal_capacity(&self, status: PropulsionStatus, wrench: &Wrench) -> f64 {
        let wrench = self.controlled_part(wrench);
        if wrench == Wrench::default() {
            return f64::INFINITY;
        }
        let solution = self.solve(status, &wrench, f64::INFINITY);
        solution.map_or(0.0, |solution| solution.share)
    }

    fn solve(
        &self,
        status: PropulsionStatus,
        wrench: &Wrench,
        max_share: f64,
    ) -> Option<ThrustSolution> {
        let directions = self.controlled_directions();
        linear_program::maximize(status, self.com_m, &directions, wrench, max_share)
    }

    /// Returns an orthonormal basis of the forces and torques that the vehicle must control.
    fn controlled_directions(&self) -> Vec<Wrench> {
        let force = |force| Wrench {
            force,
            ..Wrench::default()
        };
        let torque = |torque| Wrench {
            torque,
            ..Wrench::default()
        };
        let axes = [Vec3::x(), Vec3::y(), Vec3::z()];
        let Some(normal) = self.normal else {
            return [axes.map(force), axes.map(torque)].concat();
        };
        let across = normal.cross(&axes[normal.iamin()]).normalize();
        vec![force(across), force(normal.cross(&across)), torque(normal)]
    }

    /// Returns `wrench` without the part that an air bearing takes up.
    fn controlled_part(&self, wrench: &Wrench) -> Wrench {
        let Some(normal) = self.normal else {
            return *wrench;
        };
        Wrench {
            force: wrench.force - normal * normal.dot(&wrench.force),
            torque: normal * normal.dot(&wrench.torque),
        }
    }

    /// Returns the thrusts that the pseudo-inverse gives, or `None` if it does not apply.
    fn pseudo_inverse_thrusts(
        &self,
        status: PropulsionStatus,
        wrench: &Wrench,
    ) -> Option<ByNozzle> {
        if self.rows.is_empty() || status.stuck.iter().any(Option::is_some) {
            return None;
        }
        let mut thrusts = ByNozzle::from_elem(0.0, self.rows.len());
        let thrusts_n = thrusts.as_mut_slice();
        for (thrust_n, row) in thrusts_n.iter_mut().zip(&self.rows) {
            *thrust_n = row.dot(wrench);
        }
        // A nozzle can only push, so each group is raised until its least thrust is zero.
        for group in &self.groups {
            let mut min_n = f64::INFINITY;
            for &nozzle in group {
                min_n = min_n.min(thrusts_n[nozzle]);
            }
            for &nozzle in group {
                thrusts_n[nozzle] -= min_n;
            }
        }
        Some(thrusts)
    }
}

fn is_any_stuck_open(status: PropulsionStatus) -> bool {
    status.stuck.iter().flatten().any(|opening| *opening > 0.0)
}

fn as_column(wrench: &Wrench) -> Vector6<f64> {
    <[f64; 6]>::from(*wrench).into()
}

/// Returns the rows of the Moore-Penrose pseudo-inverse of the matrix whose columns are
/// `unit_wrenches`, or `None` unless they span every wrench.
fn pseudo_inverse(unit_wrenches: &[Wrench]) -> Option<Vec<Wrench>> {
    let columns = unit_wrenches.iter().map(as_column);
    let gram: Matrix6<f64> = columns
        .clone()
        .map(|column| column * column.transpose())
        .sum();
    let factors = gram
        .cholesky()
        .filter(|factors| factors.l().diagonal().min() > 1e-6)?;
    let row = |column| Wrench::from(<[f64; 6]>::from(factors.solve(&column)));
    Some(columns.map(row).collect())
}

/// Groups parallel nozzles. Returns `None` unless equal thrusts cancel within every group.
fn cancelling_groups(unit_wrenches: &[Wrench]) -> Option<Vec<Vec<usize>>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (nozzle, wrench) in unit_wrenches.iter().enumerate() {
        let is_parallel =
            |other: usize| unit_wrenches[other].force.cross(&wrench.force).norm() < 1e-9;
        match groups.iter_mut().find(|group| is_parallel(group[0])) {
            Some(group) => group.push(nozzle),
            None => groups.push(vec![nozzle]),
        }
    }
    let cancels = |group: &Vec<usize>| {
        let columns = group
            .iter()
            .map(|&nozzle| as_column(&unit_wrenches[nozzle]));
        columns.sum::<Vector6<f64>>().norm() <= 1e-6
    };
    groups.iter().all(cancels).then_some(groups)
}
