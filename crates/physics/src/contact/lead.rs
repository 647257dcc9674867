//! A tube or an edge against any shape: a ball of the tube's radius is led along it.
//!
//! It touches where that ball lies deepest. Lying flat it has no such place, and the deepest point
//! would jump about, so the load passes smoothly to fixed points on it.

use super::path::Path;
use super::point::{ball_against, touch_ball};
use super::{ContactPoint, Curve, Placed, Shape};
use crate::{Vec3, smooth_step};

/// A peak is sharp by how the depth falls this share of a span away. Round a circle it is a whole span.
const BESIDE: f64 = 1.0 / 64.0;
/// A share of a curve's length, and a depth for each whole length.
const NEXT_TO: f64 = 1e-10;
const LEVEL_SLOPE_M: f64 = 1e-6;
const DEPTH_TOLERANCE_M: f64 = 1e-14;

#[derive(Clone, Copy)]
struct Probe {
    /// The curve's place in the path, and the share of the way along it.
    along: f64,
    point: ContactPoint,
    /// Of the depth, with `along`.
    slope: f64,
}

struct Leader<'a> {
    path: Path<'a>,
    other: &'a Placed<'a>,
    is_closed: bool,
    /// A stretch of the path that is shorter than this has at most one peak.
    fine_m: f64,
}

/// Adds the points at which `other` pushes the path. Returns the greatest depth, or a bound on it if that is far off.
pub fn collect(other: &Placed, path: Path, level_m: f64, points: &mut Vec<ContactPoint>) -> f64 {
    let (leader, first) = (Leader::new(other, path), points.len());
    let (mut deepest_peak_m, mut sharpness) = (f64::MIN, 0.0);
    let deepest_m = leader.walk(level_m, |probe, step, is_peak| {
        let mut share = f64::NAN;
        if is_peak {
            share = leader.sharpness(probe, step, level_m);
            if probe.point.depth_m >= deepest_peak_m - 1e-12 {
                (deepest_peak_m, sharpness) = (probe.point.depth_m, share);
            }
        }
        if leader.is_closed
            || is_peak
            || probe.along > 0.0 && probe.along < path.curves.len() as f64
        {
            points.push(ContactPoint {
                share,
                ..probe.point
            });
        } else {
            touch_ball(other, leader.place(probe.along).0, path.radius_m, points);
        }
    });
    let nodes = path.curves.iter().map(|curve| curve.spans()).sum::<usize>() as f64;
    let flatness = if deepest_peak_m >= deepest_m - 1e-12 {
        1.0 - sharpness
    } else {
        1.0
    };
    points[first..]
        .iter_mut()
        .filter(|point| point.share.is_nan())
        .for_each(|point| point.share = flatness / nodes);
    deepest_m
}

/// Where the path lies deepest, unless it is clear of `other`.
pub fn deepest(other: &Placed, path: Path) -> Option<ContactPoint> {
    let mut found = None::<ContactPoint>;
    Leader::new(other, path).walk(0.0, |probe, _, _| {
        if probe.point.depth_m > found.map_or(0.0, |point| point.depth_m) {
            found = Some(probe.point);
        }
    });
    found
}

impl<'a> Leader<'a> {
    fn new(other: &'a Placed<'a>, path: Path<'a>) -> Self {
        let is_closed = matches!(path.curves, [Curve::Arc { angle_rad, .. }] if *angle_rad == std::f64::consts::TAU);
        let is_convex = !matches!(
            other.shape,
            Shape::Ring { .. } | Shape::Funnel(_) | Shape::Wire(_)
        );
        let finest_m = 1e-3 * other.shape.bounding_radius();
        let fine_m = if is_convex {
            f64::INFINITY
        } else {
            (0.5 * other.shape.half_thickness() + path.radius_m).max(finest_m)
        };
        Self {
            path,
            other,
            is_closed,
            fine_m,
        }
    }

    /// In the world, with its rate.
    fn place(&self, along: f64) -> (Vec3, Vec3) {
        let count = self.path.curves.len();
        let along = if self.is_closed {
            along
        } else {
            along.clamp(0.0, count as f64)
        };
        let index = (along as usize).min(count - 1);
        let (point, rate) = self.path.curves[index].at(along - index as f64);
        (self.path.on.point(point), self.path.on.axes * rate)
    }

    fn probe(&self, along: f64) -> Probe {
        let (centre, rate) = self.place(along);
        let point = ball_against(self.other, centre, self.path.radius_m);
        Probe {
            along,
            point,
            slope: -point.normal.dot(&rate),
        }
    }

