//! `/markers/…`: what RViz and Foxglove draw.

use super::convert::{header, point, pose, vector};
use super::{WORLD_FRAME, emff};
use lodestone_flight::Keep;
use lodestone_input::file_address;
use lodestone_messages::builtin_interfaces::{Duration, Time};
use lodestone_messages::std_msgs::ColorRGBA;
use lodestone_messages::visualization_msgs::{Marker, MarkerArray};
use lodestone_model::{Body, Geometry, Visual, World};
use lodestone_physics::{Pose, Vec3, with_body_ids};
use lodestone_sim::{Finished, Tick};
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
/// Of all meshes together. Beyond it a marker names the mesh's file, and does not hold it.
const MAX_CORNERS: usize = 300_000;
/// Long enough to see a bounce that took a millisecond.
const CONTACT_LIFETIME: Duration = Duration {
    sec: 0,
    nanosec: 250_000_000,
};

const COIL_FORCE: [f64; 4] = [0.85, 0.4, 0.95, 1.0];
const FAN_FORCE: [f64; 4] = [0.3, 0.9, 0.9, 1.0];
const CONTACT: [f64; 4] = [1.0, 0.3, 0.25, 1.0];
const KEEP_IN: [f64; 4] = [0.3, 0.85, 0.5, 0.08];
const KEEP_OUT: [f64; 4] = [1.0, 0.3, 0.25, 0.3];

/// Forces run from millinewtons to kilonewtons, so an arrow grows by a tenth of a metre for each factor of ten.
pub fn force_arrow_m(force_n: Vec3) -> Vec3 {
    force_n.try_normalize(0.0).unwrap_or_default() * 0.1 * (force_n.norm() / 1e-5).log10().max(0.0)
}

fn marker(
    now: &Time,
    frame_id: String,
    ns: &str,
    id: usize,
    r#type: i32,
    colour: [f64; 4],
) -> Marker {
    let [r, g, b, a] = colour.map(|part| part as f32);
    Marker {
        header: header(now, frame_id),
        ns: ns.into(),
        id: id as i32,
        r#type,
        pose: pose(&Pose::identity()),
        scale: vector(Vec3::repeat(1.0)),
        color: ColorRGBA { r, g, b, a },
        ..Marker::default()
    }
}

/// They take the place of those that the topic had before.
fn replacing(now: &Time, markers: impl Iterator<Item = Marker>) -> MarkerArray {
    let clear = Marker {
        action: DELETE_ALL,
        ..marker(now, WORLD_FRAME.into(), "", 0, CUBE, [0.0; 4])
    };
    MarkerArray {
        markers: [clear].into_iter().chain(markers).collect(),
    }
}

/// Each is locked to its link's frame, so that it need be sent only once.
pub fn shapes(world: &World, now: &Time, looks: impl Fn(&Body) -> Vec<Visual>) -> MarkerArray {
    let (mut markers, mut corners_left) = (Vec::new(), MAX_CORNERS);
    for (index, body) in with_body_ids(&world.bodies) {
        for (id, visual) in looks(body).into_iter().enumerate() {
            let colour = visual.colour.unwrap_or(body.colour(index));
            let mut own = marker(
                now,
                body.frame_id(visual.frame),
                &body.name,
                id,
                CUBE,
                colour,
            );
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
                    own.points = angles
                        .map(|angle| point(Vec3::new(0.0, angle.cos(), angle.sin()) * radius_m))
                        .collect();
                    (LINE_STRIP, Vec3::x() * 2.0 * tube_radius_m)
                }
                Geometry::Mesh { id, scale, path } => {
                    let corners = world
                        .meshes()
                        .get(&id)
                        .filter(|_| corners_left > 0)
                        .map(|mesh| mesh.corners());
                    if let Some(corners) = corners {
                        corners_left = corners_left.saturating_sub(corners.len());
                        own.points = corners
                            .into_iter()
                            .map(|corner| point(corner.component_mul(&scale)))
                            .collect();
                        (TRIANGLE_LIST, Vec3::repeat(1.0))
                    } else {
                        own.mesh_resource = file_address(&path);
                        (MESH_RESOURCE, scale)
                    }
                }
            };
            markers.push(Marker {
                r#type,
                scale: vector(scale),
                pose: pose(&visual.frame_from_shape),
                frame_locked: true,
                ..own
            });
        }
    }
    replacing(now, markers.into_iter())
}

pub fn zones(world: &World, now: &Time) -> MarkerArray {
    let boxes = world
        .settings
        .environment
        .zones
        .iter()
        .map(|(name, zone)| Marker {
            pose: pose(&((zone.from_m + zone.to_m) / 2.0).into()),
            scale: vector((zone.to_m - zone.from_m).abs()),
            frame_locked: true,
            ..marker(
                now,
                WORLD_FRAME.into(),
                name,
                0,
                CUBE,
                if zone.keep == Keep::In {
                    KEEP_IN
                } else {
                    KEEP_OUT
                },
            )
        });
    replacing(now, boxes)
}

/// The coils' and the fans' force on each body, from its centre of mass.
pub fn forces(finished: Finished, now: &Time) -> MarkerArray {
    let (Finished { world, tick, .. }, mut arrows) = (finished, Vec::new());
    for (index, (body, state)) in with_body_ids(world.bodies.iter().zip(&tick.states)) {
        let com = state.root().point(body.mechanism.root().mass.com_m).0;
        let fans = body.vehicle.as_ref().map(|vehicle| {
            state.pose.rotation
                * vehicle
                    .propulsion()
                    .wrench(&state.fans, Vec3::zeros())
                    .force
        });
        let is_magnetic = !(body.coils.is_empty() && body.devices.magnets.is_empty());
        let coils = Some(&finished.answers.emff)
            .filter(|_| is_magnetic)
            .map(|own| emff::coil_load(world, tick, own, index).force);
        for (ns, force, colour) in [("coils", coils, COIL_FORCE), ("fans", fans, FAN_FORCE)] {
            let arrow = force
                .map(force_arrow_m)
                .filter(|arrow| *arrow != Vec3::zeros());
            arrows.extend(arrow.map(|arrow| Marker {
                points: vec![point(com), point(com + arrow)],
                // The shaft's and the head's diameters; the head's length is left to the viewer.
                scale: vector(Vec3::new(0.016, 0.045, 0.0)),
                ..marker(now, WORLD_FRAME.into(), ns, index.0, ARROW, colour)
            }));
        }
    }
    replacing(now, arrows.into_iter())
}

/// The points, and the force at each on the second body.
pub fn contacts(tick: &Tick, now: &Time) -> MarkerArray {
    let list = |ns, r#type, size_m: Vec3, points: Vec<Vec3>| Marker {
        points: points.into_iter().map(point).collect(),
        scale: vector(size_m),
        lifetime: CONTACT_LIFETIME,
        ..marker(now, WORLD_FRAME.into(), ns, 0, r#type, CONTACT)
    };
    let points = tick.contacts.points.iter();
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
