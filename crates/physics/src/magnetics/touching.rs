//! The load between two magnets that touch, or nearly do, in the sub-steps of their contact.
//!
//! Quadrature takes milliseconds there, and contact needs thousands of loads at nearly one pose. So
//! the load is computed on a lattice of relative poses, and interpolated over the simplices of its
//! Union Jack triangulation. That is continuous and keeps the pair's symmetries. The values are
//! remembered, but none depends on what was asked before.

use super::coil::{Coil, CoilCoupling};
use super::kernels::shaped;
use super::winding::MagnetisedSolid;
use crate::{Mat3, Pose, Quat, Vec3, Wrench};
use nalgebra::{Quaternion, Rotation3};
use std::cell::RefCell;
use std::collections::BTreeMap;

/// The lattice's spacing, as a share of the finest detail that quadrature resolves. The force is
/// then within 0.5% as the faces meet, and far nearer before.
const SPACING_SHARE: f64 = 0.2;
/// Near contact, quadrature is a hundred times as accurate as it is asked to be.
const QUADRATURE_TOLERANCE: f64 = 1e-3;
/// All is forgotten when this many loads, or this many pairs of magnets, are remembered.
const MAX_LOADS: usize = 100_000;
const MAX_PAIRS: usize = 256;

/// A point of the lattice: a position, and then a quaternion's x, y, z and w, in spacings.
type LatticePoint = [i32; 7];

#[derive(Default)]
struct KnownLoads {
    pairs: Vec<[MagnetisedSolid; 2]>,
    /// The coupling at one turn each, in the first magnet's axes, by the pair's index and the point.
    loads: BTreeMap<(usize, LatticePoint), CoilCoupling>,
}

thread_local! {
    static KNOWN: RefCell<KnownLoads> = RefCell::default();
}

/// Returns the coupling of two sources if both are solid, and `clearance_m` cannot tell them apart.
pub(super) fn couple_if_touching(a: &Coil, b: &Coil, clearance_m: f64) -> Option<CoilCoupling> {
    let [first, second] = [&a.shape.as_ref()?.winding, &b.shape.as_ref()?.winding];
    let solids = [first.solid?, second.solid?];
    let finest_m = first.finest_detail_m()?.min(second.finest_detail_m()?);
    if clearance_m > finest_m {
        return None;
    }
    let spacing_m = SPACING_SHARE * finest_m;
    // A turn by this much of a quaternion moves the second magnet's rim by one spacing.
    let turn_spacing = 0.5 * spacing_m / b.radius_m;
    let at_point = |point: LatticePoint| {
        let [x, y, z, i, j, k, w] = point.map(f64::from);
        let rotation = Quat::new_normalize(Quaternion::new(w, i, j, k));
        let pose = Pose::from_parts((Vec3::new(x, y, z) * spacing_m).into(), rotation);
        let [a, b] = [a, b].map(|coil| Coil::from_winding(coil.winding().into_owned(), 1.0));
        shaped::couple(&a, &b.transformed(&pose), QUADRATURE_TOLERANCE)
    };

    let axes: Mat3 = a.axes();
    let position = axes.tr_mul(&(b.centre_m - a.centre_m)) / spacing_m;
    let rotation = Rotation3::from_matrix_unchecked(axes.tr_mul(&b.axes()));
    let turn = Quat::from_rotation_matrix(&rotation).coords / turn_spacing;
    let place = [
        position.x, position.y, position.z, turn.x, turn.y, turn.z, turn.w,
    ];
    let mut on_b = Wrench::default();
    let mut mutual_h = 0.0;
    KNOWN.with_borrow_mut(|known| {
        let pair = known.pair_index(solids);
        for (point, weight) in simplex(place) {
            if weight > 0.0 {
                let coupling = known
                    .loads
                    .entry((pair, point))
                    .or_insert_with(|| at_point(point));
                on_b += coupling.on_b * (weight * a.turns * b.turns);
                mutual_h += coupling.mutual_h.unwrap_or_default() * (weight * a.turns * b.turns);
            }
        }
    });
    Some(CoilCoupling {
        on_b: Wrench {
            force: axes * on_b.force,
            torque: axes * on_b.torque,
        },
        mutual_h: Some(mutual_h),
    })
}

impl KnownLoads {
    fn pair_index(&mut self, solids: [MagnetisedSolid; 2]) -> usize {
        if self.loads.len() > MAX_LOADS || self.pairs.len() > MAX_PAIRS {
            *self = Self::default();
        }
        let known = self.pairs.iter().position(|pair| *pair == solids);
        known.unwrap_or_else(|| {
            self.pairs.push(solids);
            self.pairs.len() - 1
        })
    }
}

/// Returns the corners of the simplex that a place lies in, each with its barycentric weight. They
/// begin at the nearest point whose coordinates are all even, and step along the longest offset first.
fn simplex(place: [f64; 7]) -> [(LatticePoint, f64); 8] {
    let mut corner = place.map(|coordinate| 2 * (0.5 * coordinate).round() as i32);
    let mut offsets: [(usize, f64); 7] =
        std::array::from_fn(|axis| (axis, place[axis] - f64::from(corner[axis])));
    offsets.sort_unstable_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let mut corners = [(corner, 0.0); 8];
    let mut weight_left = 1.0;
    for (index, (axis, offset)) in offsets.into_iter().enumerate() {
        corners[index] = (corner, weight_left - offset.abs());
        weight_left = offset.abs();
        corner[axis] += offset.signum() as i32;
    }
    corners[7] = (corner, weight_left);
    corners
}
