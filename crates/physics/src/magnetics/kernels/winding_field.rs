//! The field of a winding at a point of its own frame, and how far the point is from its current.
//!
//! A strip is integrated across its width as a stack of sheets, each of which has a closed form.
//! Far from a sheet that form cancels, so there the sheet is integrated as a stack of filaments.

use super::field_sample::FieldSample;
use super::gauss::{self, MIN_CLEARANCE};
use super::round_field::{add_cylinder, add_loop};
use super::straight_field::{Sight, add_rectangle, add_wire};
use crate::Vec3;
use crate::magnetics::winding::{Corner, Strip, StripPath, Winding, sides};

/// A sheet that needs more filaments than this takes its closed form.
const MAX_FILAMENTS: usize = 5;
/// A strip's width is halved at most this many times, for a point in the strip or on its edge.
const MAX_HALVINGS: u32 = 14;

/// How far a point is from one sheet of a strip.
#[derive(Clone, Copy)]
pub struct SheetDistance {
    /// The distance to the sheet itself.
    pub to_sheet_m: f64,
    /// The distance to the sheet's edges. The field on either side goes on smoothly through a
    /// sheet, so only the edges are singular.
    pub to_edges_m: f64,
}

impl SheetDistance {
    /// Returns the distances of a point that is `off_m` out of the sheet's surface, and beyond its
    /// edges by `beyond_m` in the sheet's two directions. Those are negative within the edges.
    #[inline]
    fn squared(off_m: f64, beyond_m: [f64; 2]) -> [f64; 2] {
        let [first_m, second_m] = beyond_m;
        let to_sheet = off_m * off_m + first_m.max(0.0).powi(2) + second_m.max(0.0).powi(2);
        [to_sheet, to_sheet + first_m.max(second_m).min(0.0).powi(2)]
    }
}

impl Strip {
    /// Returns how far a point is from the sheet that runs `outward_m` outside the strip's middle.
    #[inline]
    fn sheet_distance(&self, outward_m: f64, point_m: Vec3) -> SheetDistance {
        let half_height_m = 0.5 * self.height_m;
        let squares = match &self.path {
            StripPath::Circle { radius_m } => {
                let off_m = point_m.yz().norm() - radius_m - outward_m;
                SheetDistance::squared(off_m, [point_m.x.abs() - half_height_m, f64::MIN])
            }
            StripPath::Polygon { corners, normal } => {
                let mut least = [f64::INFINITY; 2];
                for [from, to] in sides(corners) {
                    let side_m = to.offset(outward_m) - from.offset(outward_m);
                    let offset_m = point_m - from.offset(outward_m) - side_m * 0.5;
                    let length_m = side_m.norm();
                    let along_m = offset_m.dot(&side_m) / length_m;
                    let across_m = offset_m - side_m * (along_m / length_m);
                    // Only a flat polygon has a height, so only then is a side across the normal.
                    let up_m = if half_height_m > 0.0 {
                        across_m.dot(normal)
                    } else {
                        0.0
                    };
                    let beyond_m = [along_m.abs() - 0.5 * length_m, up_m.abs() - half_height_m];
                    let squares =
                        SheetDistance::squared((across_m - normal * up_m).norm(), beyond_m);
                    least = [least[0].min(squares[0]), least[1].min(squares[1])];
                }
                least
            }
        };
        SheetDistance {
            to_sheet_m: squares[0].sqrt(),
            to_edges_m: squares[1].sqrt(),
        }
    }

    fn add_field(&self, point_m: Vec3, tolerance: f64, sum: &mut FieldSample) {
        if self.width_m == 0.0 {
            self.add_sheet(0.0, self.turns, point_m, tolerance, sum);
        } else {
            self.add_band(0.0, 0, point_m, tolerance, sum);
        }
    }

