//! The exact model for sources of any shape, with one ampere in each.
//!
//! The field B and the vector potential A of the source are integrated over the current of the
//! target: F = ∫ I·dl × B, T = ∫ r × (I·dl × B) and M = ∫ A·I·dl.

use super::exact::filaments;
use super::field_sample::FieldSample;
use super::winding_nodes::NodeRequest;
use crate::magnetics::coil::{Coil, CoilCoupling, TOUCH_FRACTION};
use crate::magnetics::overlap::separation_m;
use crate::magnetics::winding::{Strip, Winding};
use crate::{Mat3, Vec3, Wrench};
use nalgebra::Matrix6;
use std::borrow::Cow;

/// Rounding spoils a tighter tolerance than this.
const MIN_TOLERANCE: f64 = 1e-16;
/// The geometric mean distance of a rectangle from itself, over the sum of its two sides.
const RECTANGLE_MEAN_DISTANCE: f64 = 0.2235;
/// A section that is under this share of its strip's radius counts by its mean distance alone.
const THIN_SECTION: f64 = 0.1;

/// A source's winding with its place, ready to be asked for its field.
pub struct PlacedWinding<'a> {
    winding: Cow<'a, Winding>,
    centre_m: Vec3,
    /// The winding's axes, as columns.
    axes: Mat3,
    turns: f64,
}

impl<'a> PlacedWinding<'a> {
    /// Places a coil's winding. A round cross-section counts as the filament along its middle.
    pub fn new(coil: &'a Coil) -> Self {
        Self {
            winding: coil.winding(),
            centre_m: coil.centre_m,
            axes: coil.axes(),
            turns: coil.turns,
        }
    }

    #[inline]
    fn local(&self, point_m: Vec3) -> Vec3 {
        self.axes.tr_mul(&(point_m - self.centre_m))
    }

    /// Returns how far a point is from the current.
    pub fn distance_m(&self, point_m: Vec3) -> f64 {
        self.winding.distance(self.local(point_m)).to_sheet_m
    }

    /// Returns the field at a point, in tesla. Inside a magnet it is the flux density there.
    pub fn field_t(&self, point_m: Vec3, tolerance: f64) -> Vec3 {
        let mut sum = FieldSample::default();
        self.winding
            .add_field(self.local(point_m), tolerance, &mut sum);
        self.axes * sum.field_t * self.turns
    }

    /// Returns what another body meets at a point. `blank` says whether the gradient is wanted.
    #[inline]
    pub fn sample(&self, point_m: Vec3, tolerance: f64, blank: FieldSample) -> FieldSample {
        let local_m = self.local(point_m);
        let mut sum = blank;
        self.winding.add_field(local_m, tolerance, &mut sum);
        if let Some(solid) = &self.winding.solid {
            sum.field_t -= solid.field_jump_t(local_m);
        }
        FieldSample {
            field_t: self.axes * sum.field_t * self.turns,
            potential_t_m: self.axes * sum.potential_t_m * self.turns,
            gradient_t_m: sum
                .gradient_t_m
                .map(|gradient| self.axes * gradient * self.axes.transpose() * self.turns),
        }
    }

    /// Calls `visit` for each node over this winding, with its offset from the centre, its element
    /// of current, and what the `source` has there.
    fn integrate(
        &self,
        source: &Self,
        (tolerance, finest_m): (f64, f64),
        blank: FieldSample,
        mut visit: impl FnMut(Vec3, Vec3, FieldSample),
    ) {
        let distance_m = |own_m: Vec3| {
            let in_source_m = source.local(self.centre_m + self.axes * own_m);
            source.winding.distance(in_source_m).to_edges_m
        };
        // Round a closed path that is small for its distance, the integrand all but cancels.
        let smallness = self.winding.strips[0].mean_radius_m() / distance_m(Vec3::zeros());
        let request = NodeRequest {
            distance_m: &distance_m,
            tolerance: (tolerance * smallness.min(1.0)).max(MIN_TOLERANCE),
            finest_m,
        };
        self.winding
            .for_each_node(&request, |position_m, element_m| {
                let offset_m = self.axes * position_m;
                let sample = source.sample(self.centre_m + offset_m, request.tolerance, blank);
                visit(offset_m, self.axes * element_m * self.turns, sample);
            });
    }
}

/// Returns the smallest detail that is resolved between two sources, or `None` if both are
/// filaments, whose force has no bound.
fn finest_detail_m(a: &Coil, b: &Coil) -> Option<f64> {
    let details_m = [a, b].map(|coil| coil.shape.as_ref()?.winding.finest_detail_m());
    details_m.into_iter().flatten().reduce(f64::min)
}

fn finest_m(a: &Coil, b: &Coil) -> f64 {
    finest_detail_m(a, b).unwrap_or(0.1 * TOUCH_FRACTION * a.radius_m.min(b.radius_m))
}

/// Returns a lower bound on the distance between the currents of two sources. Where one is spread,
/// nothing is singular, and the result is at least the smallest detail that is resolved.
pub fn gap_m(a: &Coil, b: &Coil) -> f64 {
    let thickness_m = a.winding_radius_m + b.winding_radius_m;
    let radii_m = a.radius_m + b.radius_m + thickness_m;
    let sphere_gap_m = (b.centre_m - a.centre_m).norm() - radii_m;
    if sphere_gap_m >= 0.5 * radii_m {
        return sphere_gap_m;
    }
    let [large, small] = if a.radius_m >= b.radius_m {
        [a, b]
    } else {
        [b, a]
    };
    let [large, small] = [large, small].map(PlacedWinding::new);
    let distance_m =
        |own_m: Vec3| large.distance_m(small.centre_m + small.axes * own_m) - thickness_m;
    let gap_m = small
        .winding
        .least_distance_m(&distance_m, 10.0 * finest_m(a, b));
    gap_m
        .max(sphere_gap_m)
        .max(finest_detail_m(a, b).unwrap_or(0.0))
}

