//! A tube or an edge against any shape: a sphere of the tube's radius is swept along its centre
//! line, through the other shape's signed distance field.
//!
//! The tube touches where that sphere's depth peaks. A tube that lies flat has no such peak, and
//! its deepest point would jump about, so the load passes smoothly to fixed sample points on it.

use super::point::add_sphere_contact;
use super::tube::Tube;
use super::{ContactPoint, Curve, PlacedShape, Shape};
use crate::{Vec3, smooth_step};
use std::f64::consts::TAU;

/// A peak's sharpness is how the depth falls this fraction of a span away. Round a whole circle it
/// is measured a whole span away.
const SHARPNESS_OFFSET: f64 = 1.0 / 64.0;
/// Probes that are this fraction of a curve apart count as next to each other.
const ADJACENT_FRACTION: f64 = 1e-10;
/// A depth that changes by less than this over a whole curve counts as level.
const LEVEL_DERIVATIVE_M: f64 = 1e-6;
/// The samples within this fraction of a probe's gap are skipped.
const SKIPPED_GAP_FRACTION: f64 = 0.75;
const DEPTH_TOLERANCE_M: f64 = 1e-14;

/// The sphere's contact at one place on the tube.
#[derive(Clone, Copy)]
struct DepthProbe {
    /// The index of the curve in the tube, plus the fraction of the way along that curve.
    parameter: f64,
    point: ContactPoint,
    /// The derivative of the depth with respect to `parameter`.
    derivative: f64,
}

impl DepthProbe {
    fn depth_m(&self) -> f64 {
        self.point.depth_m
    }
}

/// A search along one tube for where it lies deepest in another shape.
struct SphereSweep<'a> {
    tube: Tube<'a>,
    other: &'a PlacedShape<'a>,
    /// Whether the tube is one whole circle.
    is_closed: bool,
    /// A stretch of the tube that is shorter than this has at most one peak.
    resolution_m: f64,
}

/// Adds the points at which `other` pushes `tube`. Returns the greatest depth, or a bound on it if
/// the two are far apart.
pub fn collide(
    other: &PlacedShape,
    tube: Tube,
    near_m: f64,
    points: &mut Vec<ContactPoint>,
) -> f64 {
    let sweep = SphereSweep::new(other, tube);
    let first = points.len();
    let mut deepest_peak_m = f64::MIN;
    let mut deepest_sharpness = 0.0;
    let deepest_m = sweep.walk(near_m, |probe, span, is_peak| {
        let is_interior = probe.parameter > 0.0 && probe.parameter < tube.curves.len() as f64;
        if is_peak {
            let sharpness = sweep.sharpness(probe, span);
            if probe.depth_m() >= deepest_peak_m - 1e-12 {
                deepest_peak_m = probe.depth_m();
                deepest_sharpness = sharpness;
            }
            points.push(probe.point.with_weight(sharpness));
        } else if sweep.is_closed || is_interior {
            // A sample's weight is filled in below, once the deepest peak is known.
            points.push(probe.point.with_weight(f64::NAN).as_support());
        } else {
            let (end, _) = sweep.centre_and_tangent(probe.parameter);
            let added = points.len();
            add_sphere_contact(other, end, tube.radius_m, points);
            let outward = if probe.parameter > 0.0 { 1.0 } else { -1.0 };
            points[added].is_peak = probe.derivative * outward >= 0.0;
        }
    });
    let sample_count = tube.curves.iter().map(Curve::span_count).sum::<usize>() as f64;
    let is_peak_deepest = deepest_peak_m >= deepest_m - 1e-12;
    let flatness = if is_peak_deepest {
        1.0 - deepest_sharpness
    } else {
        1.0
    };
    for point in &mut points[first..] {
        if point.weight.is_nan() {
            point.weight = flatness / sample_count;
        }
    }
    deepest_m
}

/// Returns the point at which `tube` lies deepest in `other`, or `None` if it is clear.
pub fn deepest(other: &PlacedShape, tube: Tube) -> Option<ContactPoint> {
    let mut deepest = None::<ContactPoint>;
    SphereSweep::new(other, tube).walk(0.0, |probe, _, _| {
        if probe.depth_m() > deepest.map_or(0.0, |point| point.depth_m) {
            deepest = Some(probe.point);
        }
    });
    deepest
}

