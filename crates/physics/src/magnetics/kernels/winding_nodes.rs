//! Quadrature nodes over the current of a winding, for integrating another source's field.
//!
//! Each side or arc of a strip is a box in three coordinates: along the path, across the width and
//! up the height. A box is halved until the other source is well clear of it. It then gets as many
//! Gauss nodes in each coordinate as the tolerance needs.

use super::gauss::{self, MIN_CLEARANCE};
use crate::Vec3;
use crate::checkpoint::checkpoint;
use crate::magnetics::winding::{Corner, Strip, StripPath, Winding, sides};
use std::f64::consts::{FRAC_PI_4, PI, TAU};

/// A circle that needs more evenly spaced nodes than this is cut into arcs.
const MAX_NODES_ROUND_CIRCLE: f64 = 48.0;
/// The nodes in each coordinate of a box that is too near the other source, and too small to halve.
const NODES_AT_CONTACT: usize = 4;

/// What the nodes are wanted for.
pub struct NodeRequest<'a> {
    /// Returns the distance from a point of the winding's frame to where the field is singular.
    pub distance_m: &'a dyn Fn(Vec3) -> f64,
    /// The error that is allowed, relative to the size of the integrand.
    pub tolerance: f64,
    /// A box is not halved once it reaches no further than this from its middle.
    pub finest_m: f64,
}

/// One side of a strip, or the whole of a circular one.
struct Piece<'a> {
    strip: &'a Strip,
    /// The side's corners and the polygon's normal, or `None` for a circle.
    side: Option<([&'a Corner; 2], Vec3)>,
}

/// A box in a piece's coordinates. The first is a share of a side or an angle, and the other two are
/// in metres.
#[derive(Clone, Copy)]
struct Cell {
    middle: Vec3,
    half: Vec3,
}

impl Piece<'_> {
    /// Returns the position at some coordinates, and its derivative by the first.
    #[inline]
    fn locate(&self, at: Vec3) -> [Vec3; 2] {
        match (&self.side, &self.strip.path) {
            (Some(([from, to], normal)), _) => {
                let side_m = to.offset(at.y) - from.offset(at.y);
                [from.offset(at.y) + side_m * at.x + normal * at.z, side_m]
            }
            (None, StripPath::Circle { radius_m }) => {
                let (sin, cos) = at.x.sin_cos();
                let [y, z] = [cos, sin].map(|part| part * (radius_m + at.y));
                [Vec3::new(at.z, y, z), Vec3::new(0.0, -z, y)]
            }
            (None, StripPath::Polygon { .. }) => unreachable!("a polygon's pieces are its sides"),
        }
    }

    fn whole(&self, middle: f64, half: f64) -> Cell {
        Cell {
            middle: Vec3::new(middle, 0.0, 0.0),
            half: Vec3::new(half, 0.5 * self.strip.width_m, 0.5 * self.strip.height_m),
        }
    }

    /// Returns how far a cell reaches from its middle in each coordinate, in metres, and the length
    /// of a unit of the first.
    fn extents_m(&self, cell: &Cell) -> (Vec3, f64) {
        let length_at = |outward_m: f64| self.locate(Vec3::y() * outward_m)[1].norm();
        let [inner_m, outer_m] =
            [-1.0, 1.0].map(|side| length_at(cell.middle.y + side * cell.half.y));
        let mitre = match &self.side {
            Some(([from, to], _)) => from.mitre.norm().max(to.mitre.norm()),
            None => 1.0,
        };
        let unit_m = inner_m.max(outer_m);
        (
            cell.half.component_mul(&Vec3::new(unit_m, mitre, 1.0)),
            unit_m,
        )
    }

    /// Returns the numbers of nodes for a cell's width and height, if the other source lies at
    /// these multiples of their halves.
    fn section_counts(cell: &Cell, clearances: Vec3, tolerance: f64) -> [usize; 2] {
        // The path's length changes with the place across the width, which needs a second node.
        [(1, 2), (2, 1)].map(|(axis, least)| match cell.half[axis] {
            0.0 => 1,
            _ => gauss::order(clearances[axis], tolerance).max(least),
        })
    }

    fn visit_cell(&self, cell: Cell, request: &NodeRequest, visit: &mut impl FnMut(Vec3, Vec3)) {
        let (extents_m, unit_m) = self.extents_m(&cell);
        let distance_m = (request.distance_m)(self.locate(cell.middle)[0]);
        let mut clear_m = Vec3::from_fn(|axis, _| {
            distance_m - extents_m[(axis + 1) % 3].hypot(extents_m[(axis + 2) % 3])
        });
        if self.side.is_none() {
            // In the complex plane of an angle, a distance counts by its logarithm.
            clear_m.x = unit_m * (clear_m.x.max(0.0) / unit_m).ln_1p();
        }
        let clearances = clear_m.component_div(&extents_m);
        let is_too_near =
            (0..3).any(|axis| cell.half[axis] > 0.0 && clearances[axis] < MIN_CLEARANCE);
        let (longest, longest_m) = extents_m.argmax();
        if is_too_near && longest_m > request.finest_m {
            let mut half = cell.half;
            half[longest] *= 0.5;
            for side in [-1.0, 1.0] {
                let middle = cell.middle + Vec3::ith(longest, side * half[longest]);
                self.visit_cell(Cell { middle, half }, request, visit);
            }
            return;
        }
        let most = if is_too_near {
            NODES_AT_CONTACT
        } else {
            usize::MAX
        };
        let along = gauss::order(clearances.x, request.tolerance).clamp(2, most);
        let section = Self::section_counts(&cell, clearances, request.tolerance);
        for node in gauss::rule(along) {
            let place = cell.middle.x + node.place * cell.half.x;
            let span = 2.0 * cell.half.x * node.share;
            self.visit_section(
                &cell,
                section.map(|count| count.min(most)),
                [place, span],
                visit,
            );
        }
    }

    /// Visits the nodes across a cell's section, at one place along the path. They stand for `span`
    /// of that coordinate.
    #[inline]
    fn visit_section(
        &self,
        cell: &Cell,
        counts: [usize; 2],
        [place, span]: [f64; 2],
        visit: &mut impl FnMut(Vec3, Vec3),
    ) {
        let mut weight = span * self.strip.turns;
        for (half_m, whole_m) in [
            (cell.half.y, self.strip.width_m),
            (cell.half.z, self.strip.height_m),
        ] {
            if whole_m > 0.0 {
                weight *= 2.0 * half_m / whole_m;
            }
        }
        for across in gauss::rule(counts[0]) {
            for up in gauss::rule(counts[1]) {
                let [position_m, tangent] = self.locate(Vec3::new(
                    place,
                    cell.middle.y + across.place * cell.half.y,
                    cell.middle.z + up.place * cell.half.z,
                ));
                visit(position_m, tangent * (weight * across.share * up.share));
            }
        }
    }

    /// Visits a circular strip. Far from the other source, evenly spaced nodes are the fewest.
    fn visit_circle(&self, request: &NodeRequest, visit: &mut impl FnMut(Vec3, Vec3)) {
        let cell = self.whole(PI, PI);
        let (extents_m, radius_m) = self.extents_m(&cell);
        let clear_m = (request.distance_m)(Vec3::zeros()) - radius_m - extents_m.z;
        let count = 4.0 + (10.0 / request.tolerance).ln() / (clear_m / radius_m).ln_1p();
        let clearances = extents_m.map(|extent_m| clear_m / extent_m);
        if clear_m > 0.0 && count <= MAX_NODES_ROUND_CIRCLE && clearances.yz().min() > MIN_CLEARANCE
        {
            let section = Self::section_counts(&cell, clearances, request.tolerance);
            let span = TAU / count.floor();
            for node in 0..count as u32 {
                self.visit_section(&cell, section, [f64::from(node) * span, span], visit);
            }
        } else {
            for quarter in [1.0, 3.0, 5.0, 7.0] {
                self.visit_cell(self.whole(quarter * FRAC_PI_4, FRAC_PI_4), request, visit);
            }
        }
    }
}

