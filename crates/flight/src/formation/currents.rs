//! The currents that give a formation's forces at the least power.
//!
//! Each load is a quadratic form in the currents. AC has two channels, in phase and in quadrature, whose loads add; DC
//! has one. Levenberg-Marquardt steps meet the demands, and steps along them toward less heat take turns with those.
//! That is a local search, which starts from the last solution.

use lodestone_physics::magnetics::{Coil, CoilModel, Singular};
use lodestone_physics::{Vec3, Wrench};
use nalgebra::{DMatrix, DVector};

/// Of the exact model, and of the demands.
const TOLERANCE: f64 = 1e-6;
const MAX_CORRECTIONS: usize = 40;
/// Toward less heat: from the last solution; and from nothing, over the number of coils.
const WARM_DESCENTS: usize = 2;
const COLD_DESCENTS: usize = 3000;
const RESTARTS: u32 = 4;

/// One coil of a member, in the world.
pub struct Winding {
    pub member: usize,
    pub coil: Coil,
    pub resistance_ohm: f64,
}

/// The sum of each member's load, dotted with a weight, is to have this value.
pub struct Demand {
    pub weights: Vec<(usize, Wrench)>,
    pub value: f64,
}

/// Currents have a row for each winding, and a column for each channel.
pub struct Couplings {
    pub windings: Vec<Winding>,
    members: usize,
    /// At `[source][target]`: the load on the target's member, about its centre of mass, at one ampere in each.
    loads: Vec<Vec<Wrench>>,
}

fn dot(a: &Wrench, b: &Wrench) -> f64 {
    a.force.dot(&b.force) + a.torque.dot(&b.torque)
}

impl Couplings {
    /// `centres` are the members' centres of mass.
    pub fn new(
        windings: Vec<Winding>,
        centres: &[Vec3],
        model: CoilModel,
    ) -> Result<Self, Singular> {
        let mut loads = vec![vec![Wrench::default(); windings.len()]; windings.len()];
        for (second, b) in windings.iter().enumerate() {
            for (first, a) in windings[..second]
                .iter()
                .enumerate()
                .filter(|(_, a)| a.member != b.member)
            {
                let on_b = model.couple(&a.coil, &b.coil, TOLERANCE)?.on_b;
                loads[first][second] = on_b.shifted(centres[b.member] - b.coil.centre_m);
                loads[second][first] = (on_b * -1.0).shifted(centres[a.member] - b.coil.centre_m);
            }
        }
        Ok(Self {
            windings,
            members: centres.len(),
            loads,
        })
    }

    /// For each member, the greatest force that one of its coils and one of another's give at these currents.
    pub(crate) fn strongest_n(&self, limits_a: &[f64]) -> Vec<f64> {
        let mut strongest = vec![0.0_f64; self.members];
        for (source, row) in self.loads.iter().enumerate() {
            for (target, load) in row.iter().enumerate() {
                let own = &mut strongest[self.windings[target].member];
                *own = own.max(load.force.norm() * limits_a[source] * limits_a[target]);
            }
        }
        strongest
    }

    /// On each member.
    pub fn loads(&self, currents: &DMatrix<f64>) -> Vec<Wrench> {
        let (products, mut loads) = (
            currents * currents.transpose(),
            vec![Wrench::default(); self.members],
        );
        for (source, row) in self.loads.iter().enumerate() {
            for (target, load) in row.iter().enumerate() {
                loads[self.windings[target].member] += *load * products[(target, source)];
            }
        }
        loads
    }

