//! The mass properties of shapes that are filled at a uniform density.

use super::{Collider, Funnel, Shape, TriangleMesh, Wire};
use crate::{MassProperties, Mat3, Vec3};
use std::f64::consts::PI;

/// A funnel is summed as this many washers, and each curve of a wire as this many discs.
const SLICES: u32 = 200;
/// A mesh that encloses no volume is a shell of this thickness.
const SHELL_THICKNESS_M: f64 = 1e-3;
/// A mesh whose holes add up to less than this fraction of its area is a solid with flaws.
const FLAW_FRACTION: f64 = 0.01;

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
            Self::Mesh(ref mesh) => mesh_mass(mesh),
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

/// Returns the mass properties at 1 kg/m³ of a mesh: a solid of tetrahedra that meet at its origin,
/// or a thin shell if it is open.
fn mesh_mass(mesh: &TriangleMesh) -> MassProperties {
    let mut solid = MassMoments::default();
    let mut shell = MassMoments::default();
    let mut opening_m2 = Vec3::zeros();
    for [a, b, c] in mesh.surface().all_corners() {
        let area_m2 = (b - a).cross(&(c - a)) / 2.0;
        solid.add_simplex(&[a, b, c, Vec3::zeros()], a.dot(&area_m2) / 3.0);
        shell.add_simplex(&[a, b, c], area_m2.norm() * SHELL_THICKNESS_M);
        opening_m2 += area_m2;
    }
    let area_m2 = shell.mass_kg / SHELL_THICKNESS_M;
    let is_nearly_closed = mesh.is_closed() || opening_m2.norm() < FLAW_FRACTION * area_m2;
    let has_volume = solid.mass_kg > 1e-6 * area_m2.powf(1.5);
    let moments = if is_nearly_closed && has_volume {
        solid
    } else {
        shell
    };
    let com_m = moments.first / moments.mass_kg;
    let covariance = moments.second - com_m * moments.first.transpose();
    let inertia = Mat3::identity() * covariance.trace() - covariance;
    mass_properties(moments.mass_kg, com_m, inertia)
}

/// The integrals of 1, r and r·rᵀ over a mass.
#[derive(Default)]
struct MassMoments {
    mass_kg: f64,
    first: Vec3,
    second: Mat3,
}

impl MassMoments {
    /// Adds a uniform triangle or tetrahedron, whose mass may be negative.
    fn add_simplex(&mut self, corners: &[Vec3], mass_kg: f64) {
        let count = corners.len() as f64;
        let sum: Vec3 = corners.iter().sum();
        let products: Mat3 = corners
            .iter()
            .map(|corner| corner * corner.transpose())
            .sum();
        self.mass_kg += mass_kg;
        self.first += sum * (mass_kg / count);
        self.second += (products + sum * sum.transpose()) * (mass_kg / (count * (count + 1.0)));
    }
}
