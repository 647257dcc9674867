//! The shapes and meshes that the tests use.

use lodestone_physics::contact::{Collider, Curve, Funnel, Shape, Wire};
use lodestone_physics::{Pose, Vec3};
use std::f64::consts::{PI, TAU};

pub type Triangles = Vec<[Vec3; 3]>;

/// Returns a box with these lengths.
pub fn cuboid(x: f64, y: f64, z: f64) -> Shape {
    Shape::Box {
        half_m: Vec3::new(x, y, z) / 2.0,
    }
}

/// Returns a cylinder of this whole length.
pub fn cylinder(radius_m: f64, length_m: f64) -> Shape {
    Shape::Cylinder {
        radius_m,
        half_length_m: length_m / 2.0,
    }
}

/// Returns a capsule whose straight part has this length.
pub fn capsule(radius_m: f64, length_m: f64) -> Shape {
    Shape::Capsule {
        radius_m,
        half_length_m: length_m / 2.0,
    }
}

/// Returns a funnel whose mouth has a radius of 0.1 m times `scale`.
pub fn socket(scale: f64) -> Shape {
    Shape::Funnel(Funnel {
        mouth_radius_m: 0.1 * scale,
        throat_radius_m: 0.02 * scale,
        outer_radius_m: 0.12 * scale,
        cone_depth_m: 0.08 * scale,
        length_m: 0.1 * scale,
    })
}

/// Returns the triangles of [`socket`], with that many sides.
pub fn socket_triangles(scale: f64, sides: usize) -> Triangles {
    let section = [
        [0.1, 0.0],
        [0.02, -0.08],
        [0.02, -0.1],
        [0.12, -0.1],
        [0.12, 0.0],
    ];
    revolved(&section.map(|corner| corner.map(|x| x * scale)), sides)
}

/// Returns a wire: a half circle about the origin, below it in x and z, with a straight guide from
/// each end.
pub fn saddle(radius_m: f64, wire_radius_m: f64) -> Shape {
    let [left, bottom, right] =
        [-Vec3::x(), -Vec3::z(), Vec3::x()].map(|direction| direction * radius_m);
    let curves = vec![
        Curve::Segment {
            from: left * 1.5 - bottom,
            to: left,
        },
        Curve::arc_through(left, bottom, right).unwrap(),
        Curve::Segment {
            from: right,
            to: right * 1.5 - bottom,
        },
    ];
    Shape::Wire(Wire::new(curves, wire_radius_m).into())
}

/// Returns a shape at a position in its link.
pub fn at(shape: Shape, position: [f64; 3]) -> Collider {
    Collider::new(shape, position.into())
}

/// Returns the collider of a mesh, where its triangles are.
pub fn mesh(triangles: &[[Vec3; 3]]) -> Collider {
    Collider::from_triangles(triangles).unwrap()
}

/// Returns the shape of a mesh, about the centre of its bounding box.
pub fn mesh_shape(triangles: &[[Vec3; 3]]) -> Shape {
    mesh(triangles).shape
}

/// Returns the triangles of a polygon that is extruded from −`half_m` to `half_m` along z. The
/// outline runs anticlockwise in x and y, and each of `fans` is a convex part of it.
pub fn prism(outline: &[[f64; 2]], fans: &[&[usize]], half_m: f64) -> Triangles {
    let corner = |index: usize, z: f64| {
        let [x, y] = outline[index % outline.len()];
        Vec3::new(x, y, z)
    };
    let bottom = |index| corner(index, -half_m);
    let top = |index| corner(index, half_m);
    let mut triangles = Vec::new();
    for i in 0..outline.len() {
        triangles.push([bottom(i), bottom(i + 1), top(i + 1)]);
        triangles.push([bottom(i), top(i + 1), top(i)]);
    }
    for fan in fans {
        for side in fan[1..].windows(2) {
            triangles.push([top(fan[0]), top(side[0]), top(side[1])]);
            triangles.push([bottom(fan[0]), bottom(side[1]), bottom(side[0])]);
        }
    }
    triangles
}

