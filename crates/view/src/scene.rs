//! Describes everything that does not move, as JSON for the page.

use crate::trails::Trails;
use lodestone_model::{Body, Geometry, Mesh, Visual, World};
use lodestone_physics::{BodyId, LinkId, Pose};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Returns the scene of a world. `zones` holds what [`zones`] gave each time that they changed.
pub fn scene(world: &World, zones: &[Value], trails: &Trails) -> Value {
    let environment = &world.settings.environment;
    let bodies = world.bodies.iter().enumerate();
    json!({
        "name": world.origin.name,
        "description": world.origin.description,
        "up": environment.up,
        "has_ground": world.bodies.iter().any(|body| !body.mechanism.linkage.tyres.is_empty()),
        "bodies": Vec::from_iter(bodies.map(|(index, body)| body_json(body, index))),
        "meshes": drawn_meshes(world),
        "zones": zones,
        "trails": trails,
    })
}

/// Returns what the page needs to know to play a bag.
pub fn timeline(
    duration_s: f64,
    block_starts_s: impl Iterator<Item = f64>,
    was_cut_short: bool,
) -> Value {
    json!({
        "duration_s": duration_s,
        "block_starts_s": Vec::from_iter(block_starts_s),
        "was_cut_short": was_cut_short,
    })
}

/// Returns a world's keep-in and keep-out zones, as those that hold from `time_s` on.
pub fn zones(world: &World, time_s: f64) -> Value {
    json!({"time_s": time_s, "boxes": world.settings.environment.zones})
}

/// Returns the meshes that some body is drawn with, by their ids. Others only collide.
fn drawn_meshes(world: &World) -> BTreeMap<&str, &Mesh> {
    let mut meshes = BTreeMap::new();
    for visual in world.bodies.iter().flat_map(|body| &body.visuals) {
        if let Geometry::Mesh { id, .. } = &visual.geometry
            && let Some(mesh) = world.meshes().get(id)
        {
            meshes.insert(id.as_str(), &**mesh);
        }
    }
    meshes
}

fn body_json(body: &Body, index: usize) -> Value {
    let colour = body.colour(BodyId(index));
    let shape = |visual: Visual| {
        let geometry = match visual.geometry {
            // Where its file lay is not the page's business.
            Geometry::Mesh { id, scale, .. } => json!({"mesh": {"id": id, "scale": scale}}),
            other => json!(other),
        };
        let pose = pose_numbers(&visual.frame_from_shape);
        let colour = visual.colour.unwrap_or(colour);
        json!({"frame": visual.frame, "pose": pose, "geometry": geometry, "colour": colour})
    };
    // A coordinate frame on the root link is welded to it, so its pose is sent only once, here.
    let welds = body
        .frames
        .iter()
        .map(|frame| (frame.link == LinkId::ROOT).then(|| pose_numbers(&frame.link_from_frame)));
    json!({
        "name": body.name,
        "colour": colour,
        "is_scenery": body.is_scenery(),
        "com_m": body.mechanism.root().mass.com_m,
        "welds": Vec::from_iter(welds),
        "shapes": Vec::from_iter(body.drawn_shapes().into_iter().chain(body.drawn_coils()).map(shape)),
    })
}

/// Returns a pose as the page takes it: x, y, z, qx, qy, qz, qw.
pub fn pose_numbers(pose: &Pose) -> [f64; 7] {
    let p = pose.translation;
    let q = pose.rotation;
    [p.x, p.y, p.z, q.i, q.j, q.k, q.w]
}
