//! Closed loops and rigid gears, as constraints on the trees.
//!
//! Their forces keep the accelerations consistent. What error the integrator leaves is projected
//! away after each step, in one pass, so the cost of a step is fixed.

use super::elements::combine;
use super::kinematics::Kinematics;
use super::layout::{Layout, spatial};
use super::{Linkage, LoopKind};
use crate::{Vec3, Wrench};

/// A pivot below this share of the greatest belongs to a constraint that the others imply.
const REDUNDANT: f64 = 1e-11;

#[derive(Clone)]
pub(super) struct Constraints {
    dofs: usize,
    /// The Jacobian, row after row.
    rows: Vec<f64>,
    /// What a unit force in each constraint does to the freedoms.
    responses: Vec<f64>,
    pub errors: Vec<f64>,
    /// The second derivative of each error if no freedom accelerated.
    pub biases: Vec<f64>,
    /// Eliminated in the order of `pivots`.
    matrix: Vec<f64>,
    pivots: Vec<usize>,
    /// How many are independent.
    pub rank: usize,
    multipliers: Vec<f64>,
}

impl LoopKind {
    /// Pairs of axes, one of each frame, that must stay square to each other.
    fn square_axes(self) -> &'static [(usize, usize)] {
        match self {
            Self::Ball => &[],
            Self::Revolute => &[(0, 1), (0, 2)],
            Self::Fixed => &[(0, 1), (0, 2), (1, 2)],
        }
    }
}

/// For each constraint in turn, the name of the loop or gear that it belongs to.
pub(super) fn owners(linkage: &Linkage) -> impl Iterator<Item = &str> {
    let loops = linkage
        .loops
        .iter()
        .filter(|closure| closure.coupling.is_none());
    let gears = linkage
        .gears
        .iter()
        .filter(|gear| gear.rates.is_none())
        .map(|gear| gear.name.as_str());
    loops
        .flat_map(|closure| {
            std::iter::repeat_n(closure.name.as_str(), 3 + closure.kind.square_axes().len())
        })
        .chain(gears)
}

