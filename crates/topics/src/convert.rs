//! From our quantities to ROS's.

use super::WORLD_FRAME;
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs as msg;
use lodestone_messages::std_msgs::Header;
use lodestone_model::{Body, World};
use lodestone_physics::{LinkState, MassProperties, Pose, Vec3, Wrench};

pub fn stamp(world: &World, tick: u64) -> Time {
    let time_ns = tick * world.tick_ns;
    Time {
        sec: (time_ns / 1_000_000_000) as i32,
        nanosec: (time_ns % 1_000_000_000) as u32,
    }
}

pub fn header(stamp: &Time, frame_id: impl Into<String>) -> Header {
    Header {
        stamp: stamp.clone(),
        frame_id: frame_id.into(),
    }
}

pub fn body_frame(body: &Body) -> String {
    body.frame_id(0)
}

pub fn vector(vector: Vec3) -> msg::Vector3 {
    msg::Vector3 {
        x: vector.x,
        y: vector.y,
        z: vector.z,
    }
}

pub fn point(point: Vec3) -> msg::Point {
    msg::Point {
        x: point.x,
        y: point.y,
        z: point.z,
    }
}

pub fn pose(pose: &Pose) -> msg::Pose {
    let rotation = pose.rotation;
    msg::Pose {
        position: point(pose.translation.vector),
        orientation: msg::Quaternion {
            x: rotation.i,
            y: rotation.j,
            z: rotation.k,
            w: rotation.w,
        },
    }
}

pub fn twist(linear: Vec3, angular: Vec3) -> msg::Twist {
    msg::Twist {
        linear: vector(linear),
        angular: vector(angular),
    }
}

pub fn wrench(wrench: Wrench) -> msg::Wrench {
    msg::Wrench {
        force: vector(wrench.force),
        torque: vector(wrench.torque),
    }
}

pub fn transform(
    header: Header,
    child_frame_id: String,
    parent_from_child: &Pose,
) -> msg::TransformStamped {
    let translation = vector(parent_from_child.translation.vector);
    let transform = msg::Transform {
        translation,
        rotation: pose(parent_from_child).orientation,
    };
    msg::TransformStamped {
        header,
        child_frame_id,
        transform,
    }
}

pub fn stamped_pose(stamp: &Time, state: &LinkState) -> msg::PoseStamped {
    msg::PoseStamped {
        header: header(stamp, WORLD_FRAME),
        pose: pose(&state.pose),
    }
}

/// Linear in world axes and angular in body axes, as NASA's.
pub fn stamped_twist(stamp: &Time, state: &LinkState) -> msg::TwistStamped {
    msg::TwistStamped {
        header: header(stamp, WORLD_FRAME),
        twist: nasa_twist(state),
    }
}

pub fn nasa_twist(state: &LinkState) -> msg::Twist {
    twist(
        state.velocity,
        state.pose.rotation.inverse_transform_vector(&state.omega),
    )
}

pub fn inertia(mass: &MassProperties) -> msg::Inertia {
    let i = mass.inertia_kg_m2;
    msg::Inertia {
        m: mass.mass_kg,
        com: vector(mass.com_m),
        ixx: i.m11,
        ixy: i.m12,
        ixz: i.m13,
        iyy: i.m22,
        iyz: i.m23,
        izz: i.m33,
    }
}

pub fn stamped_wrench(stamp: &Time, in_world_axes: Wrench) -> msg::WrenchStamped {
    msg::WrenchStamped {
        header: header(stamp, WORLD_FRAME),
        wrench: wrench(in_world_axes),
    }
}

/// For the root link's origin, in world axes.
pub const STATE_COLUMNS: [&str; 13] = [
    "x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz",
];

pub fn state_numbers(pose: &msg::Pose, twist: &msg::Twist) -> [f64; 13] {
    let (p, q, v, w) = (
        &pose.position,
        &pose.orientation,
        &twist.linear,
        &twist.angular,
    );
    [
        p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z,
    ]
}
