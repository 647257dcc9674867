//! A body as URDF, for ROS's viewers. Its links have the names that they have in `/tf`.

use lodestone_input::{escape, file_address};
use lodestone_model::{Body, Geometry, Visual};
use lodestone_physics::multibody::{Joint, JointKind};
use lodestone_physics::{BodyId, LinkId, Pose, Quat, Vec3, roll_pitch_yaw};
use std::f64::consts::TAU;

/// URDF has no torus, so a ring is this many cylinders.
const RING_PIECES: u32 = 24;

/// `index` is the body's place in the world.
pub fn robot_description(body: &Body, index: BodyId) -> String {
    let mut visuals = vec![String::new(); body.frames.len()];
    for (number, own) in body
        .looks()
        .into_iter()
        .chain(body.coil_looks())
        .enumerate()
    {
        visuals[own.frame] += &visual(&own, number, own.colour.unwrap_or(body.colour(index)));
    }
    let mut text = format!(
        "<?xml version=\"1.0\"?>\n<robot name=\"{}\">\n",
        escape(&body.name)
    );
    for (frame, visuals) in visuals.iter().enumerate() {
        let name = escape(&body.frame_id(frame));
        text += &format!(
            "  <link name=\"{name}\">\n{}{visuals}  </link>\n",
            inertial(body, frame)
        );
    }
    text.extend((1..body.frames.len()).map(|frame| joint(body, frame)));
    text + "</robot>\n"
}

/// Links that are welded together have their mass on the first of them.
fn inertial(body: &Body, frame: usize) -> String {
    let link = body.frames[frame].link;
    let (mass, i) = (
        &body.mechanism.links[link.0].mass,
        body.mechanism.links[link.0].mass.inertia_kg_m2,
    );
    if body.own_frame(link) != Some(frame) || mass.mass_kg == 0.0 {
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
    let (pose, cylinder) = (visual.frame_from_shape, |radius, length| {
        format!("<cylinder radius=\"{radius}\" length=\"{length}\"/>")
    });
    match &visual.geometry {
        Geometry::Box { size_m } => element(pose, format!("<box size=\"{}\"/>", numbers(*size_m))),
        Geometry::Sphere { radius_m } => element(pose, format!("<sphere radius=\"{radius_m}\"/>")),
        Geometry::Cylinder { radius_m, length_m } => element(pose, cylinder(*radius_m, *length_m)),
        Geometry::Mesh { path, scale, .. } => element(
            pose,
            format!(
                "<mesh filename=\"{}\" scale=\"{}\"/>",
                escape(&file_address(path)),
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

/// The joint that carries a frame.
fn joint(body: &Body, frame: usize) -> String {
    let (link, child) = (body.frames[frame].link, body.frame_id(frame));
    let own_frame = |link: LinkId| body.own_frame(link).unwrap_or(0);
    let (name, parent, pose, (kind, details)) = if own_frame(link) == frame {
        let joint = &body.mechanism.linkage.joints[link.0 - 1];
        (
            joint.name.clone(),
            own_frame(joint.parent),
            joint.origin,
            joint_type(body, joint),
        )
    } else {
        (
            format!("{child}/weld"),
            own_frame(link),
            body.frames[frame].link_from_frame,
            ("fixed", String::new()),
        )
    };
    let [name, parent, child] = [name, body.frame_id(parent), child].map(|name| escape(&name));
    let ends = format!("<parent link=\"{parent}\"/><child link=\"{child}\"/>");
    format!(
        "  <joint name=\"{name}\" type=\"{kind}\">{ends}{}{details}</joint>\n",
        origin(&pose)
    )
}

/// What URDF has no type for is floating, and `/tf` says where it is.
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
