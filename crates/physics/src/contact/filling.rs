//! The mass properties of shapes that are filled evenly.

use super::{Collider, Funnel, Polytope, Shape, Wire};
use crate::{MassProperties, Mat3, Vec3};
use std::f64::consts::PI;

/// A funnel is summed as this many washers, and each curve of a wire as this many beads.
const SLICES: u32 = 200;

/// `mass_kg` shared among the shapes by their volumes.
pub fn filled(colliders: &[Collider], mass_kg: f64) -> MassProperties {
    let whole_m3: f64 = colliders.iter().map(|own| own.shape.per_kilogram().0).sum();
    let part = |own: &Collider| {
        let (volume_m3, com_m, inertia) = own.shape.per_kilogram();
        let mass_kg = mass_kg * (volume_m3 / whole_m3.max(f64::MIN_POSITIVE));
        MassProperties {
            mass_kg,
            com_m,
            inertia_kg_m2: inertia * mass_kg,
        }
        .transformed(&own.link_from_shape)
    };
    colliders
        .iter()
        .map(part)
        .reduce(|sum, part| sum.joined(&part))
        .unwrap_or_default()
}

impl Shape {
    /// Its volume, its centre of mass, and the inertia that a kilogram of it has.
    fn per_kilogram(&self) -> (f64, Vec3, Mat3) {
        let centred = |volume_m3: f64, moments: Vec3| {
            (volume_m3, Vec3::zeros(), Mat3::from_diagonal(&moments))
        };
        let summed =
            |own: MassProperties| (own.mass_kg, own.com_m, own.inertia_kg_m2 / own.mass_kg);
        match self {
            &Self::Sphere { radius_m } => {
                centred(ball_m3(radius_m), Vec3::repeat(0.4 * radius_m * radius_m))
            }
            Self::Box { half_m } => centred(
                8.0 * half_m.product(),
                half_m.map(|half| (half_m.norm_squared() - half * half) / 3.0),
            ),
            &Self::Ring {
                radius_m,
                tube_radius_m,
            } => {
                let (ring, tube) = (radius_m * radius_m, tube_radius_m * tube_radius_m);
                let across = 0.5 * ring + 0.625 * tube;
                centred(
                    2.0 * PI * PI * radius_m * tube,
                    Vec3::new(ring + 0.75 * tube, across, across),
                )
            }
            &Self::Cylinder {
                radius_m,
                half_length_m,
            } => summed(washer([0.0, radius_m], 0.0, 2.0 * half_length_m)),
            &Self::Capsule {
                radius_m: r,
                half_length_m: h,
            } => {
                let (rod, across) = (
                    washer([0.0, r], 0.0, 2.0 * h),
                    0.4 * r * r + h * h + 0.75 * h * r,
                );
                let ends =
                    Mat3::from_diagonal(&Vec3::new(across, across, 0.4 * r * r)) * ball_m3(r);
                summed(MassProperties {
                    mass_kg: rod.mass_kg + ball_m3(r),
                    inertia_kg_m2: rod.inertia_kg_m2 + ends,
                    ..rod
                })
            }
            Self::Plane => centred(0.0, Vec3::zeros()),
            Self::Funnel(own) => summed(of_funnel(own)),
            Self::Polytope(own) => summed(of_polytope(own)),
            Self::Wire(own) => summed(of_wire(own)),
        }
    }
}

fn ball_m3(radius_m: f64) -> f64 {
    4.0 / 3.0 * PI * radius_m.powi(3)
}

fn total(parts: impl Iterator<Item = MassProperties>) -> MassProperties {
    parts.fold(MassProperties::default(), |sum, part| sum.joined(&part))
}

// These are at a density of 1 kg/m³.

fn washer([inner, outer]: [f64; 2], z_m: f64, height_m: f64) -> MassProperties {
    let (mass_kg, about_axis) = (
        PI * (outer * outer - inner * inner) * height_m,
        0.5 * (outer * outer + inner * inner),
    );
    let across = 0.5 * about_axis + height_m * height_m / 12.0;
    let inertia_kg_m2 = Mat3::from_diagonal(&Vec3::new(across, across, about_axis)) * mass_kg;
    MassProperties {
        mass_kg,
        com_m: Vec3::z() * z_m,
        inertia_kg_m2,
    }
}

fn of_funnel(own: &Funnel) -> MassProperties {
    let height_m = own.length_m / f64::from(SLICES);
    total(
        (0..SLICES)
            .map(|slice| (f64::from(slice) + 0.5) * height_m)
            .map(|below_m| {
                let narrowing_m = (own.mouth_radius_m - own.throat_radius_m)
                    * (below_m / own.cone_depth_m).min(1.0);
                washer(
                    [own.mouth_radius_m - narrowing_m, own.outer_radius_m],
                    -below_m,
                    height_m,
                )
            }),
    )
}

fn of_wire(own: &Wire) -> MassProperties {
    let (squared, beads) = (own.radius_m * own.radius_m, f64::from(SLICES));
    total(
        own.curves
            .iter()
            .flat_map(|curve| (0..SLICES).map(|bead| curve.at((f64::from(bead) + 0.5) / beads)))
            .map(|(com_m, rate)| {
                let (mass_kg, along) = (PI * squared * rate.norm() / beads, rate.normalize());
                let inertia_kg_m2 =
                    (Mat3::identity() + along * along.transpose()) * (0.25 * squared * mass_kg);
                MassProperties {
                    mass_kg,
                    com_m,
                    inertia_kg_m2,
                }
            }),
    )
}

/// As tetrahedra from its origin.
fn of_polytope(own: &Polytope) -> MassProperties {
    let fans = own.faces.iter().flat_map(|face| {
        face.corners[1..]
            .windows(2)
            .map(|pair| [face.corners[0], pair[0], pair[1]])
    });
    total(fans.map(|corners| {
        let [a, b, c] = corners.map(|corner| own.vertices[corner]);
        let (mass_kg, com_m) = (a.dot(&b.cross(&c)).max(0.0) / 6.0, (a + b + c) / 4.0);
        let spread: Mat3 = [a, b, c, Vec3::zeros()]
            .iter()
            .map(|at| (at - com_m) * (at - com_m).transpose())
            .sum();
        MassProperties {
            mass_kg,
            com_m,
            inertia_kg_m2: (Mat3::identity() * spread.trace() - spread) * (mass_kg / 20.0),
        }
    }))
}
