//! Gauss-Legendre quadrature, and how many nodes a tolerance needs.

use std::f64::consts::PI;
use std::sync::LazyLock;

/// The most nodes that [`order`] asks for.
const MAX_ORDER: usize = 20;
/// An interval is halved while a singularity lies within this many half-lengths of its middle.
pub const MIN_CLEARANCE: f64 = 1.5;

/// One node of a rule on the interval from −1 to 1.
#[derive(Clone, Copy)]
pub struct GaussNode {
    /// Where the node lies.
    pub place: f64,
    /// The share of the interval that the node stands for. The shares add up to one.
    pub share: f64,
}

/// Returns the Legendre polynomials of degree 0, 1, 2 and so on at `x`.
pub fn legendre(x: f64) -> impl Iterator<Item = f64> {
    let mut last_two = [0.0, 1.0];
    (0..).map(move |degree: u32| {
        let degree = f64::from(degree);
        let [previous, value] = last_two;
        let next = ((2.0 * degree + 1.0) * x * value - degree * previous) / (degree + 1.0);
        last_two = [value, next];
        value
    })
}

/// Computes the rule with `count` nodes, by Newton's method.
pub fn compute_rule(count: usize) -> Vec<GaussNode> {
    let degree = count as f64;
    let node = |index: usize| {
        let mut place = -(PI * (index as f64 + 0.75) / (degree + 0.5)).cos();
        let mut slope = 1.0;
        for _ in 0..6 {
            let mut values = legendre(place).skip(count - 1);
            let [previous, value] = [(); 2].map(|()| values.next().unwrap_or_default());
            slope = degree * (previous - place * value) / (1.0 - place * place);
            place -= value / slope;
        }
        let share = 1.0 / ((1.0 - place * place) * slope * slope);
        GaussNode { place, share }
    };
    (0..count).map(node).collect()
}

/// Returns the rule with as many nodes as [`order`] gave.
pub fn rule(count: usize) -> &'static [GaussNode] {
    static RULES: LazyLock<Vec<Vec<GaussNode>>> =
        LazyLock::new(|| (1..=MAX_ORDER).map(compute_rule).collect());
    &RULES[count - 1]
}

/// Returns how many nodes meet a relative tolerance, if the integrand has no singularity within
/// `clearance` half-lengths of the interval's middle. The error of n nodes falls as ρ⁻²ⁿ, where ρ is
/// the size of Bernstein's ellipse.
#[inline]
pub fn order(clearance: f64, tolerance: f64) -> usize {
    let clearance = clearance.max(MIN_CLEARANCE);
    let per_node = (clearance + (clearance * clearance - 1.0).sqrt()).powi(-2);
    let mut count = 1;
    let mut error = 10.0 * per_node;
    while error > tolerance && count < MAX_ORDER {
        count += 1;
        error *= per_node;
    }
    count
}