    /// `seed` holds the last solution at a size of one, or is empty. The flag says whether the demands are met; if not,
    /// these currents come as near as any that were found.
    pub fn solve(
        &self,
        demands: &[Demand],
        channels: usize,
        seed: &mut DMatrix<f64>,
    ) -> (DMatrix<f64>, bool) {
        let count = self.windings.len();
        let Some((problem, size_a)) = Problem::scaled(self, demands) else {
            return (
                DMatrix::zeros(count, channels),
                demands.iter().all(|demand| demand.value.abs() < 1e-15),
            );
        };
        // A little of everything lets it leave a saddle, such as an empty channel.
        let scatter = |round: u32| {
            let own = |row: usize, column: usize| {
                (1.0 + row as f64 * 12.9898 + column as f64 * 78.233 + f64::from(round) * 37.719)
                    .sin()
            };
            DMatrix::from_fn(count, channels, |row, column| {
                (own(row, column) * 43758.5453).fract()
            })
            .normalize()
        };
        let warm = (seed.shape() == (count, channels))
            .then(|| (&*seed + scatter(0) * 1e-4, WARM_DESCENTS));
        let mut best: Option<(DMatrix<f64>, f64)> = None;
        for (start, descents) in warm
            .into_iter()
            .chain((1..=RESTARTS).map(|round| (scatter(round), COLD_DESCENTS / count)))
        {
            let found = problem.search(start, descents);
            let is_met = found.1 <= TOLERANCE;
            best = best.filter(|best| best.1 <= found.1).or(Some(found));
            if is_met {
                break;
            }
        }
        let (currents, miss) = best.unwrap_or((DMatrix::zeros(count, channels), 1.0));
        *seed = principal(&currents);
        (&*seed * size_a, miss <= TOLERANCE)
    }
}

/// Loads do not depend on the common phase, so it is chosen to put as much as can be in the first channel.
fn principal(currents: &DMatrix<f64>) -> DMatrix<f64> {
    if currents.ncols() < 2 {
        return currents.clone();
    }
    let moments = currents.tr_mul(currents);
    let (sine, cosine) =
        (0.5 * (2.0 * moments[(0, 1)]).atan2(moments[(0, 0)] - moments[(1, 1)])).sin_cos();
    currents * DMatrix::from_row_slice(2, 2, &[cosine, -sine, sine, cosine])
}

/// The demands, each divided by its own strength, and all so that their values have a norm of one.
struct Problem<'a> {
    couplings: &'a Couplings,
    demands: &'a [Demand],
    row_scales: DVector<f64>,
    wanted: DVector<f64>,
}

impl<'a> Problem<'a> {
    /// With the amperes that a current of one stands for. `None` if nothing is wanted, or nothing can be given.
    fn scaled(couplings: &'a Couplings, demands: &'a [Demand]) -> Option<(Self, f64)> {
        let strength = |demand: &Demand| {
            let of_member = |(member, weight): &(usize, Wrench)| {
                let own = (0..couplings.windings.len())
                    .filter(|&target| couplings.windings[target].member == *member);
                own.flat_map(|target| {
                    couplings
                        .loads
                        .iter()
                        .map(move |row| dot(weight, &row[target]).powi(2))
                })
                .sum::<f64>()
            };
            demand.weights.iter().map(of_member).sum::<f64>().sqrt()
        };
        let row_scales = DVector::from_iterator(
            demands.len(),
            demands
                .iter()
                .map(|demand| 1.0 / strength(demand).max(1e-30)),
        );
        let wanted = DVector::from_fn(demands.len(), |row, _| demands[row].value * row_scales[row]);
        let size = Some(wanted.norm()).filter(|size| (1e-12..1e18).contains(size))?;
        Some((
            Self {
                couplings,
                demands,
                row_scales,
                wanted: wanted / size,
            },
            size.sqrt(),
        ))
    }

    fn of_loads(&self, loads: &[Wrench]) -> DVector<f64> {
        let value = |demand: &Demand| {
            demand
                .weights
                .iter()
                .map(|(member, weight)| dot(weight, &loads[*member]))
                .sum::<f64>()
        };
        DVector::from_iterator(self.demands.len(), self.demands.iter().map(value))
            .component_mul(&self.row_scales)
    }

