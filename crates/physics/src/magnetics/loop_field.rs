//! The field of one circular loop, by the arithmetic-geometric mean.
//!
//! The textbook form in K and E cancels badly near the axis and far away. This equal form does not.

use super::MU_0;

/// Per ampere-turn. The last two are divided by ρ, so that they are regular on the axis.
pub struct LoopField {
    pub axial_t: f64,
    pub radial_t_per_m: f64,
    pub potential_t: f64,
}

/// At `x` along the axis of a loop of `radius`, and √`rho_squared` from that axis.
pub fn loop_field(radius: f64, x: f64, rho_squared: f64) -> LoopField {
    let (a2, x2, rho) = (radius * radius, x * x, rho_squared.sqrt());
    let far_squared = (radius + rho).powi(2) + x2;
    let near_squared = (radius - rho).powi(2) + x2;
    let (far, near) = (far_squared.sqrt(), near_squared.sqrt());

    let (mut mean, mut geometric) = (0.5 * (far + near), (far * near).sqrt());
    let mut term = radius / mean;
    let (mut sum, mut weight) = (term * term, 1.0);
    // Convergence is quadratic: wires a micron apart take seven rounds.
    for _ in 0..16 {
        (mean, geometric) = (0.5 * (mean + geometric), (mean * geometric).sqrt());
        term = rho * term * term / (4.0 * mean);
        weight *= 2.0;
        sum += weight * term * term;
        if weight * term * term <= 1e-17 * sum {
            break;
        }
    }

    let scale = MU_0 / (4.0 * mean);
    let inside = (radius - rho) * (radius + rho) - x2;
    let over_distances = scale / (far_squared * near_squared);
    LoopField {
        axial_t: over_distances * (2.0 * a2 * (inside + 2.0 * x2) - sum * rho_squared * inside),
        radial_t_per_m: over_distances * x * (4.0 * a2 - sum * (a2 + rho_squared + x2)),
        potential_t: scale * sum,
    }
}
