//! Lays a body's keys over its model's and the defaults, and builds it.

use super::{BodySpec, needs};
use crate::spec::models::Models;
use crate::spec::shapes::{Meshes, ShapeSpec};
use lodestone_input::{Fault, InputError, Layer, Layers, Under};
use lodestone_model::{Archive, Body, World, check};
use serde_json::json;
use std::collections::BTreeSet;

pub struct BodyBuilder {
    models: Models,
    warnings: BTreeSet<String>,
}

impl BodyBuilder {
    pub fn new(archive: Archive) -> Self {
        Self {
            models: Models::new(archive),
            warnings: BTreeSet::new(),
        }
    }

    /// `own` holds the body's keys. Its model, parameters and defaults are laid under them.
    pub fn build(&mut self, world: &World, name: &str, own: Layers) -> Result<Body, InputError> {
        check::name(name)
            .under("")
            .map_err(|fault| own.blame(&fault))?;
        let model = self.models.named_by(&own)?;
        let defaults = json!({
            "collide": true, "drag_area_m2": 0, "coils": [], "magnets": [], "wheels": [], "thrusters": [],
            "mobility": world.settings.mobility,
            "position_m": [0, 0, 0], "orientation": [0, 0, 0, 1], "rpy_deg": [0, 0, 0],
            "velocity_m_s": [0, 0, 0], "body_rate_rad_s": [0, 0, 0],
            "xacro_args": {}, "formalism": "auto", "subsystems": {}, "coupling": {}, "joints": {}, "springs": {},
            "bushings": {}, "loops": {}, "gears": {}, "tyres": {}, "flexible": {}, "inputs": {},
            "materials": {}, "link_materials": {}, "shapes": {}, "ports": {}, "latches": {}, "load_sensors": {},
        });
        let mut layers = Layers(vec![Layer::built_in(&defaults)]);
        layers.0.extend(model.layers);
        let given = world.robot_mobility.get(name).cloned();
        layers.0.extend(given.map(|tree| {
            Layer::value(format!("parameters of /{name}/mobility"), tree).under("mobility")
        }));
        let first_own = layers.0.len();
        layers.0.extend(own.0);
        let spec: BodySpec = layers.parse()?;
        let urdf = model
            .urdf
            .map(|source| self.models.urdf(&source, spec.xacro_args.iter()))
            .transpose()?;
        let (archive, blame) = (&mut self.models.archive, |fault: Fault| {
            layers.blame(&fault)
        });
        let mut build = |spec: &ShapeSpec, own: Layers| {
            spec.build(Meshes {
                archive,
                folder: &own.folder_of("mesh"),
            })
        };
        let whole = spec
            .shape
            .as_ref()
            .map(|own| build(own, layers.at("shape")))
            .transpose()
            .under("shape");
        let further = spec.shapes.iter().map(|(name, own)| {
            build(own, layers.at("shapes").at(name))
                .under(name)
                .under("shapes")
        });
        let further = further.collect::<Result<_, _>>().map_err(blame)?;
        let urdf = whole
            .and_then(|whole| spec.links(urdf, whole))
            .map_err(blame)?;
        let body = spec
            .body(world, name, &urdf, further, &mut self.warnings)
            .map_err(blame)?;
        // The first layer holds the defaults.
        needs::check(&spec, &body, &layers.0[1..], first_own - 1).map_err(blame)?;
        Ok(body)
    }

    pub fn archive(&mut self) -> &mut Archive {
        &mut self.models.archive
    }

    pub fn warn(&mut self, warnings: Vec<String>) {
        self.warnings.extend(warnings);
    }

    /// What it has read, and its warnings.
    pub fn finish(self) -> (Archive, Vec<String>) {
        (self.models.archive, self.warnings.into_iter().collect())
    }
}
