//! Follows `model:` from file to file, down to a URDF or a shape.

use indexmap::IndexMap;
use lodestone_files::ReadFiles;
use lodestone_files::urdf::Urdf;
use lodestone_input::{InputError, InputFile, KeyError, Layer, Layers, check_version};
use lodestone_model::Archive;
use serde_json::Value;
use std::collections::BTreeMap;
use std::rc::Rc;

const MAX_CHAIN_LENGTH: usize = 8;

/// The files of a model and of the models that it builds on.
#[derive(Clone, Default)]
pub struct ModelChain {
    /// The URDF that is nearest to the top of the chain.
    pub urdf: Option<InputFile>,
    /// The YAML files, from the bottom of the chain up.
    pub layers: Vec<Layer>,
}

/// Reads each model file once, however many bodies use it.
pub struct ModelCache {
    /// The text of every file that has been read, which the run's bag stores.
    pub archive: Archive,
    chains: BTreeMap<String, ModelChain>,
    urdfs: BTreeMap<String, Rc<Urdf>>,
}

impl ModelCache {
    /// Returns a cache that reads from disk only the files that `archive` lacks.
    pub fn new(archive: Archive) -> Self {
        Self {
            archive,
            chains: BTreeMap::new(),
            urdfs: BTreeMap::new(),
        }
    }

    /// Returns the model that the key `model` names, or an empty one if there is no such key.
    pub fn named_by(&mut self, keys: &Layers) -> Result<ModelChain, InputError> {
        self.follow(keys, 0)
    }

    /// Returns the URDF in `source`, expanded with `xacro_args` if it is a xacro file.
    pub fn urdf(
        &mut self,
        source: &InputFile,
        xacro_args: &IndexMap<String, Value>,
    ) -> Result<Rc<Urdf>, InputError> {
        let mut arguments = Vec::new();
        for (name, value) in xacro_args {
            let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
            arguments.push((name.clone(), text));
        }
        let key = format!("{source:?} {arguments:?}");
        if !self.urdfs.contains_key(&key) {
            let urdf = Urdf::read(source, &arguments, &mut self.archive)?;
            self.urdfs.insert(key.clone(), Rc::new(urdf));
        }
        Ok(self.urdfs[&key].clone())
    }

    fn follow(&mut self, keys: &Layers, depth: usize) -> Result<ModelChain, InputError> {
        let error = |cause: &str| keys.locate(&KeyError::new("model", cause));
        let name = match &keys.merged()?["model"] {
            Value::Null => return Ok(ModelChain::default()),
            Value::String(name) if depth < MAX_CHAIN_LENGTH => name.clone(),
            Value::String(_) => return Err(error("these models build on each other without end")),
            _ => return Err(error("expected a shipped model's name, or a path")),
        };
        let files = self.archive.find_model(&name, &keys.folder_of("model"));
        let files = files.map_err(|cause| keys.locate(&KeyError::new("model", cause)))?;
        let key = format!("{files:?}");
        if !self.chains.contains_key(&key) {
            let chain = self.read_chain(files.urdf, files.yaml, depth)?;
            self.chains.insert(key.clone(), chain);
        }
        Ok(self.chains[&key].clone())
    }

    fn read_chain(
        &mut self,
        urdf: Option<InputFile>,
        yaml: Option<InputFile>,
        depth: usize,
    ) -> Result<ModelChain, InputError> {
        let mut keys = Layers::default();
        if let Some(file) = yaml {
            keys.0.push(self.archive.layer(&file)?);
        }
        // A scenario that happens to share the URDF's name is not part of the model.
        if keys.merged()?.get("bodies").is_some() && urdf.is_some() {
            keys.0.clear();
        }
        check_version(keys.at("version").parse().ok()).map_err(|fault| keys.locate(&fault))?;
        let mut chain = self.follow(&keys, depth + 1)?;
        chain.layers.extend(keys.0);
        chain.urdf = urdf.or(chain.urdf);
        Ok(chain)
    }
}
