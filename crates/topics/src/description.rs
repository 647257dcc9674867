//! A body as URDF, for ROS's viewers. Its links have the names that they have in `/tf`.

use lodestone_input::{escape_markup, file_url};
use lodestone_model::{Body, Geometry, Visual};
use lodestone_physics::multibody::{Joint, JointKind};
use lodestone_physics::{BodyId, LinkId, Pose, Quat, Vec3, roll_pitch_yaw};
use std::f64::consts::TAU;

/// The number of cylinders that draw a ring, since URDF has no torus.
const RING_PIECES: u32 = 24;

/// Returns the URDF of a body. Its place in the world, `index`, chooses its default colour.
pub fn robot_description(body: &Body, index: BodyId) -> String {
    let mut visuals = vec![String::new(); body.frames.len()];
    let shapes = body.drawn_shapes().into_iter().chain(body.drawn_coils());
    for (number, shape) in shapes.enumerate() {
        let colour = shape.colour.unwrap_or(body.colour(index));
        visuals[shape.frame] += &visual(&shape, number, colour);
    }
    let mut text = format!(
        "<?xml version=\"1.0\"?>\n<robot name=\"{}\">\n",
        escape_markup(&body.name)
    );
    for (frame, visuals) in visuals.iter().enumerate() {
        let name = escape_markup(&body.frame_id(frame));
        text += &format!(
            "  <link name=\"{name}\">\n{}{visuals}  </link>\n",
            inertial(body, frame)
        );
    }
    text.extend((1..body.frames.len()).map(|frame| joint(body, frame)));
    text + "</robot>\n"
}

/// Returns a frame's `<inertial>`. Links that are welded together have their mass on the first.
fn inertial(body: &Body, frame: usize) -> String {
    let link = body.frames[frame].link;
    let mass = &body.mechanism.links[link.0].mass;
    let i = mass.inertia_kg_m2;
    if body.frame_of_link(link) != Some(frame) || mass.mass_kg == 0.0 {
        return String::new();
    }
    format!(
        "    <inertial>{}<mass value=\"{}\"/><inertia ixx=\"{}\" ixy=\"{}\" ixz=\"{}\" iyy=\"{}\" iyz=\"{}\" izz=\"{}\"/></inertial>\n",
        origin(&mass.com_m.into()),
        mass.mass_kg,
        i.m11,
        i.m12,
        i.m13,
        i.m22,
        i.m23,
        i.m33
    )
}

fn visual(visual: &Visual, number: usize, [red, green, blue, opacity]: [f64; 4]) -> String {
    let element = |pose: Pose, shape: String| {
        let material = format!(
            "<material name=\"colour_{number}\"><color rgba=\"{red} {green} {blue} {opacity}\"/></material>"
        );
        format!(
            "    <visual>{}<geometry>{shape}</geometry>{material}</visual>\n",
            origin(&pose)
        )
    };
    let pose = visual.frame_from_shape;
    let cylinder = |radius, length| format!("<cylinder radius=\"{radius}\" length=\"{length}\"/>");
    match &visual.geometry {
        Geometry::Box { size_m } => element(pose, format!("<box size=\"{}\"/>", numbers(*size_m))),
        Geometry::Sphere { radius_m } => element(pose, format!("<sphere radius=\"{radius_m}\"/>")),
        Geometry::Cylinder { radius_m, length_m } => element(pose, cylinder(*radius_m, *length_m)),
        Geometry::Mesh { path, scale, .. } => element(
            pose,
            format!(
                "<mesh filename=\"{}\" scale=\"{}\"/>",
                escape_markup(&file_url(path)),
                numbers(*scale)
            ),
        ),
        Geometry::Ring {
            radius_m,
            tube_radius_m,
        } => {
            let step = TAU / f64::from(RING_PIECES);
            let piece = |number: u32| {
                let turned = pose
                    * Quat::new(Vec3::x() * step * f64::from(number))
                    * Pose::translation(0.0, *radius_m, 0.0);
                element(
                    turned,
                    cylinder(*tube_radius_m, step * (radius_m + tube_radius_m)),
                )
            };
            (0..RING_PIECES).map(piece).collect()
        }
    }
}

/// Returns the `<joint>` that carries a frame.
fn joint(body: &Body, frame: usize) -> String {
    let link = body.frames[frame].link;
    let child = body.frame_id(frame);
    let frame_of = |link: LinkId| body.frame_of_link(link).unwrap_or(0);
    let element = |name: &str, kind: &str, parent: usize, pose: &Pose, details: &str| {
        let [name, parent, child] = [name, &body.frame_id(parent), &child].map(escape_markup);
        let ends = format!("<parent link=\"{parent}\"/><child link=\"{child}\"/>");
        let origin = origin(pose);
        format!("  <joint name=\"{name}\" type=\"{kind}\">{ends}{origin}{details}</joint>\n")
    };
    if frame_of(link) != frame {
        let pose = &body.frames[frame].link_from_frame;
        return element(&format!("{child}/weld"), "fixed", frame_of(link), pose, "");
    }
    let joint = &body.mechanism.linkage.joints[link.0 - 1];
    let (kind, details) = joint_type(body, joint);
    let parent = frame_of(joint.parent);
    element(&joint.name, kind, parent, &joint.origin, &details)
}

/// Returns a joint's URDF type, and its axis and limits. A joint for which URDF has no type is
/// floating, and `/tf` says where it is.
fn joint_type(body: &Body, joint: &Joint) -> (&'static str, String) {
    let JointKind::Series(freedoms) = &joint.kind else {
        return ("floating", String::new());
    };
    let ([freedom], [axis]) = (&freedoms[..], &body.mechanism.linkage.axes[joint.axes()]) else {
        return ("floating", String::new());
    };
    let is_slide = freedom.turn == Vec3::zeros();
    let direction = format!("<axis xyz=\"{}\"/>", numbers(freedom.turn + freedom.slide));
    let limit = |[lower, upper]: [f64; 2]| {
        format!(
            "{direction}<limit lower=\"{lower}\" upper=\"{upper}\" effort=\"0\" velocity=\"0\"/>"
        )
    };
    match axis.limits {
        _ if axis.is_modal() => ("floating", String::new()),
        limits if is_slide => ("prismatic", limit(limits.unwrap_or([-1e6, 1e6]))),
        Some(limits) => ("revolute", limit(limits)),
        None => ("continuous", direction),
    }
}

fn origin(pose: &Pose) -> String {
    let angles = Vec3::from(roll_pitch_yaw(&pose.rotation));
    format!(
        "<origin xyz=\"{}\" rpy=\"{}\"/>",
        numbers(pose.translation.vector),
        numbers(angles)
    )
}

fn numbers(vector: Vec3) -> String {
    format!("{:?} {:?} {:?}", vector.x, vector.y, vector.z)
}