    fn lack(&self, currents: &DMatrix<f64>) -> DVector<f64> {
        &self.wanted - self.of_loads(&self.couplings.loads(currents))
    }

    fn heat(&self, currents: &DMatrix<f64>) -> f64 {
        currents
            .row_iter()
            .zip(&self.couplings.windings)
            .map(|(own, winding)| own.norm_squared() * winding.resistance_ohm)
            .sum()
    }

    /// The Jacobian, with a column for each entry of the currents; and its transpose over the resistances.
    fn slopes(&self, currents: &DMatrix<f64>) -> (DMatrix<f64>, DMatrix<f64>) {
        let Couplings {
            windings,
            members,
            loads,
        } = self.couplings;
        let mut slopes = DMatrix::zeros(self.demands.len(), currents.len());
        for (entry, mut column) in slopes.column_iter_mut().enumerate() {
            let (own, channel, mut changes) = (
                entry % windings.len(),
                entry / windings.len(),
                vec![Wrench::default(); *members],
            );
            for (other, winding) in windings.iter().enumerate() {
                changes[winding.member] += loads[own][other] * currents[(other, channel)];
                changes[windings[own].member] += loads[other][own] * currents[(other, channel)];
            }
            column.copy_from(&self.of_loads(&changes));
        }
        let weighted = slopes.transpose().map_with_location(|entry, _, slope| {
            slope / windings[entry % windings.len()].resistance_ohm
        });
        (slopes, weighted)
    }

    /// The change of least heat that, to first order, changes the demands by `change`.
    fn least_change(
        &self,
        currents: &DMatrix<f64>,
        change: &DVector<f64>,
        damping: f64,
    ) -> Option<DMatrix<f64>> {
        let (slopes, weighted) = self.slopes(currents);
        let mut gram = &slopes * &weighted;
        let floor = (damping * gram.trace() / gram.nrows() as f64).max(f64::MIN_POSITIVE);
        gram.set_diagonal(&gram.diagonal().add_scalar(floor));
        let step = weighted * gram.cholesky()?.solve(change);
        Some(DMatrix::from_column_slice(
            currents.nrows(),
            currents.ncols(),
            step.as_slice(),
        ))
    }

    /// With how far they are from meeting the demands.
    fn correct(&self, mut currents: DMatrix<f64>) -> (DMatrix<f64>, f64) {
        let (mut lack, mut damping) = (self.lack(&currents), 1e-9);
        for _ in 0..MAX_CORRECTIONS {
            if lack.norm() <= TOLERANCE {
                break;
            }
            let trial = self
                .least_change(&currents, &lack, damping)
                .map(|step| &currents + step);
            match trial
                .map(|trial| (self.lack(&trial), trial))
                .filter(|trial| trial.0.norm() < lack.norm())
            {
                Some(better) => ((lack, currents), damping) = (better, (0.1 * damping).max(1e-12)),
                None => damping = (10.0 * damping).max(1e-3),
            }
        }
        (currents, lack.norm())
    }

    fn search(&self, start: DMatrix<f64>, descents: usize) -> (DMatrix<f64>, f64) {
        let ((mut currents, mut miss), mut stride) = (self.correct(start), 0.5);
        for _ in 0..if miss <= TOLERANCE { descents } else { 0 } {
            // The slopes times the currents are twice the loads, so this is the least heat on the tangent plane.
            let Some(least) = self.least_change(&currents, &(&self.wanted * 2.0), 1e-12) else {
                break;
            };
            let (trial, trial_miss) = self.correct(&currents + (least - &currents) * stride);
            let gain = 1.0 - self.heat(&trial) / self.heat(&currents);
            if trial_miss <= TOLERANCE && gain > -10.0 * TOLERANCE {
                (currents, miss, stride) = (trial, trial_miss, (1.5 * stride).min(0.5));
                if gain < 2.0 * TOLERANCE {
                    break;
                }
            } else {
                stride *= 0.25;
            }
        }
        (currents, miss)
    }
}