impl Constraints {
    pub fn new(linkage: &Linkage, dofs: usize) -> Self {
        let count = owners(linkage).count();
        let (wide, short) = (vec![0.0; count * dofs], vec![0.0; count]);
        Self {
            dofs,
            rows: wide.clone(),
            responses: wide,
            errors: short.clone(),
            biases: short.clone(),
            matrix: vec![0.0; count * count],
            pivots: (0..count).collect(),
            rank: 0,
            multipliers: short,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }

    pub fn measure(&mut self, linkage: &Linkage, layout: &Layout, now: &Kinematics) {
        self.rows.fill(0.0);
        let mut slots = self
            .rows
            .chunks_exact_mut(self.dofs)
            .zip(self.errors.iter_mut().zip(&mut self.biases));
        for closure in linkage
            .loops
            .iter()
            .filter(|closure| closure.coupling.is_none())
        {
            let [a, b] = closure.ends.map(|end| end.frame(&now.links));
            let along = (0..3).map(|axis| {
                let unit = Wrench {
                    force: Vec3::ith(axis, 1.0),
                    torque: Vec3::zeros(),
                };
                (unit, (b.origin - a.origin)[axis], (b.bias - a.bias)[axis])
            });
            let about = closure.kind.square_axes().iter().map(|&(of_a, of_b)| {
                let (u, v) = (a.axis(of_a), b.axis(of_b));
                let (axis, axis_rate) = (
                    v.cross(&u),
                    b.omega.cross(&v).cross(&u) + v.cross(&a.omega.cross(&u)),
                );
                let bias = axis.dot(&(b.angular_bias - a.angular_bias))
                    + axis_rate.dot(&(b.omega - a.omega));
                (
                    Wrench {
                        force: Vec3::zeros(),
                        torque: axis,
                    },
                    u.dot(&v),
                    bias,
                )
            });
            for ((unit, error, bias), (row, slot)) in along.chain(about).zip(&mut slots) {
                for (end, point, sign) in [
                    (closure.ends[0], a.origin, -1.0),
                    (closure.ends[1], b.origin, 1.0),
                ] {
                    let load = (unit * sign).shifted(now.reference(layout, end.link.0) - point);
                    let chain = std::iter::successors(layout.last_dof(end.link.0), |&dof| {
                        layout.dofs[dof].parent
                    });
                    chain.for_each(|dof| {
                        row[dof] += now.motions[dof].dot(&spatial(load.torque, load.force))
                    });
                }
                (*slot.0, *slot.1) = (error, bias);
            }
        }
        for (gear, (row, (error, _))) in linkage
            .gears
            .iter()
            .filter(|gear| gear.rates.is_none())
            .zip(slots)
        {
            gear.terms.iter().for_each(|&(axis, ratio)| {
                layout.axis_dofs[axis]
                    .into_iter()
                    .for_each(|dof| row[dof] += ratio)
            });
            *error = gear.offset.map_or(0.0, |offset| {
                combine(gear.terms.iter().copied(), &now.joints).0 - offset
            });
        }
    }

    /// `respond` turns a generalised force into the motion that it causes, in place.
    pub fn factor(&mut self, respond: impl FnMut(&mut [f64])) {
        let count = self.errors.len();
        self.responses.copy_from_slice(&self.rows);
        self.responses.chunks_exact_mut(self.dofs).for_each(respond);
        for (entries, row) in self
            .matrix
            .chunks_exact_mut(count)
            .zip(self.rows.chunks_exact(self.dofs))
        {
            entries
                .iter_mut()
                .zip(self.responses.chunks_exact(self.dofs))
                .for_each(|(entry, response)| *entry = dot(row, response));
        }
        let greatest = (0..count)
            .map(|index| self.matrix[index * (count + 1)])
            .fold(0.0, f64::max);
        // From the same order each time, or ties would make a step depend on those before it.
        self.pivots
            .iter_mut()
            .enumerate()
            .for_each(|(index, pivot)| *pivot = index);
        self.rank = 0;
        while self.rank < count {
            let diagonal = |place: usize| self.matrix[self.pivots[place] * (count + 1)];
            let best = (self.rank..count).fold(self.rank, |best, place| {
                if diagonal(place) > diagonal(best) {
                    place
                } else {
                    best
                }
            });
            let size = diagonal(best);
            if size <= REDUNDANT * greatest || size.is_nan() {
                break;
            }
            self.pivots.swap(self.rank, best);
            let (pivot, rest) = (self.pivots[self.rank], &self.pivots[self.rank + 1..]);
            for &row in rest {
                let factor = self.matrix[row * count + pivot] / size;
                rest.iter().for_each(|&column| {
                    self.matrix[row * count + column] -=
                        factor * self.matrix[pivot * count + column]
                });
                self.matrix[row * count + pivot] = factor;
            }
            self.rank += 1;
        }
    }

    /// Changes `values` as little as it can, so that each row times them, plus its `offset`, is zero.
    pub fn enforce(&mut self, values: &mut [f64], offset: impl Fn(&Self, usize) -> f64) {
        let (count, pivots) = (self.errors.len(), &self.pivots[..self.rank]);
        for (place, &row) in pivots.iter().enumerate() {
            let earlier: f64 = pivots[..place]
                .iter()
                .map(|&column| self.matrix[row * count + column] * self.multipliers[column])
                .sum();
            self.multipliers[row] = dot(&self.rows[row * self.dofs..][..self.dofs], values)
                + offset(self, row)
                - earlier;
        }
        for (place, &row) in pivots.iter().enumerate().rev() {
            let later: f64 = pivots[place + 1..]
                .iter()
                .map(|&column| self.matrix[row * count + column] * self.multipliers[column])
                .sum();
            let multiplier = (self.multipliers[row] - later) / self.matrix[row * (count + 1)];
            self.multipliers[row] = multiplier;
            values
                .iter_mut()
                .zip(&self.responses[row * self.dofs..])
                .for_each(|(value, response)| *value -= multiplier * response);
        }
    }

    /// How fast each error grows at these velocities.
    pub fn rates<'a>(&'a self, velocities: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.rows
            .chunks_exact(self.dofs)
            .map(|row| dot(row, velocities))
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
