//! Draws the bodies that are known only by their motion: those of other programs' bags, and ghosts.

use crate::scene::pose_numbers;
use lodestone_physics::{Pose, Vec3};
use lodestone_record::poses::{BodyTrack, Track};
use serde_json::{Value, json};

/// The edge of the cube that stands for a body of unknown shape. It is that of an Astrobee.
const CUBE_EDGE_M: f64 = 0.32;
/// The colours of the bars along a cube's x, y and z, as on the page's compass.
const AXIS_COLOURS: [[f64; 4]; 3] = [
    [1.0, 0.42, 0.42, 1.0],
    [0.42, 0.86, 0.55, 1.0],
    [0.42, 0.66, 1.0, 1.0],
];
/// The colours that the bodies take in turn.
const COLOURS: [[f64; 4]; 5] = [
    [0.98, 0.55, 0.25, 1.0],
    [0.85, 0.92, 1.0, 1.0],
    [0.95, 0.5, 0.8, 1.0],
    [0.7, 0.92, 0.4, 1.0],
    [0.6, 0.55, 1.0, 1.0],
];
/// A body is still drawn this long beyond the ends of its track, since sources seldom end together.
const LINGER_S: f64 = 0.5;
/// The most samples in a body's trail.
const MAX_TRAIL_SAMPLES: usize = 4000;

/// Returns the pose in which a body is drawn at a time, or `None` if it is not there.
pub fn drawn_pose(track: &Track, time_s: f64) -> Option<[f64; 7]> {
    let is_there = track.covers(time_s, LINGER_S);
    is_there.then(|| pose_numbers(&track.state_at(time_s).pose))
}

/// Adds a body to a scene. If it is a ghost, `ghost_of` is the name of its bag.
pub fn add_to_scene(scene: &mut Value, body: &BodyTrack, ghost_of: Option<&str>) {
    let Some(bodies) = scene["bodies"].as_array_mut() else {
        return;
    };
    let colour = COLOURS[bodies.len() % COLOURS.len()];
    let namesake = bodies.iter().find(|other| other["name"] == body.name);
    let (welds, shapes) = match namesake.and_then(|other| root_shapes(other, colour)) {
        Some(found) => found,
        None => (json!([null]), cube_shapes(colour)),
    };
    let name = match ghost_of {
        Some(bag) => format!("{} ({bag})", body.name),
        None => body.name.clone(),
    };
    bodies.push(json!({
        "name": name,
        "colour": colour,
        "is_scenery": false,
        "is_ghost": ghost_of.is_some(),
        "com_m": Vec3::zeros(),
        "welds": welds,
        "shapes": shapes,
        "trail": trail(&body.track),
    }));
}

/// Returns the frames of a scene's body, and the shapes of its root link in another colour. The other
/// links are left out, because a track says nothing of joints.
fn root_shapes(body: &Value, colour: [f64; 4]) -> Option<(Value, Vec<Value>)> {
    let welds = &body["welds"];
    let is_on_root = |shape: &Value| {
        let frame = shape["frame"].as_u64();
        frame.is_some_and(|frame| frame == 0 || !welds[frame as usize].is_null())
    };
    let mut shapes = body["shapes"].as_array()?.clone();
    shapes.retain(is_on_root);
    for shape in &mut shapes {
        shape["colour"] = json!(colour);
    }
    (!shapes.is_empty()).then(|| (welds.clone(), shapes))
}

/// Returns a cube, with a bar along each of its axes to show its attitude.
fn cube_shapes(colour: [f64; 4]) -> Vec<Value> {
    let cuboid = |centre_m: Vec3, size_m: Vec3, colour: [f64; 4]| {
        let pose = pose_numbers(&Pose::from(centre_m));
        json!({"frame": 0, "pose": pose, "geometry": {"box": {"size_m": size_m}}, "colour": colour})
    };
    let mut shapes = vec![cuboid(Vec3::zeros(), Vec3::repeat(CUBE_EDGE_M), colour)];
    for (axis, axis_colour) in AXIS_COLOURS.into_iter().enumerate() {
        let mut size_m = Vec3::repeat(CUBE_EDGE_M / 16.0);
        size_m[axis] = CUBE_EDGE_M / 2.0;
        shapes.push(cuboid(
            Vec3::ith(axis, 0.75 * CUBE_EDGE_M),
            size_m,
            axis_colour,
        ));
    }
    shapes
}

/// Returns the times and the positions of a track, thinned evenly.
fn trail(track: &Track) -> Vec<(f64, Vec3)> {
    let stride = track.samples().len().div_ceil(MAX_TRAIL_SAMPLES);
    let samples = track.samples().iter().step_by(stride);
    samples
        .map(|sample| (sample.time_s, sample.state.pose.translation.vector))
        .collect()
}