impl Winding {
    /// Calls `visit` with each node's position and its element of current I·dl, for one ampere-turn.
    pub(in crate::magnetics) fn for_each_node(
        &self,
        request: &NodeRequest,
        mut visit: impl FnMut(Vec3, Vec3),
    ) {
        for strip in &self.strips {
            match &strip.path {
                StripPath::Circle { .. } => {
                    Piece { strip, side: None }.visit_circle(request, &mut visit)
                }
                StripPath::Polygon { corners, normal } => {
                    for ends in sides(corners) {
                        checkpoint();
                        let side = Some((ends, *normal));
                        let piece = Piece { strip, side };
                        piece.visit_cell(piece.whole(0.5, 0.5), request, &mut visit);
                    }
                }
            }
        }
    }

    /// Returns a lower bound on the least that `distance_m` is along the middles of the strips, less
    /// their sections. Where the bound is above `finest_m`, it is at least half of the truth.
    pub(in crate::magnetics) fn least_distance_m(
        &self,
        distance_m: &dyn Fn(Vec3) -> f64,
        finest_m: f64,
    ) -> f64 {
        let mut least_m = f64::INFINITY;
        for strip in &self.strips {
            let section_m = strip.section_radius_m();
            let from_section_m = |point_m: Vec3| distance_m(point_m) - section_m;
            let mut search = |side, middle, half| {
                let piece = Piece { strip, side };
                piece.lower_bound(middle, half, &from_section_m, finest_m, &mut least_m);
            };
            match &strip.path {
                StripPath::Circle { .. } => search(None, PI, PI),
                StripPath::Polygon { corners, normal } => {
                    sides(corners).for_each(|ends| search(Some((ends, *normal)), 0.5, 0.5));
                }
            }
        }
        least_m
    }
}

impl Piece<'_> {
    /// Lowers `least_m` to a bound on `distance_m` over a stretch of the path, by bisection.
    fn lower_bound(
        &self,
        middle: f64,
        half: f64,
        distance_m: &dyn Fn(Vec3) -> f64,
        finest_m: f64,
        least_m: &mut f64,
    ) {
        let [position_m, tangent] = self.locate(Vec3::x() * middle);
        let reach_m = half * tangent.norm();
        let at_middle_m = distance_m(position_m);
        if at_middle_m.is_nan() || at_middle_m <= finest_m {
            *least_m = 0.0;
        } else if at_middle_m >= 2.0 * reach_m {
            *least_m = least_m.min(at_middle_m - reach_m);
        } else if at_middle_m - reach_m < *least_m && *least_m > 0.0 {
            for side in [-0.5, 0.5] {
                self.lower_bound(
                    middle + side * half,
                    0.5 * half,
                    distance_m,
                    finest_m,
                    least_m,
                );
            }
        }
    }
}
