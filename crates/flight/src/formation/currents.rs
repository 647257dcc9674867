//! Finds the currents that give a formation's forces at the least power.
//!
//! Each load is a quadratic form in the currents. AC has two channels, in phase and in quadrature,
//! whose loads add; DC has one. Levenberg-Marquardt steps meet the constraints, and take turns with
//! steps along the constraints toward less power. That is a local search, which starts from the
//! last solution.
//!
//! A matrix of currents has a row for each coil, and a column for each channel.

use lodestone_physics::magnetics::{Coil, CoilModel, SingularPose};
use lodestone_physics::{Vec3, Wrench};
use nalgebra::{DMatrix, DVector};

/// The relative tolerance of the exact coil model, and of the constraints.
const TOLERANCE: f64 = 1e-6;
/// The most Levenberg-Marquardt steps in one attempt to meet the constraints.
const MAX_CORRECTIONS: usize = 40;
/// The number of steps toward less power from the last solution.
const WARM_DESCENTS: usize = 2;
/// The number of steps toward less power from a fresh start, times the number of coils.
const COLD_DESCENTS: usize = 3000;
/// The number of fresh starts.
const RESTARTS: u32 = 4;

/// One coil of a formation, placed in the world.
pub struct FormationCoil {
    /// The index of the member that carries the coil.
    pub member: usize,
    /// The coil, in the world.
    pub coil: Coil,
    /// The coil's resistance, by which its power is weighed against the other coils'.
    pub resistance_ohm: f64,
}

/// A linear equation that the loads on a formation's members are to satisfy.
pub struct LoadConstraint {
    /// The terms of the equation. Each is a member's index, and the weight with which that
    /// member's load is dotted.
    pub weights: Vec<(usize, Wrench)>,
    /// The value that the sum of the terms is to have.
    pub value: f64,
}

/// The loads that each pair of a formation's coils gives, in one arrangement of the members.
pub struct CoilCouplings {
    pub(super) coils: Vec<FormationCoil>,
    member_count: usize,
    /// At `[source][target]`, the load on the target coil's member, about its centre of mass, with
    /// one ampere in each coil.
    unit_loads: Vec<Vec<Wrench>>,
}

impl CoilCouplings {
    /// Computes the couplings of `coils` by `model`. `centres` are the members' centres of mass.
    pub fn new(
        coils: Vec<FormationCoil>,
        centres: &[Vec3],
        model: CoilModel,
    ) -> Result<Self, SingularPose> {
        let mut unit_loads = vec![vec![Wrench::default(); coils.len()]; coils.len()];
        for (second, b) in coils.iter().enumerate() {
            for (first, a) in coils[..second].iter().enumerate() {
                if a.member != b.member {
                    let on_b = model.couple(&a.coil, &b.coil, TOLERANCE)?.on_b;
                    let on_a = on_b * -1.0;
                    unit_loads[first][second] = on_b.shifted(centres[b.member] - b.coil.centre_m);
                    unit_loads[second][first] = on_a.shifted(centres[a.member] - b.coil.centre_m);
                }
            }
        }
        Ok(Self {
            coils,
            member_count: centres.len(),
            unit_loads,
        })
    }

    /// Returns, for each member, the greatest force between one of its coils and one of another
    /// member's, with the currents at `limits_a`.
    pub(super) fn max_forces_n(&self, limits_a: &[f64]) -> Vec<f64> {
        let mut max_forces_n = vec![0.0_f64; self.member_count];
        for (source, row) in self.unit_loads.iter().enumerate() {
            for (target, load) in row.iter().enumerate() {
                let max_n = &mut max_forces_n[self.coils[target].member];
                *max_n = max_n.max(load.force.norm() * limits_a[source] * limits_a[target]);
            }
        }
        max_forces_n
    }

    /// Returns the load that `currents` put on each member, about its centre of mass. They have a
    /// row for each coil, and a column for each channel.
    pub fn loads(&self, currents: &DMatrix<f64>) -> Vec<Wrench> {
        let products = currents * currents.transpose();
        let mut loads = vec![Wrench::default(); self.member_count];
        for (source, row) in self.unit_loads.iter().enumerate() {
            for (target, load) in row.iter().enumerate() {
                loads[self.coils[target].member] += *load * products[(target, source)];
            }
        }
        loads
    }