/// Returns the triangles of a box with these lengths.
pub fn brick(x: f64, y: f64, z: f64) -> Triangles {
    let [x, y, z] = [x, y, z].map(|length| length / 2.0);
    prism(&[[-x, -y], [x, -y], [x, y], [-x, y]], &[&[0, 1, 2, 3]], z)
}

/// Returns the triangles of an L whose arms are 0.3 m long and 0.1 m square, times `scale`.
pub fn angle_bracket(scale: f64) -> Triangles {
    let outline = [
        [0.1, 0.1],
        [0.1, 0.3],
        [0., 0.3],
        [0., 0.],
        [0.3, 0.],
        [0.3, 0.1],
    ];
    let outline = outline.map(|corner| corner.map(|x| x * scale));
    prism(&outline, &[&[0, 1, 2, 3, 4, 5]], 0.05 * scale)
}

/// Returns the triangles of the surface that a closed section sweeps about z. Its corners are each
/// a radius and a z, and run anticlockwise.
pub fn revolved(section: &[[f64; 2]], sides: usize) -> Triangles {
    let at = |point: usize, side: usize| {
        let [radius, z] = section[point % section.len()];
        let angle = TAU * (side % sides) as f64 / sides as f64;
        // Mesh files hold single precision.
        Vec3::new(radius * angle.cos(), radius * angle.sin(), z).map(|x| f64::from(x as f32))
    };
    let mut triangles = Vec::new();
    for point in 0..section.len() {
        for side in 0..sides {
            let far = at(point + 1, side + 1);
            triangles.push([at(point, side), at(point, side + 1), far]);
            triangles.push([at(point, side), far, at(point + 1, side)]);
        }
    }
    triangles
}

/// Returns the triangles of a ball with that many rows from pole to pole.
pub fn faceted_ball(radius_m: f64, rows: usize) -> Triangles {
    let polar_angles = (0..=rows).map(|row| row as f64 * PI / rows as f64);
    let section = polar_angles.map(|polar| [radius_m * polar.sin(), -radius_m * polar.cos()]);
    revolved(&Vec::from_iter(section), 2 * rows)
}

/// Returns the triangles of a torus about z with that many rows round its tube.
pub fn faceted_torus(radius_m: f64, tube_m: f64, rows: usize) -> Triangles {
    let angles = (0..rows).map(|row| row as f64 * TAU / rows as f64);
    let section = angles.map(|angle| [radius_m + tube_m * angle.cos(), tube_m * angle.sin()]);
    revolved(&Vec::from_iter(section), 2 * rows)
}

/// Returns the same surface with each triangle cut into four, that many times over.
pub fn subdivided(mut triangles: Triangles, times: usize) -> Triangles {
    let quarters = |[a, b, c]: [Vec3; 3]| {
        let [ab, bc, ca] = [(a + b) / 2.0, (b + c) / 2.0, (c + a) / 2.0];
        [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
    };
    for _ in 0..times {
        triangles = triangles.into_iter().flat_map(quarters).collect();
    }
    triangles
}

/// Returns triangles at another pose.
pub fn moved(triangles: Triangles, pose: impl Into<Pose>) -> Triangles {
    let pose = pose.into();
    let place = |corner: Vec3| pose.rotation * corner + pose.translation.vector;
    triangles
        .into_iter()
        .map(|corners| corners.map(place))
        .collect()
}

/// Returns triangles that face the other way.
pub fn inside_out(triangles: Triangles) -> Triangles {
    triangles.into_iter().map(|[a, b, c]| [a, c, b]).collect()
}

/// Returns a square sheet in the plane z = 0 that faces up.
pub fn sheet(side_m: f64) -> Triangles {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let [a, b, c, d] = corners.map(|[x, y]| Vec3::new(x, y, 0.0) * (side_m / 2.0));
    vec![[a, b, c], [a, c, d]]
}
