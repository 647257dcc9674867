//! Builds bodies for a world that exists already. Each function also returns its warnings.

use super::BodyBuilder;
use lodestone_files::{ReadFiles, is_xacro};
use lodestone_input::{InputError, Layer, Layers, check_text_size, parse_numbers};
use lodestone_model::{Archive, Body, SpawnOrigin, World};
use serde_json::json;
use std::path::Path;

/// Builds a body to spawn, and returns it with its warnings. `model` is a shipped name or a path,
/// and `pose` is "x y z [qx qy qz qw]".
pub fn spawn_body_from_model(
    world: &World,
    name: &str,
    model: &str,
    pose: &str,
) -> Result<(Body, Vec<String>), InputError> {
    let origin = SpawnOrigin {
        model: model.into(),
        pose: pose.into(),
        ..SpawnOrigin::default()
    };
    build_spawn(origin, world, name)
}

/// Builds a body to spawn from the text of a URDF or of a model's YAML file, and returns it with
/// its warnings. Xacro is refused, since expanding it runs Python.
pub fn spawn_body_from_text(
    world: &World,
    name: &str,
    text: &str,
    pose: &str,
) -> Result<(Body, Vec<String>), InputError> {
    check_text_size(text).map_err(|cause| InputError::new("the model's text", cause))?;
    let is_xml = text
        .trim_start_matches('\u{feff}')
        .trim_start()
        .starts_with('<');
    let model = if is_xml {
        "resource.urdf"
    } else {
        "resource.yaml"
    };
    if is_xacro(Path::new(model), text) {
        let cause = "xacro is not taken as text, since it runs Python; \
                     send the URDF that `xacro FILE` prints, or give the file's path in `uri`";
        return Err(InputError::new("resource_string", cause));
    }
    let origin = SpawnOrigin {
        model: model.into(),
        pose: pose.into(),
        settings: Vec::new(),
        archive: Archive::with_model_text(model, text),
    };
    build_spawn(origin, world, name)
}

/// Builds a model by itself at the world's origin, and returns it with its warnings. Each of
/// `settings` is `path=value`, where the path starts at the model's keys.
pub fn load_model(
    world: &World,
    model: &str,
    settings: &[String],
) -> Result<(Body, Vec<String>), InputError> {
    let mut layers = vec![Layer::from_value(model.into(), json!({"model": model}))];
    for setting in settings {
        layers.push(Layer::assignment(setting)?);
    }
    let mut builder = BodyBuilder::new(Archive::default());
    let body = builder.build(world, "model", Layers(layers))?;
    Ok((body, Vec::from_iter(builder.warnings)))
}

/// Builds the body that `origin` describes, and returns it with its warnings. The body keeps
/// `origin` and the files that were read, so that a rerun can build it again.
pub fn build_spawn(
    mut origin: SpawnOrigin,
    world: &World,
    name: &str,
) -> Result<(Body, Vec<String>), InputError> {
    let mut layers = vec![pose_layer(&origin.pose)?];
    if !origin.model.is_empty() {
        layers.push(Layer::from_value(
            "spawn".into(),
            json!({"model": origin.model}),
        ));
    }
    for setting in &origin.settings {
        layers.push(Layer::assignment(setting)?);
    }
    let mut builder = BodyBuilder::new(origin.archive);
    let mut body = builder.build(world, name, Layers(layers))?;
    origin.archive = builder.models.archive;
    body.origin = Some(Box::new(origin));
    Ok((body, Vec::from_iter(builder.warnings)))
}

fn pose_layer(pose: &str) -> Result<Layer, InputError> {
    let label = format!("pose \"{pose}\"");
    let numbers = parse_numbers(pose).map_err(|cause| InputError::new(&label, cause))?;
    let keys = match numbers.len() {
        3 => json!({"position_m": numbers}),
        7 => json!({"position_m": numbers[..3], "orientation": numbers[3..]}),
        _ => {
            let cause = "expected \"x y z\" or \"x y z qx qy qz qw\"";
            return Err(InputError::new(label, cause));
        }
    };
    Ok(Layer::from_value(label, keys))
}