/// Returns the coupling of two sources, neither of which has a round cross-section.
pub fn couple(a: &Coil, b: &Coil, tolerance: f64) -> CoilCoupling {
    let Some(separation_m) = separation_m(a, b) else {
        return couple_down_to(a, b, tolerance, finest_m(a, b));
    };
    let touching = Coil {
        centre_m: b.centre_m + separation_m,
        ..b.clone()
    };
    couple_down_to(a, &touching, tolerance, finest_m(a, b))
}

fn couple_down_to(a: &Coil, b: &Coil, tolerance: f64, finest_m: f64) -> CoilCoupling {
    // The target needs nodes, so it is the thinner source, or else the smaller. A point magnet's
    // tiny loop would cancel most of its digits.
    let cost = |coil: &Coil| {
        (
            coil.is_point_magnet(),
            coil.winding().dimensions(),
            coil.radius_m,
        )
    };
    let is_b_the_target = cost(b) <= cost(a);
    let [source, target] = if is_b_the_target { [a, b] } else { [b, a] }.map(PlacedWinding::new);
    let mut on_target = Wrench::default();
    let mut mutual_h = 0.0;
    let blank = FieldSample::default();
    target.integrate(
        &source,
        (tolerance, finest_m),
        blank,
        |offset_m, element_m, sample| {
            on_target += Wrench::from_force(element_m.cross(&sample.field_t), offset_m);
            mutual_h += element_m.dot(&sample.potential_t_m);
        },
    );
    let on_b = if is_b_the_target {
        on_target
    } else {
        (on_target * -1.0).shifted(b.centre_m - a.centre_m)
    };
    let mutual_h = Some(mutual_h);
    CoilCoupling { on_b, mutual_h }
}

/// Returns the mutual inductance of two sources on one link, whose wires may cross.
pub fn mutual_through_crossing(a: &Coil, b: &Coil) -> f64 {
    let finest_m = finest_m(a, b).max(1e-3 * a.radius_m.min(b.radius_m));
    let coupling = couple_down_to(a, b, 1e-6, finest_m);
    coupling.mutual_h.unwrap_or_default()
}

/// Returns the self-inductance of a shaped coil to about 1%, or `None` if it has no section.
pub fn self_inductance_h(coil: &Coil) -> Option<f64> {
    let winding = coil.winding();
    let finest_m = winding.finest_detail_m()?;
    let strip = &winding.strips[0];
    let section_m = strip.width_m + strip.height_m;
    if section_m > THIN_SECTION * strip.mean_radius_m() {
        return couple_down_to(coil, coil, 1e-3, finest_m).mutual_h;
    }
    // Maxwell's rule: two filaments, the section's geometric mean distance apart.
    let thin_strips = winding.strips.iter().map(|strip| Strip {
        turns: strip.turns,
        ..Strip::filament(strip.path.clone())
    });
    let first = Coil::from_winding(Winding::new(thin_strips), coil.turns);
    let apart_m = RECTANGLE_MEAN_DISTANCE * section_m;
    let second = Coil {
        centre_m: Vec3::x() * apart_m,
        ..first.clone()
    };
    couple_down_to(&first, &second, 1e-2, apart_m).mutual_h
}

/// Returns the derivative of the force and the torque on `b`, by its position and by a small turn
/// about its centre. The torque is about that centre, wherever it goes.
pub fn pose_jacobian(a: &Coil, b: &Coil, gap_m: f64, tolerance: f64) -> Matrix6<f64> {
    let mut jacobian = Matrix6::zeros();
    for source in filaments(a, gap_m, tolerance) {
        for target in filaments(b, gap_m, tolerance) {
            let accuracy = (0.1 * tolerance, finest_m(&source, &target));
            let [source, placed] = [&source, &target].map(PlacedWinding::new);
            let blank = FieldSample::with_gradient();
            placed.integrate(&source, accuracy, blank, |offset_m, element_m, sample| {
                let lever_m = target.centre_m - b.centre_m + offset_m;
                jacobian += element_jacobian(lever_m, element_m, &sample);
            });
        }
    }
    jacobian
}

/// Returns what one element of current, `lever_m` from its body's centre, adds to that derivative.
pub fn element_jacobian(lever_m: Vec3, element_m: Vec3, sample: &FieldSample) -> Matrix6<f64> {
    let lever = lever_m.cross_matrix();
    let element = element_m.cross_matrix();
    let force = element_m.cross(&sample.field_t).cross_matrix();
    let by_position = element * sample.gradient_t_m.unwrap_or_default();
    let by_turn = sample.field_t.cross_matrix() * element - by_position * lever;
    let mut jacobian = Matrix6::zeros();
    for (corner, block) in [
        ((0, 0), by_position),
        ((0, 3), by_turn),
        ((3, 0), lever * by_position),
        ((3, 3), lever * by_turn + force * lever),
    ] {
        jacobian
            .fixed_view_mut::<3, 3>(corner.0, corner.1)
            .copy_from(&block);
    }
    jacobian
}
