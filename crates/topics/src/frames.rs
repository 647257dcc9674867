//! The frames of `/tf` and `/tf_static`.

use super::convert::{body_frame, header, transform};
use super::{WORLD_FRAME, sensors};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::TransformStamped;
use lodestone_messages::tf2_msgs::TFMessage;
use lodestone_model::{Body, World};
use lodestone_physics::contact::{Latch, Mount};
use lodestone_physics::{BodyState, LinkId, Pose, Vec3, pose_from_rotation, shortest_rotation};
use lodestone_sim::Tick;

/// The world's frame turned so that its z is up, which RViz takes for granted. The name is NASA's.
const UPRIGHT_FRAME: &str = "rviz";

/// Returns the frames of each body's root and moving links, and then those of the range sensors.
pub fn moving_frames(world: &World, tick: &Tick, now: &Time) -> TFMessage {
    let mut transforms = Vec::new();
    for (id, body) in world.present() {
        moving_body_frames(&mut transforms, body, &tick.states[id], now);
    }
    let readings = tick.navigation_readings.iter();
    transforms
        .extend(readings.filter_map(|readings| sensors::beam_frame(world, tick, readings, now)));
    TFMessage { transforms }
}

/// Returns the frames of sensors, latches and links welded to a root, and then the upright frame.
pub fn static_frames(world: &World, tick: &Tick, now: &Time) -> TFMessage {
    let mut transforms = Vec::new();
    for (id, body) in world.present() {
        static_body_frames(&mut transforms, world, body, now);
        for (name, mount) in sensors::mounts(body, id, tick) {
            transforms.push(mount_transform(body, name, &mount, now));
        }
    }
    let upright = pose_from_rotation(shortest_rotation(
        Vec3::z(),
        world.settings.environment.up,
        Vec3::x(),
    ));
    let parent = header(now, WORLD_FRAME);
    transforms.push(transform(parent, UPRIGHT_FRAME.into(), &upright));
    TFMessage { transforms }
}

/// Adds the frames of one body's root and moving links to `transforms`.
pub fn moving_body_frames(
    transforms: &mut Vec<TransformStamped>,
    body: &Body,
    state: &BodyState,
    now: &Time,
) {
    let parent = header(now, WORLD_FRAME);
    transforms.push(transform(parent, body_frame(body), &state.pose));
    if body.mechanism.links.len() > 1 {
        let links = body.mechanism.link_states(state);
        let root_from_world = state.pose.inverse();
        for (index, frame) in body.frames.iter().enumerate() {
            if frame.link != LinkId::ROOT {
                let root_from_link = root_from_world * links[frame.link.0].pose;
                transforms.push(link_transform(body, index, &root_from_link, now));
            }
        }
    }
}

/// Adds the frames of one body's latches, berths and links welded to its root to `transforms`.
pub fn static_body_frames(
    transforms: &mut Vec<TransformStamped>,
    world: &World,
    body: &Body,
    now: &Time,
) {
    // The root is `<ns>/body`, and its name in the URDF is a second frame in the same place.
    if let Some(root) = body.frames.first()
        && root.name != "body"
    {
        let alias = [&body.name, "/", &root.name].concat();
        let parent = header(now, body_frame(body));
        transforms.push(transform(parent, alias, &Pose::identity()));
    }
    for latch in &body.mechanism.docking.latches {
        let name = format!("{}/{}", body.name, latch.name);
        for (suffix, seat_from_robot) in berth_poses(world, latch).into_iter().flatten() {
            let mut mount = latch.mount;
            mount.link_from_frame *= seat_from_robot;
            transforms.push(mount_transform(
                body,
                format!("{name}/{suffix}"),
                &mount,
                now,
            ));
        }
        if body.frame(&latch.name).is_err() {
            transforms.push(mount_transform(body, name, &latch.mount, now));
        }
    }
    for (index, frame) in body.frames.iter().enumerate().skip(1) {
        if frame.link == LinkId::ROOT {
            transforms.push(link_transform(body, index, &Pose::identity(), now));
        }
    }
}

/// Returns NASA's names for the poses of a robot that is docked in a berth and that approaches it,
/// each with that pose relative to the berth. They are for the first robot that fits the berth.
fn berth_poses(world: &World, latch: &Latch) -> Option<[(&'static str, Pose); 2]> {
    latch.berth?;
    world.robots().find_map(|(_, robot, vehicle)| {
        let mut ports = robot.mechanism.docking.ports.iter();
        let port = ports.find(|port| port.fits == latch.fits && port.mount.link == LinkId::ROOT)?;
        let complete = port.mount.link_from_frame.inverse();
        let backed_off = Pose::from(Vec3::x() * vehicle.params.docking.approach_m);
        Some([("complete", complete), ("approach", backed_off * complete)])
    })
}

/// Returns the frame `name` of something that is mounted on a body, under its URDF link.
fn mount_transform(body: &Body, name: String, mount: &Mount, now: &Time) -> TransformStamped {
    let on_part = body.frames[mount.part].link_from_frame.inverse() * mount.link_from_frame;
    transform(header(now, body.frame_id(mount.part)), name, &on_part)
}

/// Returns one of the frames of a body's URDF, under the body's root.
fn link_transform(
    body: &Body,
    frame: usize,
    root_from_link: &Pose,
    now: &Time,
) -> TransformStamped {
    transform(
        header(now, body_frame(body)),
        body.frame_id(frame),
        &(root_from_link * body.frames[frame].link_from_frame),
    )
}