    /// Adds the field of the band round `middle_m` that is left of the width after some halvings.
    fn add_band(
        &self,
        middle_m: f64,
        halvings: u32,
        point_m: Vec3,
        tolerance: f64,
        sum: &mut FieldSample,
    ) {
        let share = 0.5_f64.powi(halvings as i32);
        let half_m = 0.5 * self.width_m * share;
        let reach_m = half_m * self.path.max_mitre();
        let distance = self.sheet_distance(middle_m, point_m);
        // The field jumps as a sheet passes the point.
        let is_in_band = distance.to_sheet_m < half_m;
        let clearance = if is_in_band {
            0.0
        } else {
            distance.to_edges_m / reach_m
        };
        if clearance < MIN_CLEARANCE && halvings < MAX_HALVINGS {
            for side in [-0.5, 0.5] {
                self.add_band(
                    middle_m + side * half_m,
                    halvings + 1,
                    point_m,
                    tolerance,
                    sum,
                );
            }
            return;
        }
        // A sheet's area is quadratic in its place, however far away the point is.
        for node in gauss::rule(gauss::order(clearance, 0.1 * tolerance).max(2)) {
            let current_a = self.turns * share * node.share;
            self.add_sheet(
                middle_m + node.place * half_m,
                current_a,
                point_m,
                tolerance,
                sum,
            );
        }
    }

    fn add_sheet(
        &self,
        outward_m: f64,
        current_a: f64,
        point_m: Vec3,
        tolerance: f64,
        sum: &mut FieldSample,
    ) {
        if self.height_m == 0.0 {
            return self.add_filament(outward_m, current_a, point_m, sum);
        }
        let half_m = 0.5 * self.height_m;
        let clearance = self.sheet_distance(outward_m, point_m).to_sheet_m / half_m;
        let count = gauss::order(clearance, 0.03 * tolerance);
        if clearance >= MIN_CLEARANCE && count <= MAX_FILAMENTS {
            let normal = match &self.path {
                StripPath::Circle { .. } => Vec3::x(),
                StripPath::Polygon { normal, .. } => *normal,
            };
            for node in gauss::rule(count) {
                let from_filament_m = point_m - normal * (node.place * half_m);
                self.add_filament(outward_m, current_a * node.share, from_filament_m, sum);
            }
            return;
        }
        match &self.path {
            StripPath::Circle { radius_m } => {
                add_cylinder(radius_m + outward_m, self.height_m, current_a, point_m, sum);
            }
            StripPath::Polygon { corners, normal } => {
                for ends in sides(corners) {
                    let [from, to] = ends.map(|corner| corner.offset(outward_m));
                    let from_middle_m = point_m - (from + to) * 0.5;
                    add_rectangle(
                        [to - from, normal * self.height_m],
                        current_a,
                        from_middle_m,
                        sum,
                    );
                }
            }
        }
    }

    #[inline]
    fn add_filament(&self, outward_m: f64, current_a: f64, point_m: Vec3, sum: &mut FieldSample) {
        match &self.path {
            StripPath::Circle { radius_m } => {
                add_loop(radius_m + outward_m, current_a, point_m, sum)
            }
            StripPath::Polygon { corners, .. } => {
                let sight = |corner: &Corner| Sight::new(corner.offset(outward_m), point_m);
                let mut from_sight = sight(&corners[0]);
                for [from, to] in sides(corners) {
                    let to_sight = sight(to);
                    let side_m = to.offset(outward_m) - from.offset(outward_m);
                    add_wire([from_sight, to_sight], side_m, current_a, sum);
                    from_sight = to_sight;
                }
            }
        }
    }
}

impl Winding {
    /// Adds the field of one ampere-turn to `sum`, within a relative tolerance.
    #[inline]
    pub(in crate::magnetics) fn add_field(
        &self,
        point_m: Vec3,
        tolerance: f64,
        sum: &mut FieldSample,
    ) {
        for strip in &self.strips {
            strip.add_field(point_m, tolerance, sum);
        }
    }

    /// Returns how far a point is from the winding's current, and from the edges of its sections.
    pub(in crate::magnetics) fn distance(&self, point_m: Vec3) -> SheetDistance {
        let mut least = SheetDistance {
            to_sheet_m: f64::INFINITY,
            to_edges_m: f64::INFINITY,
        };
        for strip in &self.strips {
            let faces: &[f64] = if strip.width_m > 0.0 {
                &[-0.5, 0.5]
            } else {
                &[0.0]
            };
            for face in faces {
                let distance = strip.sheet_distance(face * strip.width_m, point_m);
                least.to_sheet_m = least.to_sheet_m.min(distance.to_sheet_m);
                least.to_edges_m = least.to_edges_m.min(distance.to_edges_m);
            }
        }
        least
    }
}
