//! The mass properties of shapes that are filled at a uniform density.

use super::{Collider, Funnel, Polytope, Shape, Wire};
use crate::{MassProperties, Mat3, Vec3};
use std::f64::consts::PI;

/// A funnel is summed as this many washers, and each curve of a wire as this many discs.
const SLICES: u32 = 200;

/// Returns the mass properties of `mass_kg` shared among the shapes by their volumes, in the frame
/// of their link.
pub fn uniform_mass_properties(colliders: &[Collider], mass_kg: f64) -> MassProperties {
    let volume_m3 = |collider: &Collider| collider.shape.solid().volume_m3;
    let total_m3: f64 = colliders.iter().map(volume_m3).sum();
    let parts = colliders.iter().map(|collider| {
        let solid = collider.shape.solid();
        let part_kg = mass_kg * (solid.volume_m3 / total_m3.max(f64::MIN_POSITIVE));
        let part = mass_properties(part_kg, solid.centroid_m, solid.inertia_per_kg * part_kg);
        part.transformed(&collider.link_from_shape)
    });
    let total = parts.reduce(|sum, part| sum.joined(&part));
    total.unwrap_or_default()
}

/// The mass properties of a shape, apart from its density.
struct VolumeProperties {
    volume_m3: f64,
    centroid_m: Vec3,
    inertia_per_kg: Mat3,
}

impl Shape {
    fn solid(&self) -> VolumeProperties {
        let centred = |volume_m3: f64, moments_per_kg: Vec3| VolumeProperties {
            volume_m3,
            centroid_m: Vec3::zeros(),
            inertia_per_kg: Mat3::from_diagonal(&moments_per_kg),
        };
        let unit_density = match *self {
            Self::Plane => return centred(0.0, Vec3::zeros()),
            Self::Sphere { radius_m } => {
                return centred(sphere_m3(radius_m), Vec3::repeat(0.4 * radius_m * radius_m));
            }
            Self::Box { half_m } => {
                let moments = half_m.map(|half| (half_m.norm_squared() - half * half) / 3.0);
                return centred(8.0 * half_m.product(), moments);
            }
            Self::Ring {
                radius_m,
                tube_radius_m,
            } => {
                let ring_m2 = radius_m * radius_m;
                let tube_m2 = tube_radius_m * tube_radius_m;
                let transverse = 0.5 * ring_m2 + 0.625 * tube_m2;
                let moments = Vec3::new(ring_m2 + 0.75 * tube_m2, transverse, transverse);
                return centred(2.0 * PI * PI * radius_m * tube_m2, moments);
            }
            Self::Cylinder {
                radius_m,
                half_length_m,
            } => washer_mass(0.0, radius_m, 0.0, 2.0 * half_length_m),
            Self::Capsule {
                radius_m,
                half_length_m,
            } => capsule_mass(radius_m, half_length_m),
            Self::Funnel(ref funnel) => funnel_mass(funnel),
            Self::Polytope(ref polytope) => polytope_mass(polytope),
            Self::Wire(ref wire) => wire_mass(wire),
        };
        VolumeProperties {
            volume_m3: unit_density.mass_kg,
            centroid_m: unit_density.com_m,
            inertia_per_kg: unit_density.inertia_kg_m2 / unit_density.mass_kg,
        }
    }
}

fn sphere_m3(radius_m: f64) -> f64 {
    4.0 / 3.0 * PI * radius_m.powi(3)
}

fn mass_properties(mass_kg: f64, com_m: Vec3, inertia_kg_m2: Mat3) -> MassProperties {
    MassProperties {
        mass_kg,
        com_m,
        inertia_kg_m2,
    }
}

/// Returns the mass properties at 1 kg/m³ of a washer about the z axis, centred at `z_m`.
fn washer_mass(inner_m: f64, outer_m: f64, z_m: f64, height_m: f64) -> MassProperties {
    let mass_kg = PI * (outer_m * outer_m - inner_m * inner_m) * height_m;
    let axial = 0.5 * (outer_m * outer_m + inner_m * inner_m);
    let transverse = 0.5 * axial + height_m * height_m / 12.0;
    let inertia = Mat3::from_diagonal(&Vec3::new(transverse, transverse, axial)) * mass_kg;
    mass_properties(mass_kg, Vec3::z() * z_m, inertia)
}

/// Returns the mass properties at 1 kg/m³ of a capsule of radius `r` and half length `h`.
fn capsule_mass(r: f64, h: f64) -> MassProperties {
    let mut capsule = washer_mass(0.0, r, 0.0, 2.0 * h);
    let transverse = 0.4 * r * r + h * h + 0.75 * h * r;
    let ends_per_kg = Mat3::from_diagonal(&Vec3::new(transverse, transverse, 0.4 * r * r));
    capsule.mass_kg += sphere_m3(r);
    capsule.inertia_kg_m2 += ends_per_kg * sphere_m3(r);
    capsule
}

/// Returns the mass properties at 1 kg/m³ of a funnel, as a stack of washers.
fn funnel_mass(funnel: &Funnel) -> MassProperties {
    let height_m = funnel.length_m / f64::from(SLICES);
    let taper_m = funnel.mouth_radius_m - funnel.throat_radius_m;
    let mut total = MassProperties::default();
    for slice in 0..SLICES {
        let depth_m = (f64::from(slice) + 0.5) * height_m;
        let inner_m = funnel.mouth_radius_m - taper_m * (depth_m / funnel.cone_depth_m).min(1.0);
        let washer = washer_mass(inner_m, funnel.outer_radius_m, -depth_m, height_m);
        total = total.joined(&washer);
    }
    total
}

/// Returns the mass properties at 1 kg/m³ of a wire, as a string of thin discs.
fn wire_mass(wire: &Wire) -> MassProperties {
    let radius_m2 = wire.radius_m * wire.radius_m;
    let mut total = MassProperties::default();
    for curve in &wire.curves {
        for slice in 0..SLICES {
            let (centre, tangent) =
                curve.point_and_tangent((f64::from(slice) + 0.5) / f64::from(SLICES));
            let mass_kg = PI * radius_m2 * tangent.norm() / f64::from(SLICES);
            let axis = tangent.normalize();
            let inertia =
                (Mat3::identity() + axis * axis.transpose()) * (0.25 * radius_m2 * mass_kg);
            total = total.joined(&mass_properties(mass_kg, centre, inertia));
        }
    }
    total
}

/// Returns the mass properties at 1 kg/m³ of a polytope, as tetrahedra that meet at its origin.
fn polytope_mass(polytope: &Polytope) -> MassProperties {
    let mut total = MassProperties::default();
    for face in &polytope.faces {
        for side in face.corners[1..].windows(2) {
            let [a, b, c] =
                [face.corners[0], side[0], side[1]].map(|index| polytope.vertices[index]);
            let mass_kg = a.dot(&b.cross(&c)).max(0.0) / 6.0;
            let com_m = (a + b + c) / 4.0;
            let offsets = [a, b, c, Vec3::zeros()].map(|corner| corner - com_m);
            let covariance: Mat3 = offsets.iter().map(|r| r * r.transpose()).sum();
            let inertia = (Mat3::identity() * covariance.trace() - covariance) * (mass_kg / 20.0);
            total = total.joined(&mass_properties(mass_kg, com_m, inertia));
        }
    }
    total
}
