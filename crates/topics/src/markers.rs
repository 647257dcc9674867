//! The topics under `/markers`, which RViz and Foxglove draw.

use super::convert::{header, point, pose, vector};
use super::{WORLD_FRAME, emff};
use lodestone_flight::Keep;
use lodestone_input::file_url;
use lodestone_messages::builtin_interfaces::{Duration, Time};
use lodestone_messages::std_msgs::ColorRGBA;
use lodestone_messages::visualization_msgs::{Marker, MarkerArray};
use lodestone_model::{Body, Geometry, Visual, World};
use lodestone_physics::{Pose, Vec3, with_body_ids};
use lodestone_sim::{FinishedTick, Tick};
use std::f64::consts::TAU;

// A marker's types and actions.
const ARROW: i32 = 0;
const CUBE: i32 = 1;
const SPHERE: i32 = 2;
const CYLINDER: i32 = 3;
const LINE_STRIP: i32 = 4;
const LINE_LIST: i32 = 5;
const SPHERE_LIST: i32 = 7;
const MESH_RESOURCE: i32 = 10;
const TRIANGLE_LIST: i32 = 11;
const DELETE_ALL: i32 = 3;

const RING_SEGMENTS: u32 = 48;
/// The most triangle corners that the markers of all meshes hold together. Beyond it a marker names
/// its mesh's file instead.
const MAX_CORNERS: usize = 300_000;
/// How long a contact is drawn: long enough to see a bounce that took a millisecond.
const CONTACT_LIFETIME: Duration = Duration {
    sec: 0,
    nanosec: 250_000_000,
};

const COIL_FORCE: [f64; 4] = [0.85, 0.4, 0.95, 1.0];
const FAN_FORCE: [f64; 4] = [0.3, 0.9, 0.9, 1.0];
const CONTACT: [f64; 4] = [1.0, 0.3, 0.25, 1.0];
const KEEP_IN: [f64; 4] = [0.3, 0.85, 0.5, 0.08];
const KEEP_OUT: [f64; 4] = [1.0, 0.3, 0.25, 0.3];
const CLUTTER: [f64; 4] = [0.3, 0.55, 1.0, 0.2];

/// Returns the arrow that shows a force. Forces run from millinewtons to kilonewtons, so an arrow
/// grows by a tenth of a metre for each factor of ten.
pub fn force_arrow_m(force_n: Vec3) -> Vec3 {
    force_n.try_normalize(0.0).unwrap_or_default() * 0.1 * (force_n.norm() / 1e-5).log10().max(0.0)
}

/// Returns a marker of unit size at the origin of the world frame.
fn marker(now: &Time, ns: &str, id: usize, r#type: i32, colour: [f64; 4]) -> Marker {
    let [r, g, b, a] = colour.map(|part| part as f32);
    Marker {
        header: header(now, WORLD_FRAME),
        ns: ns.into(),
        id: id as i32,
        r#type,
        pose: pose(&Pose::identity()),
        scale: vector(Vec3::repeat(1.0)),
        color: ColorRGBA { r, g, b, a },
        ..Marker::default()
    }
}

/// Returns an array that clears the topic's earlier markers, and then draws these.
fn replacing(now: &Time, markers: impl IntoIterator<Item = Marker>) -> MarkerArray {
    let clear = Marker {
        action: DELETE_ALL,
        ..marker(now, "", 0, CUBE, [0.0; 4])
    };
    MarkerArray {
        markers: [clear].into_iter().chain(markers).collect(),
    }
}

