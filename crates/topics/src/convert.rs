//! Converts the simulation's quantities into the parts of ROS messages.

use super::WORLD_FRAME;
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs as msg;
use lodestone_messages::std_msgs::Header;
use lodestone_model::{Body, World};
use lodestone_physics::{LinkState, MassProperties, Pose, Vec3, Wrench};

/// Returns the simulated time at which a tick starts.
pub fn stamp(world: &World, tick: u64) -> Time {
    time(tick * world.tick_ns)
}

/// Converts nanoseconds of simulated time into a ROS time.
pub(crate) fn time(time_ns: u64) -> Time {
    Time {
        sec: (time_ns / 1_000_000_000) as i32,
        nanosec: (time_ns % 1_000_000_000) as u32,
    }
}

/// Returns a header with this time and frame.
pub fn header(stamp: &Time, frame_id: impl Into<String>) -> Header {
    Header {
        stamp: stamp.clone(),
        frame_id: frame_id.into(),
    }
}

/// Returns the name in `/tf` of a body's root link.
pub fn body_frame(body: &Body) -> String {
    body.frame_id(0)
}

/// Converts a vector into a `Vector3` message.
pub fn vector(vector: Vec3) -> msg::Vector3 {
    msg::Vector3 {
        x: vector.x,
        y: vector.y,
        z: vector.z,
    }
}

/// Converts a position into a `Point` message.
pub fn point(point: Vec3) -> msg::Point {
    msg::Point {
        x: point.x,
        y: point.y,
        z: point.z,
    }
}

/// Converts a pose into a `Pose` message.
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

/// Returns a `Twist` message with these linear and angular parts.
pub fn twist(linear: Vec3, angular: Vec3) -> msg::Twist {
    msg::Twist {
        linear: vector(linear),
        angular: vector(angular),
    }
}

/// Converts a force and a torque into a `Wrench` message.
pub fn wrench(wrench: Wrench) -> msg::Wrench {
    msg::Wrench {
        force: vector(wrench.force),
        torque: vector(wrench.torque),
    }
}

/// Returns the transform that places a child frame in the header's frame.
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

/// Returns a link's pose in the world frame, with its time.
pub fn stamped_pose(stamp: &Time, state: &LinkState) -> msg::PoseStamped {
    msg::PoseStamped {
        header: header(stamp, WORLD_FRAME),
        pose: pose(&state.pose),
    }
}

/// Returns a link's [`nasa_twist`], with its time.
pub fn stamped_twist(stamp: &Time, state: &LinkState) -> msg::TwistStamped {
    msg::TwistStamped {
        header: header(stamp, WORLD_FRAME),
        twist: nasa_twist(state),
    }
}

/// Returns a link's velocity in NASA's convention: linear in world axes, angular in body axes.
pub fn nasa_twist(state: &LinkState) -> msg::Twist {
    twist(
        state.velocity,
        state.pose.rotation.inverse_transform_vector(&state.omega),
    )
}

/// Converts mass properties into an `Inertia` message.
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

/// Returns a wrench in world axes, with its time.
pub fn stamped_wrench(stamp: &Time, in_world_axes: Wrench) -> msg::WrenchStamped {
    msg::WrenchStamped {
        header: header(stamp, WORLD_FRAME),
        wrench: wrench(in_world_axes),
    }
}

/// The names of the numbers of a body's state: the pose and the velocity of the root link's origin,
/// in world axes.
pub const STATE_COLUMNS: [&str; 13] = [
    "x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz",
];

/// Returns a pose and a twist as numbers, in the order of [`STATE_COLUMNS`].
pub fn state_numbers(pose: &msg::Pose, twist: &msg::Twist) -> [f64; 13] {
    let msg::Pose {
        position: p,
        orientation: q,
    } = pose;
    let msg::Twist {
        linear: v,
        angular: w,
    } = twist;
    [
        p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z,
    ]
}
