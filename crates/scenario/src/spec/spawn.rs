//! Bodies that are built after their world was.

use super::BodyBuilder;
use lodestone_files::{ReadFiles, is_xacro};
use lodestone_input::{InputError, Layer, Layers, check_text_size, parse_numbers};
use lodestone_model::{Archive, Body, SpawnOrigin, World};
use serde_json::json;
use std::path::Path;

/// Builds a body to spawn. `model` is a shipped name or a path, and `pose` is "x y z [qx qy qz qw]".
/// Also returns warnings.
pub fn new_body(
    world: &World,
    name: &str,
    model: &str,
    pose: &str,
) -> Result<(Body, Vec<String>), InputError> {
    build_spawn(
        SpawnOrigin {
            model: model.into(),
            pose: pose.into(),
            ..SpawnOrigin::default()
        },
        world,
        name,
    )
}

/// The same from the text of a URDF or of a model's YAML file. Xacro is refused, since expanding it runs Python.
pub fn new_body_of_text(
    world: &World,
    name: &str,
    text: &str,
    pose: &str,
) -> Result<(Body, Vec<String>), InputError> {
    check_text_size(text).map_err(|cause| InputError::new("the model's text", cause))?;
    let model = if text
        .trim_start_matches('\u{feff}')
        .trim_start()
        .starts_with('<')
    {
        "resource.urdf"
    } else {
        "resource.yaml"
    };
    if is_xacro(Path::new(model), text) {
        let cause = "xacro is not taken as text, since it runs Python; \
                         send the URDF that `xacro FILE` prints, or give the file's path in `uri`";
        return Err(InputError::new("resource_string", cause));
    }
    build_spawn(
        SpawnOrigin {
            model: model.into(),
            pose: pose.into(),
            settings: Vec::new(),
            archive: Archive::of_model(model, text),
        },
        world,
        name,
    )
}

/// A model by itself, at the origin. Each of `settings` is `path=value`, from the model's own keys.
pub fn body_of_model(
    world: &World,
    model: &str,
    settings: &[String],
) -> Result<(Body, Vec<String>), InputError> {
    let named = Ok(Layer::value(model.into(), json!({"model": model})));
    let layers = [named]
        .into_iter()
        .chain(settings.iter().map(|setting| Layer::assignment(setting)));
    let mut builder = BodyBuilder::new(Default::default());
    Ok((
        builder.build(world, "model", Layers(layers.collect::<Result<_, _>>()?))?,
        builder.finish().1,
    ))
}

/// Also returns warnings.
pub fn build_spawn(
    mut origin: SpawnOrigin,
    world: &World,
    name: &str,
) -> Result<(Body, Vec<String>), InputError> {
    let label = format!("pose \"{}\"", origin.pose);
    let placement =
        match parse_numbers(&origin.pose).map_err(|cause| InputError::new(&label, cause))?[..] {
            [x, y, z] => json!({"position_m": [x, y, z]}),
            [x, y, z, qx, qy, qz, qw] => {
                json!({"position_m": [x, y, z], "orientation": [qx, qy, qz, qw]})
            }
            _ => {
                return Err(InputError::new(
                    label,
                    "expected \"x y z\" or \"x y z qx qy qz qw\"",
                ));
            }
        };
    let model = (!origin.model.is_empty())
        .then(|| Layer::value("spawn".into(), json!({"model": origin.model})));
    let layers = [Layer::value(label, placement)]
        .into_iter()
        .chain(model)
        .map(Ok)
        .chain(
            origin
                .settings
                .iter()
                .map(|setting| Layer::assignment(setting)),
        );
    let layers = Layers(layers.collect::<Result<_, _>>()?);
    let mut builder = BodyBuilder::new(std::mem::take(&mut origin.archive));
    let body = builder.build(world, name, layers)?;
    let (archive, warnings) = builder.finish();
    Ok((
        Body {
            origin: Some(Box::new(SpawnOrigin { archive, ..origin })),
            ..body
        },
        warnings,
    ))
}
