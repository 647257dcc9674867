//! Bodies that are built after their world was.

use super::BodyBuilder;
use crate::files::{Archive, Layer, Layers, check_text_size, is_xacro};
use crate::world::SpawnOrigin;
use crate::{Body, InputError, World, parse_numbers};
use serde_json::json;
use std::path::Path;

impl World {
    /// Builds a body to spawn. `model` is a shipped name or a path, and `pose` is "x y z [qx qy qz qw]".
    /// Also returns warnings.
    pub fn new_body(
        &self,
        name: &str,
        model: &str,
        pose: &str,
    ) -> Result<(Body, Vec<String>), InputError> {
        SpawnOrigin {
            model: model.into(),
            pose: pose.into(),
            ..SpawnOrigin::default()
        }
        .build(self, name)
    }

    /// The same from the text of a URDF or of a model's YAML file. Xacro is refused, since expanding it runs Python.
    pub fn new_body_of_text(
        &self,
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
        SpawnOrigin {
            model: model.into(),
            pose: pose.into(),
            settings: Vec::new(),
            archive: Archive::of_model(model, text),
        }
        .build(self, name)
    }

    /// A model by itself, at the origin. Each of `settings` is `path=value`, from the model's own keys.
    pub fn body_of_model(
        &self,
        model: &str,
        settings: &[String],
    ) -> Result<(Body, Vec<String>), InputError> {
        let named = Ok(Layer::value(model.into(), json!({"model": model})));
        let layers = [named]
            .into_iter()
            .chain(settings.iter().map(|setting| Layer::assignment(setting)));
        let mut builder = BodyBuilder::new(Default::default());
        Ok((
            builder.build(self, "model", Layers(layers.collect::<Result<_, _>>()?))?,
            builder.finish().1,
        ))
    }
}

impl SpawnOrigin {
    /// Also returns warnings.
    pub fn build(mut self, world: &World, name: &str) -> Result<(Body, Vec<String>), InputError> {
        let label = format!("pose \"{}\"", self.pose);
        let placement =
            match parse_numbers(&self.pose).map_err(|cause| InputError::new(&label, cause))?[..] {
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
        let model = (!self.model.is_empty())
            .then(|| Layer::value("spawn".into(), json!({"model": self.model})));
        let layers = [Layer::value(label, placement)]
            .into_iter()
            .chain(model)
            .map(Ok)
            .chain(
                self.settings
                    .iter()
                    .map(|setting| Layer::assignment(setting)),
            );
        let layers = Layers(layers.collect::<Result<_, _>>()?);
        let mut builder = BodyBuilder::new(std::mem::take(&mut self.archive));
        let body = builder.build(world, name, layers)?;
        let (archive, warnings) = builder.finish();
        Ok((
            Body {
                origin: Some(Box::new(Self { archive, ..self })),
                ..body
            },
            warnings,
        ))
    }
}
