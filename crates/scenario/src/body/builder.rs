//! Lays a body's keys over its model's and the defaults, and has its parts build it.

use super::draft::BodyDraft;
use super::model_files::ModelCache;
use super::parts;
use super::parts::magnetics::UnresolvedConductor;
use lodestone_input::{AtKey, InputError, KeyError, Layer, Layers};
use lodestone_model::{Archive, Body, World, check};
use std::collections::BTreeSet;

/// Builds the bodies of one scenario, sharing the files that they read.
pub struct BodyBuilder {
    /// The model files that have been read so far.
    pub models: ModelCache,
    /// The warnings so far. Many bodies of one model give each warning once.
    pub warnings: BTreeSet<String>,
    /// What is left to choose for each conductor that has been built, in order.
    pub conductors: Vec<UnresolvedConductor>,
    /// Whether the bodies that are being built are there from the start, and not spawned.
    pub is_at_start: bool,
}

impl BodyBuilder {
    /// Returns a builder that reads from disk only the files that `archive` lacks.
    pub fn new(archive: Archive) -> Self {
        Self {
            models: ModelCache::new(archive),
            warnings: BTreeSet::new(),
            conductors: Vec::new(),
            is_at_start: false,
        }
    }

    /// Builds the body that `keys` describe. Under them lie, from the bottom up, the defaults, the
    /// files of its model and the parameters of its mobility node.
    pub fn build(&mut self, world: &World, name: &str, keys: Layers) -> Result<Body, InputError> {
        check::body_name(name)
            .at_key("")
            .map_err(|fault| keys.locate(&fault))?;
        let model = self.models.named_by(&keys)?;

        let mut defaults = parts::defaults();
        defaults["mobility"] = serde_json::json!(world.settings.mobility);
        let mut layers = Layers(vec![Layer::built_in(&defaults)]);
        layers.0.extend(model.layers);
        if let Some(parameters) = world.robot_mobility.get(name) {
            let label = format!("parameters of /{name}/mobility");
            layers
                .0
                .push(Layer::from_value(label, parameters.clone()).nested_under("mobility"));
        }
        let first_body_layer = layers.0.len();
        layers.0.extend(keys.0);

        let parts = parts::read(&layers)?;
        let mut draft = BodyDraft::new(name, world, self, &layers, first_body_layer);
        draft.urdf_file = model.urdf;
        run_passes(&parts, &mut draft).map_err(|fault| layers.locate(&fault))?;
        Ok(draft.body)
    }
}

fn run_passes(parts: &[Box<dyn parts::Part>], draft: &mut BodyDraft) -> Result<(), KeyError> {
    for part in parts {
        part.add_links(draft)?;
    }
    for part in parts {
        part.build(draft)?;
    }
    for part in parts {
        part.refuse_unused_keys(draft)?;
    }
    Ok(())
}
