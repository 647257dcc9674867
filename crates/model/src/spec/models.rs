//! Follows `model:` from file to file, down to a URDF or a shape.

use crate::error::Fault;
use crate::files::urdf::{self, Structure};
use crate::files::{Kind, Layer, Layers, Source};
use crate::{InputError, check};
use std::collections::BTreeMap;

const MAX_CHAIN: usize = 8;

/// The URDF nearest the top of a chain of models, and their YAML files from the bottom up.
#[derive(Clone, Default)]
pub struct Model {
    pub structure: Option<Structure>,
    pub layers: Vec<Layer>,
}

/// Reads each model once, however many bodies use it.
#[derive(Default)]
pub struct Models(BTreeMap<String, Model>);

impl Models {
    /// The model that `user`'s `model` key names; an empty one if it has no such key.
    pub fn named_by(&mut self, user: &Layers) -> Result<Model, InputError> {
        self.follow(user, 0)
    }

    pub fn warnings(&self) -> Vec<String> {
        let structures = self.0.values().filter_map(|model| model.structure.as_ref());
        let mut warnings: Vec<String> = structures.flat_map(|structure| structure.warnings.clone()).collect();
        warnings.sort();
        warnings.dedup();
        warnings
    }

    fn follow(&mut self, user: &Layers, depth: usize) -> Result<Model, InputError> {
        let refuse = |cause: String| user.blame(&Fault::new("model", cause));
        let name = match &user.merged()?["model"] {
            serde_json::Value::Null => return Ok(Model::default()),
            serde_json::Value::String(name) if depth < MAX_CHAIN => name.clone(),
            serde_json::Value::String(_) => return Err(refuse("these models build on each other without end".into())),
            _ => return Err(refuse("expected a shipped model's name, or a path".into())),
        };
        let source = Source::find(Kind::Model, &name, &user.folder_of("model")).map_err(refuse)?;
        let key = format!("{source:?}");
        if !self.0.contains_key(&key) {
            let model = self.read(source, depth)?;
            self.0.insert(key.clone(), model);
        }
        Ok(self.0[&key].clone())
    }

    fn read(&mut self, source: Source, depth: usize) -> Result<Model, InputError> {
        let (urdf, yaml) = if source.is_yaml() {
            (source.beside("urdf"), Some(source))
        } else {
            (Some(source.clone()), source.beside("yaml").or_else(|| source.beside("yml")))
        };
        let own = Layers(yaml.iter().map(Layer::read).collect::<Result<_, _>>()?);
        let tree = own.merged()?;
        // A scenario that happens to share the URDF's name is not part of the model.
        let own = if tree.get("bodies").is_some() && urdf.is_some() { Layers::default() } else { own };
        check::version(own.at("version").parse().ok()).map_err(|fault| own.blame(&fault))?;
        let mut model = self.follow(&own, depth + 1)?;
        model.layers.extend(own.0);
        if let Some(urdf) = urdf {
            model.structure = Some(urdf::read(&urdf)?);
        }
        Ok(model)
    }
}
