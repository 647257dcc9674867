//! What a world and its bodies were made from. A bag holds it, so that they can be made again with other values.

use crate::files::{Archive, Layer, Layers, Source};
use crate::spec::BodyBuilder;
use crate::{Body, InputError, World, check};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// Of the program that read the files. It is empty in a bag that holds none.
    pub version: String,
    /// The scenario's.
    pub name: String,
    pub description: String,
    /// Each `dotted.path=value`.
    pub settings: Vec<String>,
    pub(crate) scenario: Option<Source>,
    /// Besides the shipped ones.
    pub(crate) params: Vec<Source>,
    pub(crate) archive: Archive,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SpawnOrigin {
    /// Empty for a simple shape.
    pub model: String,
    pub pose: String,
    /// Each `path=value`, from the body's own keys.
    pub settings: Vec<String>,
    pub archive: Archive,
}

impl SpawnOrigin {
    /// Also returns warnings.
    pub fn build(mut self, world: &World, name: &str) -> Result<(Body, Vec<String>), InputError> {
        let label = format!("pose \"{}\"", self.pose);
        let placement = match check::parse_numbers(&self.pose).map_err(|cause| InputError::new(&label, cause))?[..] {
            [x, y, z] => json!({"position_m": [x, y, z]}),
            [x, y, z, qx, qy, qz, qw] => json!({"position_m": [x, y, z], "orientation": [qx, qy, qz, qw]}),
            _ => return Err(InputError::new(label, "expected \"x y z\" or \"x y z qx qy qz qw\"")),
        };
        let model = (!self.model.is_empty()).then(|| Layer::value("spawn".into(), json!({"model": self.model})));
        let layers = [Layer::value(label, placement)]
            .into_iter()
            .chain(model)
            .map(Ok)
            .chain(self.settings.iter().map(|setting| Layer::assignment(setting)));
        let layers = Layers(layers.collect::<Result<_, _>>()?);
        let mut builder = BodyBuilder::new(std::mem::take(&mut self.archive));
        let body = builder.build(world, name, layers)?;
        let (archive, warnings) = builder.finish();
        Ok((Body { origin: Some(Box::new(Self { archive, ..self })), ..body }, warnings))
    }
}
