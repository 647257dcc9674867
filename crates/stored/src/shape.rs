//! Stored shapes: those that collide, and those that are drawn.

use crate::collision_mesh::StoredCollisionMesh;
use crate::convert::stored;
use lodestone_model::{FaceGroup, Geometry, Mesh, MeshMaterial, MeshPaint, Visual};
use lodestone_physics::contact::{Collider, Curve, Funnel, Shape, Wire};
use lodestone_physics::{Pose, Vec3};

stored! {
    /// A shape on a link that takes part in contact.
    struct StoredCollider for Collider {
        shape = shape: StoredShape,
        link_from_shape = link_from_shape: Pose,
        surface = surface: usize,
        part = part: usize,
        pair = pair: Option<String>,
    }

    /// The geometry of a collider.
    enum StoredShape for Shape {
        sphere = Sphere { radius_m = radius_m: f64 },
        r#box = Box { half_m = half_m: Vec3 },
        ring = Ring {
            radius_m = radius_m: f64,
            tube_radius_m = tube_radius_m: f64,
        },
        cylinder = Cylinder {
            radius_m = radius_m: f64,
            half_length_m = half_length_m: f64,
        },
        capsule = Capsule {
            radius_m = radius_m: f64,
            half_length_m = half_length_m: f64,
        },
        plane = Plane,
        funnel = Funnel(funnel: StoredFunnel),
        mesh = Mesh(mesh: StoredCollisionMesh),
        wire = Wire(wire: Box<StoredWire>),
    }

    /// A hollow cone with a throat.
    struct StoredFunnel for Funnel {
        mouth_radius_m = mouth_radius_m: f64,
        throat_radius_m = throat_radius_m: f64,
        outer_radius_m = outer_radius_m: f64,
        cone_depth_m = cone_depth_m: f64,
        length_m = length_m: f64,
    }

    /// A round wire that follows curves.
    struct StoredWire for Wire {
        curves = curves: Vec<StoredCurve>,
        radius_m = radius_m: f64,
        reach_m = reach_m: f64,
    }

    /// A straight or circular piece of a wire.
    enum StoredCurve for Curve {
        segment = Segment {
            from = from: Vec3,
            to = to: Vec3,
        },
        arc = Arc {
            centre = centre: Vec3,
            arms = arms: [Vec3; 2],
            angle_rad = angle_rad: f64,
        },
    }

    /// A shape that is drawn in one of a body's frames.
    struct StoredVisual for Visual {
        frame = frame: usize,
        frame_from_shape = frame_from_shape: Pose,
        geometry = geometry: StoredGeometry,
        colour = colour: Option<[f64; 4]>,
    }

    /// The geometry of a shape that is drawn.
    enum StoredGeometry for Geometry {
        r#box = Box { size_m = size_m: Vec3 },
        sphere = Sphere { radius_m = radius_m: f64 },
        cylinder = Cylinder {
            radius_m = radius_m: f64,
            length_m = length_m: f64,
        },
        ring = Ring {
            radius_m = radius_m: f64,
            tube_radius_m = tube_radius_m: f64,
        },
        mesh = Mesh {
            id = id: String,
            scale = scale: Vec3,
            path = path: String,
        },
    }

    /// A mesh. Its vertices and faces are base64 of little-endian `f32` and `u16` triples.
    struct StoredMesh for Mesh {
        triangle_count = triangle_count: usize,
        least = min: Vec3,
        most = max: Vec3,
        vertices = vertices: String,
        faces = faces: String,
        paint = paint: Option<StoredMeshPaint>,
    }

    /// A mesh's colours and textures. Images, and `f32` pairs for each corner, are base64.
    struct StoredMeshPaint for MeshPaint {
        groups = groups: Vec<StoredFaceGroup>,
        textures = textures: Vec<String>,
        texture_coordinates = texture_coordinates: String,
    }

    /// Consecutive faces of a mesh that have one material.
    struct StoredFaceGroup for FaceGroup {
        face_count = face_count: usize,
        material = material: StoredMeshMaterial,
    }

    /// How a surface of a mesh looks.
    struct StoredMeshMaterial for MeshMaterial {
        colour = colour: Option<[f64; 4]>,
        texture = texture: Option<usize>,
    }
}