impl<'a> SphereSweep<'a> {
    fn new(other: &'a PlacedShape<'a>, tube: Tube<'a>) -> Self {
        let shape = other.shape;
        let is_hollow = matches!(
            shape,
            Shape::Ring { .. } | Shape::Funnel(_) | Shape::Wire(_)
        );
        let resolution_m = if is_hollow {
            (0.5 * shape.half_thickness() + tube.radius_m).max(1e-3 * shape.bounding_radius())
        } else {
            f64::INFINITY
        };
        Self {
            tube,
            other,
            is_closed: tube.is_closed(),
            resolution_m,
        }
    }

    /// Returns a point of the centre line in the world, and its derivative by `parameter`.
    fn centre_and_tangent(&self, mut parameter: f64) -> (Vec3, Vec3) {
        let Tube { curves, frame, .. } = self.tube;
        if !self.is_closed {
            parameter = parameter.clamp(0.0, curves.len() as f64);
        }
        let index = (parameter as usize).min(curves.len() - 1);
        let (point, tangent) = curves[index].point_and_tangent(parameter - index as f64);
        (frame.point(point), frame.axes * tangent)
    }

    fn probe(&self, parameter: f64) -> DepthProbe {
        let (centre, tangent) = self.centre_and_tangent(parameter);
        let surface = self.other.distance(centre);
        let point = ContactPoint::on_sphere(centre, self.tube.radius_m, surface);
        DepthProbe {
            parameter,
            point,
            derivative: -point.normal.dot(&tangent),
        }
    }

    /// Visits the samples and the peaks that touch the other shape. Returns the greatest depth, or
    /// a bound on a gap that is wider than `near_m`. `visit` gets the probe, the fraction of its curve
    /// between two samples, and whether it is a peak.
    fn walk(&self, near_m: f64, mut visit: impl FnMut(&DepthProbe, f64, bool)) -> f64 {
        let mut visit_if_touching = |probe: &DepthProbe, span: f64, is_peak: bool| {
            if probe.depth_m() > 0.0 {
                visit(probe, span, is_peak);
            }
        };
        let curves = self.tube.curves;
        let mut deepest_m = f64::MIN;
        let mut arriving_derivative = 0.0;
        for (index, curve) in curves.iter().enumerate() {
            let start = index as f64;
            if curves.len() > 1 {
                let bound_m = self.probe(start + 0.5).depth_m() + 0.5 * curve.length_m();
                if bound_m < -near_m {
                    deepest_m = deepest_m.max(bound_m);
                    arriving_derivative = 0.0;
                    continue;
                }
            }
            let span_count = curve.span_count();
            let span = 1.0 / span_count as f64;
            let span_m = curve.length_m() / span_count as f64;
            let mut before = self.probe(start);
            // Where two curves meet at an angle, the corner itself may be the peak.
            let is_corner_peak = arriving_derivative > 0.0 && before.derivative <= 0.0;
            visit_if_touching(&before, span, is_corner_peak);
            let mut sample = 0;
            while sample < span_count {
                // A distance field changes by no more than the distance travelled.
                let clear_m = SKIPPED_GAP_FRACTION * -before.depth_m() - near_m;
                let spans = ((clear_m / span_m) as usize).clamp(1, span_count - sample);
                sample += spans;
                let is_end = sample == span_count && index + 1 == curves.len();
                let is_joint = sample == span_count && !is_end;
                // Stop short of a joint, so that the derivative is this curve's.
                let setback = if is_joint { 1e-12 } else { 0.0 };
                let after = self.probe(start + sample as f64 / span_count as f64 - setback);
                let mut visit_peak = |peak: &DepthProbe| visit_if_touching(peak, span, true);
                let depth_m = if spans > 1 {
                    0.5 * (before.depth_m() + after.depth_m() + spans as f64 * span_m)
                } else {
                    self.find_peaks([before, after], span_m, near_m, &mut visit_peak)
                };
                deepest_m = deepest_m.max(depth_m);
                if sample < span_count || is_end && !self.is_closed {
                    visit_if_touching(&after, span, false);
                }
                before = after;
            }
            arriving_derivative = before.derivative;
        }
        deepest_m
    }

