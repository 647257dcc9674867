//! A ring against any shape: a ball of the tube's radius is led round the ring.
//!
//! A tilted ring touches where that ball lies deepest. Lying flat it has no such place, and the
//! deepest point would jump about, so the load passes smoothly to fixed points on the ring.

use super::manifold::ball_against;
use super::{ContactPoint, Placed};
use crate::smooth_step;
use std::f64::consts::TAU;

pub const NODES: usize = 32;
const SPACING_RAD: f64 = TAU / NODES as f64;

#[derive(Clone, Copy)]
struct Probe {
    angle: f64,
    point: ContactPoint,
    /// Depth per radian.
    slope: f64,
}

pub fn collect(
    other: &Placed,
    ring: &Placed,
    radius_m: f64,
    tube_radius_m: f64,
    level_m: f64,
    points: &mut Vec<ContactPoint>,
) -> f64 {
    let (first_arm, second_arm) = (ring.axis(1) * radius_m, ring.axis(2) * radius_m);
    let probe = |angle: f64| {
        let (sine, cosine) = angle.sin_cos();
        let point = ball_against(other, ring.centre + first_arm * cosine + second_arm * sine, tube_radius_m);
        Probe { angle, point, slope: point.normal.dot(&(first_arm * sine - second_arm * cosine)) }
    };
    let nodes: [Probe; NODES] = std::array::from_fn(|node| probe(node as f64 * SPACING_RAD));
    let mut deepest = nodes.iter().map(|node| node.point.depth_m).fold(f64::MIN, f64::max);
    let slack = 0.5 * radius_m * SPACING_RAD;
    if deepest + slack < -level_m {
        return deepest + slack;
    }

    // The fall in depth, one node from the peak, of a ring tilted by `level_m` over its diameter.
    let sharp_fall = 0.25 * level_m * SPACING_RAD * SPACING_RAD;
    let mut sharpness = 0.0;
    for (index, &before) in nodes.iter().enumerate() {
        let after = Probe { angle: before.angle + SPACING_RAD, ..nodes[(index + 1) % NODES] };
        if before.slope <= 0.0 || after.slope > 0.0 || before.point.depth_m + 2.0 * slack < -level_m {
            continue;
        }
        let Probe { angle, point, .. } = peak_between(before, after, probe);
        let beside = probe(angle - SPACING_RAD).point.depth_m.max(probe(angle + SPACING_RAD).point.depth_m);
        let share = smooth_step((point.depth_m - beside) / sharp_fall);
        if point.depth_m >= deepest - 1e-12 {
            (deepest, sharpness) = (point.depth_m, share);
        }
        points.push(ContactPoint { share, ..point });
    }
    let share = (1.0 - sharpness) / NODES as f64;
    points.extend(nodes.iter().map(|node| ContactPoint { share, ..node.point }));
    deepest
}

/// Where the slope passes zero, by the Illinois method.
fn peak_between(mut rising: Probe, mut falling: Probe, probe: impl Fn(f64) -> Probe) -> Probe {
    let mut latest = falling;
    for _ in 0..40 {
        let share = rising.slope / (rising.slope - falling.slope);
        let next = probe(rising.angle + share * (falling.angle - rising.angle));
        if (next.angle - latest.angle).abs() < 1e-11 || next.slope == 0.0 {
            return next;
        }
        let (replaced, kept) = if next.slope > 0.0 { (&mut rising, &mut falling) } else { (&mut falling, &mut rising) };
        if (next.slope > 0.0) == (latest.slope > 0.0) {
            kept.slope *= 0.5;
        }
        (*replaced, latest) = (next, next);
    }
    latest
}