    /// Returns currents of low power on `channels` channels, and whether they meet `constraints`.
    /// If they do not, they come as near as any that were found.
    ///
    /// `seed` holds the last solution scaled to a size of one, or is empty. It is updated.
    pub fn solve(
        &self,
        constraints: &[LoadConstraint],
        channels: usize,
        seed: &mut DMatrix<f64>,
    ) -> (DMatrix<f64>, bool) {
        let count = self.coils.len();
        let Some(problem) = CurrentProblem::new(self, constraints) else {
            let is_trivial = |constraint: &LoadConstraint| constraint.value.abs() < 1e-15;
            let is_met = constraints.iter().all(is_trivial);
            return (DMatrix::zeros(count, channels), is_met);
        };
        let cold_search =
            |round| problem.search(scatter(count, channels, round), COLD_DESCENTS / count);
        let is_warm = seed.shape() == (count, channels);
        let mut best = if is_warm {
            // A little of everything lets the search leave a saddle, such as an empty channel.
            problem.search(&*seed + scatter(count, channels, 0) * 1e-4, WARM_DESCENTS)
        } else {
            cold_search(1)
        };
        let next_round = if is_warm { 1 } else { 2 };
        for round in next_round..=RESTARTS {
            if best.is_feasible() {
                break;
            }
            let candidate = cold_search(round);
            best = if best.residual <= candidate.residual {
                best
            } else {
                candidate
            };
        }
        *seed = in_principal_phase(&best.currents);
        (&*seed * problem.unit_a, best.is_feasible())
    }

    /// Returns the size of the coefficients of `constraint`, as a form in the currents.
    fn strength(&self, constraint: &LoadConstraint) -> f64 {
        let mut total = 0.0;
        for (member, weight) in &constraint.weights {
            let mut squares = 0.0;
            for (target, coil) in self.coils.iter().enumerate() {
                if coil.member == *member {
                    for row in &self.unit_loads {
                        squares += weight.dot(&row[target]).powi(2);
                    }
                }
            }
            total += squares;
        }
        f64::sqrt(total)
    }
}

/// Returns pseudo-random currents with a norm of one, which depend only on `round`.
fn scatter(coils: usize, channels: usize, round: u32) -> DMatrix<f64> {
    let hash = |row: usize, column: usize| {
        let angle = 1.0 + row as f64 * 12.9898 + column as f64 * 78.233 + f64::from(round) * 37.719;
        (angle.sin() * 43758.5453).fract()
    };
    DMatrix::from_fn(coils, channels, hash).normalize()
}

/// Returns `currents` with their common phase chosen to put as much as can be in the first
/// channel. The loads do not depend on that phase.
fn in_principal_phase(currents: &DMatrix<f64>) -> DMatrix<f64> {
    if currents.ncols() < 2 {
        return currents.clone();
    }
    let moments = currents.tr_mul(currents);
    let phase_rad = 0.5 * (2.0 * moments[(0, 1)]).atan2(moments[(0, 0)] - moments[(1, 1)]);
    let (sine, cosine) = phase_rad.sin_cos();
    currents * DMatrix::from_row_slice(2, 2, &[cosine, -sine, sine, cosine])
}

/// Scaled currents, and how far they are from meeting the constraints.
struct CurrentCandidate {
    currents: DMatrix<f64>,
    residual: f64,
}

impl CurrentCandidate {
    fn is_feasible(&self) -> bool {
        self.residual <= TOLERANCE
    }
}

/// The constraints, each divided by its strength, and all scaled so that their values have a norm
/// of one.
struct CurrentProblem<'a> {
    couplings: &'a CoilCouplings,
    constraints: &'a [LoadConstraint],
    row_scales: DVector<f64>,
    wanted: DVector<f64>,
    /// The current that a scaled current of one stands for.
    unit_a: f64,
}

impl<'a> CurrentProblem<'a> {
    /// Returns `None` if nothing is wanted, or nothing can be given.
    fn new(couplings: &'a CoilCouplings, constraints: &'a [LoadConstraint]) -> Option<Self> {
        let count = constraints.len();
        let row_scale = |row: usize, _| 1.0 / couplings.strength(&constraints[row]).max(1e-30);
        let row_scales = DVector::from_fn(count, row_scale);
        let wanted = DVector::from_fn(count, |row, _| constraints[row].value * row_scales[row]);
        let size = wanted.norm();
        (1e-12..1e18).contains(&size).then(|| Self {
            couplings,
            constraints,
            row_scales,
            wanted: wanted / size,
            unit_a: size.sqrt(),
        })
    }

