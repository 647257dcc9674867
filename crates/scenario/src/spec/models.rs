//! Follows `model:` from file to file, down to a URDF or a shape.

use lodestone_files::ReadFiles;
use lodestone_files::urdf::Urdf;
use lodestone_input::{Fault, InputError, Layer, Layers, Source};
use lodestone_model::Archive;
use serde_json::Value;
use std::collections::BTreeMap;
use std::rc::Rc;

const MAX_CHAIN: usize = 8;

/// The URDF nearest the top of a chain of models, and their YAML files from the bottom up.
#[derive(Clone, Default)]
pub struct Model {
    pub urdf: Option<Source>,
    pub layers: Vec<Layer>,
}

/// Reads each file once, however many bodies use it.
pub struct Models {
    pub archive: Archive,
    chains: BTreeMap<String, Model>,
    urdfs: BTreeMap<String, Rc<Urdf>>,
}

impl Models {
    pub fn new(archive: Archive) -> Self {
        Self {
            archive,
            chains: BTreeMap::new(),
            urdfs: BTreeMap::new(),
        }
    }

    /// The model that `user`'s `model` key names; an empty one if it has no such key.
    pub fn named_by(&mut self, user: &Layers) -> Result<Model, InputError> {
        self.follow(user, 0)
    }

    pub fn urdf<'a>(
        &mut self,
        source: &Source,
        xacro_args: impl Iterator<Item = (&'a String, &'a Value)>,
    ) -> Result<Rc<Urdf>, InputError> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let xacro_args: Vec<(String, String)> = xacro_args
            .map(|(name, value)| (name.clone(), text(value)))
            .collect();
        let key = format!("{source:?} {xacro_args:?}");
        if !self.urdfs.contains_key(&key) {
            self.urdfs.insert(
                key.clone(),
                Rc::new(Urdf::read(source, &xacro_args, &mut self.archive)?),
            );
        }
        Ok(self.urdfs[&key].clone())
    }

    fn follow(&mut self, user: &Layers, depth: usize) -> Result<Model, InputError> {
        let refuse = |cause: String| user.blame(&Fault::new("model", cause));
        let name = match &user.merged()?["model"] {
            Value::Null => return Ok(Model::default()),
            Value::String(name) if depth < MAX_CHAIN => name.clone(),
            Value::String(_) => {
                return Err(refuse(
                    "these models build on each other without end".into(),
                ));
            }
            _ => return Err(refuse("expected a shipped model's name, or a path".into())),
        };
        let files = self
            .archive
            .model(&name, &user.folder_of("model"))
            .map_err(refuse)?;
        let key = format!("{files:?}");
        if !self.chains.contains_key(&key) {
            let model = self.read(files.urdf, files.yaml, depth)?;
            self.chains.insert(key.clone(), model);
        }
        Ok(self.chains[&key].clone())
    }

    fn read(
        &mut self,
        urdf: Option<Source>,
        yaml: Option<Source>,
        depth: usize,
    ) -> Result<Model, InputError> {
        let own = Layers(
            yaml.iter()
                .map(|file| self.archive.layer(file))
                .collect::<Result<_, _>>()?,
        );
        let tree = own.merged()?;
        // A scenario that happens to share the URDF's name is not part of the model.
        let own = if tree.get("bodies").is_some() && urdf.is_some() {
            Layers::default()
        } else {
            own
        };
        lodestone_input::check_version(own.at("version").parse().ok())
            .map_err(|fault| own.blame(&fault))?;
        let mut model = self.follow(&own, depth + 1)?;
        model.layers.extend(own.0);
        model.urdf = urdf.or(model.urdf);
        Ok(model)
    }
}