    /// Shows `found` the nodes and the peaks that come within `near_m`, each with the span there and whether it is a peak.
    fn walk(&self, near_m: f64, mut found: impl FnMut(&Probe, f64, bool)) -> f64 {
        let (mut deepest_m, mut arriving_slope) = (f64::MIN, 0.0);
        let mut note = |probe: &Probe, step: f64, is_peak: bool| {
            if probe.point.depth_m > -near_m {
                found(probe, step, is_peak);
            }
        };
        for (index, curve) in self.path.curves.iter().enumerate() {
            let (spans, start) = (curve.spans(), index as f64);
            let (step, span_m) = (1.0 / spans as f64, curve.length_m() / spans as f64);
            if self.path.curves.len() > 1 {
                let bound_m = self.probe(start + 0.5).point.depth_m + 0.5 * curve.length_m();
                if bound_m < -near_m {
                    (deepest_m, arriving_slope) = (deepest_m.max(bound_m), 0.0);
                    continue;
                }
            }
            let mut before = self.probe(start);
            // Where two curves meet at an angle, the corner itself may be the peak.
            note(&before, step, arriving_slope > 0.0 && before.slope <= 0.0);
            for span in 1..=spans {
                let is_last = span == spans && index + 1 == self.path.curves.len();
                // Short of a joint, so that the slope is this curve's.
                let short = if span == spans && !is_last {
                    1e-12
                } else {
                    0.0
                };
                let after = self.probe(start + span as f64 / spans as f64 - short);
                let mut on_peak = |peak: &Probe| note(peak, step, true);
                deepest_m =
                    deepest_m.max(self.search([before, after], span_m, near_m, &mut on_peak));
                if span < spans || is_last && !self.is_closed {
                    note(&after, step, false);
                }
                before = after;
            }
            arriving_slope = before.slope;
        }
        deepest_m
    }

    /// Shows `found` the peaks between two probes that are `span_m` apart. Returns the greatest depth there, or a bound.
    fn search(
        &self,
        [before, after]: [Probe; 2],
        span_m: f64,
        near_m: f64,
        found: &mut dyn FnMut(&Probe),
    ) -> f64 {
        let depths_m = [before.point.depth_m, after.point.depth_m];
        let (bound_m, has_peak) = (
            0.5 * (depths_m[0] + depths_m[1] + span_m),
            before.slope > 0.0 && after.slope <= 0.0,
        );
        if !has_peak && span_m <= self.fine_m {
            depths_m[0].max(depths_m[1])
        } else if bound_m < 0.25 * depths_m[0].max(depths_m[1]) && bound_m < -near_m {
            bound_m
        } else if span_m > self.fine_m {
            let middle = self.probe(0.5 * (before.along + after.along));
            let halves = [[before, middle], [middle, after]]
                .map(|half| self.search(half, 0.5 * span_m, near_m, found));
            halves[0].max(halves[1])
        } else {
            let peak = self.peak_between(before, after);
            found(&peak);
            peak.point.depth_m.max(depths_m[0]).max(depths_m[1])
        }
    }

    /// From 0 on a level stretch to 1.
    fn sharpness(&self, peak: &Probe, span: f64, level_m: f64) -> f64 {
        let step = if self.is_closed { span } else { span * BESIDE };
        let beside_m = self
            .probe(peak.along - step)
            .point
            .depth_m
            .max(self.probe(peak.along + step).point.depth_m);
        // The fall that a circle would have, if it were tilted by `level_m` over its diameter.
        let sharp_fall_m = 0.25 * level_m * (step * std::f64::consts::TAU).powi(2);
        smooth_step((peak.point.depth_m - beside_m) / sharp_fall_m)
    }

    /// By secants, which suit a round peak, in turn with crossing tangents, which suit one where an edge is crossed.
    fn peak_between(&self, mut rising: Probe, mut falling: Probe) -> Probe {
        for round in 0..60 {
            let (width, turn) = (falling.along - rising.along, rising.slope - falling.slope);
            let crossing =
                (falling.point.depth_m - rising.point.depth_m - falling.slope * width) / turn;
            let room_m = (rising.slope * crossing).min(-falling.slope * (width - crossing));
            let is_concave = (0.0..=width).contains(&crossing);
            let seems_found = is_concave && room_m < DEPTH_TOLERANCE_M;
            // Tangents can cross at an end that is short of a kink, so one is found only with a probe close on each side.
            let is_level = rising.slope.min(-falling.slope) < LEVEL_SLOPE_M;
            if width * turn < DEPTH_TOLERANCE_M
                || seems_found && (is_level || width <= 2.0 * NEXT_TO)
            {
                break;
            }
            let ahead = match round % 2 {
                _ if seems_found => crossing.clamp(NEXT_TO, width - NEXT_TO),
                0 => width * rising.slope / turn,
                _ if is_concave => crossing,
                _ => 0.5 * width,
            };
            let next = self.probe(rising.along + ahead);
            if next.slope > 0.0 {
                rising = next
            } else {
                falling = next
            }
        }
        // This mean is square to the path. At an edge it is square to that too, and so is the true normal.
        let weight = rising.slope / (rising.slope - falling.slope);
        let normal = rising.point.normal.lerp(&falling.point.normal, weight);
        let best = if rising.point.depth_m > falling.point.depth_m {
            rising
        } else {
            falling
        };
        let Some(unit) = normal.try_normalize(0.1) else {
            return best;
        };
        let is_inside = best.point.depth_m > self.path.radius_m;
        let depth_m = if is_inside {
            best.point.depth_m / normal.norm()
        } else {
            best.point.depth_m
        };
        Probe {
            point: ContactPoint {
                normal: unit,
                depth_m,
                ..best.point
            },
            ..best
        }
    }
}