    /// Returns the scaled value of each constraint under `loads`.
    fn values(&self, loads: &[Wrench]) -> DVector<f64> {
        DVector::from_fn(self.constraints.len(), |row, _| {
            let weights = self.constraints[row].weights.iter();
            let terms = weights.map(|(member, weight)| weight.dot(&loads[*member]));
            terms.sum::<f64>() * self.row_scales[row]
        })
    }

    fn residuals(&self, currents: &DMatrix<f64>) -> DVector<f64> {
        &self.wanted - self.values(&self.couplings.loads(currents))
    }

    fn power(&self, currents: &DMatrix<f64>) -> f64 {
        let coils = currents.row_iter().zip(&self.couplings.coils);
        coils
            .map(|(current, coil)| current.norm_squared() * coil.resistance_ohm)
            .sum()
    }

    /// Returns the Jacobian of the constraints, with a column for each entry of `currents`.
    fn jacobian(&self, currents: &DMatrix<f64>) -> DMatrix<f64> {
        let coils = &self.couplings.coils;
        let unit_loads = &self.couplings.unit_loads;
        let mut jacobian = DMatrix::zeros(self.constraints.len(), currents.len());
        let mut derivatives = vec![Wrench::default(); self.couplings.member_count];
        for (entry, mut column) in jacobian.column_iter_mut().enumerate() {
            let varied = entry % coils.len();
            let channel = entry / coils.len();
            derivatives.fill(Wrench::default());
            for (other, coil) in coils.iter().enumerate() {
                let current = currents[(other, channel)];
                derivatives[coil.member] += unit_loads[varied][other] * current;
                derivatives[coils[varied].member] += unit_loads[other][varied] * current;
            }
            column.copy_from(&self.values(&derivatives));
        }
        jacobian
    }

    /// Returns the step of least power that, to first order, changes the constraints' values by
    /// `change`. This is the damped pseudo-inverse of the Jacobian, weighted by the resistances.
    fn least_power_step(
        &self,
        currents: &DMatrix<f64>,
        change: &DVector<f64>,
        damping: f64,
    ) -> Option<DMatrix<f64>> {
        let coils = &self.couplings.coils;
        let jacobian = self.jacobian(currents);
        let weigh = |entry: usize, _, value: f64| value / coils[entry % coils.len()].resistance_ohm;
        let weighted = jacobian.transpose().map_with_location(weigh);
        let mut gram = &jacobian * &weighted;
        let floor = (damping * gram.trace() / gram.nrows() as f64).max(f64::MIN_POSITIVE);
        gram.set_diagonal(&gram.diagonal().add_scalar(floor));
        let step = weighted * gram.cholesky()?.solve(change);
        let (rows, columns) = currents.shape();
        Some(DMatrix::from_column_slice(rows, columns, step.as_slice()))
    }

    /// Moves `currents` onto the constraints, by Levenberg-Marquardt steps.
    fn meet_constraints(&self, mut currents: DMatrix<f64>) -> CurrentCandidate {
        let mut residuals = self.residuals(&currents);
        let mut damping = 1e-9;
        for _ in 0..MAX_CORRECTIONS {
            if residuals.norm() <= TOLERANCE {
                break;
            }
            if let Some(step) = self.least_power_step(&currents, &residuals, damping) {
                let trial = &currents + step;
                let trial_residuals = self.residuals(&trial);
                if trial_residuals.norm() < residuals.norm() {
                    currents = trial;
                    residuals = trial_residuals;
                    damping = (0.1 * damping).max(1e-12);
                    continue;
                }
            }
            damping = (10.0 * damping).max(1e-3);
        }
        let residual = residuals.norm();
        CurrentCandidate { currents, residual }
    }

    /// Meets the constraints from `start`, and then takes up to `descents` steps toward less power.
    fn search(&self, start: DMatrix<f64>, descents: usize) -> CurrentCandidate {
        let mut best = self.meet_constraints(start);
        if !best.is_feasible() {
            return best;
        }
        let mut stride = 0.5;
        for _ in 0..descents {
            // The Jacobian times the currents is twice the values, so this gives the currents of
            // least power on the tangent plane.
            let currents = &best.currents;
            let Some(least) = self.least_power_step(currents, &(&self.wanted * 2.0), 1e-12) else {
                break;
            };
            let trial = self.meet_constraints(currents + (least - currents) * stride);
            let saving = 1.0 - self.power(&trial.currents) / self.power(currents);
            if trial.is_feasible() && saving > -10.0 * TOLERANCE {
                best = trial;
                stride = (1.5 * stride).min(0.5);
                if saving < 2.0 * TOLERANCE {
                    break;
                }
            } else {
                stride *= 0.25;
            }
        }
        best
    }
}