/// Returns a marker for each of the `visuals` of each body. A marker is locked to its link's frame,
/// so that it need be sent only once.
pub fn shapes(world: &World, now: &Time, visuals: impl Fn(&Body) -> Vec<Visual>) -> MarkerArray {
    let mut markers = Vec::new();
    let mut corners_left = MAX_CORNERS;
    for (index, body) in with_body_ids(&world.bodies) {
        for (id, visual) in visuals(body).into_iter().enumerate() {
            let colour = visual.colour.unwrap_or(body.colour(index));
            let mut shape = marker(now, &body.name, id, CUBE, colour);
            shape.header.frame_id = body.frame_id(visual.frame);
            let (r#type, scale) = match visual.geometry {
                Geometry::Box { size_m } => (CUBE, size_m),
                Geometry::Sphere { radius_m } => (SPHERE, Vec3::repeat(2.0 * radius_m)),
                Geometry::Cylinder { radius_m, length_m } => (
                    CYLINDER,
                    Vec3::new(2.0 * radius_m, 2.0 * radius_m, length_m),
                ),
                Geometry::Ring {
                    radius_m,
                    tube_radius_m,
                } => {
                    let angles = (0..=RING_SEGMENTS)
                        .map(|step| TAU * f64::from(step) / f64::from(RING_SEGMENTS));
                    shape.points = angles
                        .map(|angle| point(Vec3::new(0.0, angle.cos(), angle.sin()) * radius_m))
                        .collect();
                    (LINE_STRIP, Vec3::x() * 2.0 * tube_radius_m)
                }
                Geometry::Mesh { id, scale, path } => {
                    if corners_left > 0
                        && let Some(mesh) = world.meshes().get(&id)
                    {
                        let corners = mesh.corners();
                        corners_left = corners_left.saturating_sub(corners.len());
                        shape.points = corners
                            .into_iter()
                            .map(|corner| point(corner.component_mul(&scale)))
                            .collect();
                        (TRIANGLE_LIST, Vec3::repeat(1.0))
                    } else {
                        shape.mesh_resource = file_url(&path);
                        (MESH_RESOURCE, scale)
                    }
                }
            };
            markers.push(Marker {
                r#type,
                scale: vector(scale),
                pose: pose(&visual.frame_from_shape),
                frame_locked: true,
                ..shape
            });
        }
    }
    replacing(now, markers)
}

/// Returns a box for each zone.
pub fn zones(world: &World, now: &Time) -> MarkerArray {
    let mut boxes = Vec::new();
    for (name, zone) in &world.settings.environment.zones {
        let colour = match zone.keep {
            Keep::In => KEEP_IN,
            Keep::Out => KEEP_OUT,
            Keep::Clutter => CLUTTER,
        };
        boxes.push(Marker {
            pose: pose(&((zone.from_m + zone.to_m) / 2.0).into()),
            scale: vector((zone.to_m - zone.from_m).abs()),
            frame_locked: true,
            ..marker(now, name, 0, CUBE, colour)
        });
    }
    replacing(now, boxes)
}

/// Returns arrows for the coils' and the fans' force on each body, from its centre of mass.
pub fn forces(finished: FinishedTick, now: &Time) -> MarkerArray {
    let FinishedTick { world, tick, .. } = finished;
    let mut arrows = Vec::new();
    for (id, (body, state)) in with_body_ids(world.bodies.iter().zip(&tick.states)) {
        let (com, _) = state.root().point_motion(body.mechanism.root().mass.com_m);
        let mut add_arrow = |ns: &str, force_n: Vec3, colour: [f64; 4]| {
            let arrow = force_arrow_m(force_n);
            if arrow != Vec3::zeros() {
                arrows.push(Marker {
                    points: vec![point(com), point(com + arrow)],
                    // The shaft's and the head's diameters. The head's length is left to the viewer.
                    scale: vector(Vec3::new(0.016, 0.045, 0.0)),
                    ..marker(now, ns, id.0, ARROW, colour)
                });
            }
        };
        if body.is_magnetic() {
            let load = emff::coil_load(world, tick, &finished.answers.emff, id);
            add_arrow("coils", load.force, COIL_FORCE);
        }
        if let Some(vehicle) = body.vehicle() {
            let load = vehicle.propulsion().wrench(&state.fans, Vec3::zeros());
            add_arrow("fans", state.pose.rotation * load.force, FAN_FORCE);
        }
    }
    replacing(now, arrows)
}

/// Returns markers for the contact points, and for the force at each on the second body.
pub fn contacts(tick: &Tick, now: &Time) -> MarkerArray {
    let list = |ns, r#type, size_m: Vec3, points: Vec<Vec3>| Marker {
        points: points.into_iter().map(point).collect(),
        scale: vector(size_m),
        lifetime: CONTACT_LIFETIME,
        ..marker(now, ns, 0, r#type, CONTACT)
    };
    let points = tick.last_step.points.iter();
    let lines = points
        .clone()
        .flat_map(|point| [point.position, point.position + force_arrow_m(point.force)]);
    let dots = list(
        "points",
        SPHERE_LIST,
        Vec3::repeat(0.03),
        points.map(|point| point.position).collect(),
    );
    MarkerArray {
        markers: vec![
            dots,
            list("forces", LINE_LIST, Vec3::x() * 0.006, lines.collect()),
        ],
    }
}