    /// Visits the peaks between two probes that are `span_m` apart, by bisection. Returns the
    /// greatest depth there, or a bound on it.
    fn find_peaks(
        &self,
        [before, after]: [DepthProbe; 2],
        span_m: f64,
        near_m: f64,
        visit: &mut dyn FnMut(&DepthProbe),
    ) -> f64 {
        let deeper_end_m = before.depth_m().max(after.depth_m());
        // A distance field changes by no more than the distance travelled.
        let bound_m = 0.5 * (before.depth_m() + after.depth_m() + span_m);
        let has_peak = before.derivative > 0.0 && after.derivative <= 0.0;
        if !has_peak && span_m <= self.resolution_m {
            deeper_end_m
        } else if bound_m < 0.25 * deeper_end_m && bound_m < -near_m {
            bound_m
        } else if span_m > self.resolution_m {
            let middle = self.probe(0.5 * (before.parameter + after.parameter));
            let first_half_m = self.find_peaks([before, middle], 0.5 * span_m, near_m, visit);
            let second_half_m = self.find_peaks([middle, after], 0.5 * span_m, near_m, visit);
            first_half_m.max(second_half_m)
        } else {
            let peak = self.refine_peak(before, after);
            visit(&peak);
            peak.depth_m().max(before.depth_m()).max(after.depth_m())
        }
    }

    /// Returns how sharp a peak is, from 0 on a level stretch to 1.
    fn sharpness(&self, peak: &DepthProbe, span: f64) -> f64 {
        let offset = if self.is_closed {
            span
        } else {
            span * SHARPNESS_OFFSET
        };
        let before_m = self.probe(peak.parameter - offset).depth_m();
        let after_m = self.probe(peak.parameter + offset).depth_m();
        // The fall that a circle would have, if it were tilted by the depth over its diameter.
        let sharp_fall_m = 0.25 * peak.depth_m().max(1e-12) * (offset * TAU).powi(2);
        smooth_step((peak.depth_m() - before_m.max(after_m)) / sharp_fall_m)
    }

    /// Narrows a bracket onto its peak. Secant steps, which suit a round peak, alternate with steps
    /// to where the tangents cross, which suit the kink where an edge is crossed.
    fn refine_peak(&self, mut rising: DepthProbe, mut falling: DepthProbe) -> DepthProbe {
        for iteration in 0..60 {
            let width = falling.parameter - rising.parameter;
            let derivative_drop = rising.derivative - falling.derivative;
            let rise_m = falling.depth_m() - rising.depth_m();
            let crossing = (rise_m - falling.derivative * width) / derivative_drop;
            let possible_gain_m =
                (rising.derivative * crossing).min(-falling.derivative * (width - crossing));
            let is_concave = (0.0..=width).contains(&crossing);
            let seems_found = is_concave && possible_gain_m < DEPTH_TOLERANCE_M;
            // Tangents can cross at an end that is short of a kink, so a kink is found only with a
            // probe close on each side.
            let is_level = rising.derivative.min(-falling.derivative) < LEVEL_DERIVATIVE_M;
            let is_found = seems_found && (is_level || width <= 2.0 * ADJACENT_FRACTION);
            if is_found || width * derivative_drop < DEPTH_TOLERANCE_M {
                break;
            }
            let step = if seems_found {
                crossing.clamp(ADJACENT_FRACTION, width - ADJACENT_FRACTION)
            } else if iteration % 2 == 0 {
                width * rising.derivative / derivative_drop
            } else if is_concave {
                crossing
            } else {
                0.5 * width
            };
            let next = self.probe(rising.parameter + step);
            if next.derivative > 0.0 {
                rising = next;
            } else {
                falling = next;
            }
        }
        // This mean of the two normals is perpendicular to the tube. At an edge it is perpendicular
        // to that too, and so is the true normal.
        let weight = rising.derivative / (rising.derivative - falling.derivative);
        let normal = rising.point.normal.lerp(&falling.point.normal, weight);
        let mut peak = if rising.depth_m() > falling.depth_m() {
            rising
        } else {
            falling
        };
        if let Some(unit) = normal.try_normalize(0.1) {
            peak.point.normal = unit;
            let is_centre_inside = peak.depth_m() > self.tube.radius_m;
            if is_centre_inside {
                peak.point.depth_m /= normal.norm();
            }
        }
        peak
    }
}
