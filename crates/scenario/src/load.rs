//! Parameters, a scenario file and settings, laid over one another and checked as a whole.

use crate::spec::{BodyBuilder, ScenarioSpec, install_facility, read_logic, read_script};
use lodestone_files::{ReadFiles, angles_in_degrees, params};
use lodestone_input::{Fault, InputError, Kind, Layer, Layers, Source, Under};
use lodestone_model::{Archive, Body, Origin, Scenario, World, check};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const MAX_BASES: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct ScenarioSource {
    /// A shipped name or a path. `None` is an empty world.
    pub scenario: Option<String>,
    /// ROS parameter files, or folders of them, which override the shipped ones.
    pub params: Vec<PathBuf>,
    /// Each `dotted.path=value`. These override everything.
    pub settings: Vec<String>,
}

impl ScenarioSource {
    pub fn load(&self) -> Result<Scenario, InputError> {
        let find = |name: &String| Source::find(Kind::Scenario, name, Path::new(""));
        let scenario = self
            .scenario
            .as_ref()
            .map(find)
            .transpose()
            .map_err(|cause| InputError::new("scenario", cause))?;
        let params = self
            .params
            .iter()
            .map(|path| params::find(path))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        if let Some(file) = params.iter().find(|file| file.path().to_str().is_none()) {
            return Err(InputError::new(
                file,
                "a bag cannot record a path that is not UTF-8 text",
            ));
        }
        load(Origin {
            scenario,
            params,
            settings: self.settings.clone(),
            ..Origin::default()
        })
    }
}

/// Only what its archive lacks is read from files.
pub fn load(mut origin: Origin) -> Result<Scenario, InputError> {
    let mut archive = std::mem::take(&mut origin.archive);
    let layers = layers(&origin, &mut archive)?;
    let blame = |fault: Fault| layers.blame(&fault);
    // Before the keys, which a later format may have added to.
    lodestone_input::check_version(layers.at("version").parse().ok()).map_err(blame)?;
    let spec: ScenarioSpec = layers.parse()?;
    World::check_count(spec.bodies.len())
        .under("bodies")
        .map_err(blame)?;

    let mut builder = BodyBuilder::new(archive);
    let mut world = spec.empty_world(&layers)?;
    spec.read_zone_files(&mut world, &layers, builder.archive())?;
    let models = world.settings.environment.scenery.split_whitespace();
    let mut scenery = models
        .map(|model| scenery(model, &world, &layers, &mut builder))
        .collect::<Result<Vec<_>, _>>()?;
    scenery.retain(|own| !spec.bodies.contains_key(&own.name));
    for name in spec.bodies.keys() {
        let own = Layers(
            layers
                .0
                .iter()
                .flat_map(|layer| body_layers(layer, name))
                .collect(),
        );
        let body = builder.build(&world, name, own.clone())?;
        let room = world.try_room(&body, world.bodies.iter().map(|body| &body.start.state));
        let clear = |other: &Body| {
            world
                .settings
                .check_apart((&body, &body.start.state), (other, &other.start.state))
                .transpose()
        };
        for warnings in [room, scenery.iter().filter_map(clear).collect()] {
            builder.warn(
                warnings
                    .under("position_m")
                    .map_err(|fault| own.blame(&fault))?,
            );
        }
        world.bodies.push(body);
    }
    world.bodies.extend(scenery);
    world
        .check_circuits(None)
        .under("emff.circuits")
        .map_err(blame)?;
    let is_known = |name: &String| {
        world
            .find(name)
            .map(drop)
            .under(name)
            .under("emff.coil_current_a")
    };
    spec.emff
        .coil_current_a
        .keys()
        .try_for_each(is_known)
        .map_err(blame)?;

    if spec.facility.is_some() {
        install_facility(&mut world, &layers.at("facility"))?;
    }

    world.check_tick().under("tick_s").map_err(blame)?;

    let mut final_world = world.clone();
    let script = read_script(
        &layers.at("script"),
        spec.script.len(),
        &mut final_world,
        &mut builder,
    )?;
    let logic = read_logic(&layers, &mut final_world, &mut builder)?;
    final_world.check_material_pairs().map_err(blame)?;
    (world.has_formation, world.logic_names) =
        (final_world.has_formation, final_world.logic_names.clone());
    let expectations = spec.expect.iter().enumerate().map(|(index, expect)| {
        expect
            .expectation(&final_world)
            .under(&format!("expect.{index}"))
            .map_err(blame)
    });
    let duration_s = spec
        .duration_s
        .map(|seconds| check::time("duration_s", seconds))
        .transpose()
        .map_err(blame)?;
    let last_tick = duration_s.map(|seconds| world.ticks_in(seconds));

    let (archive, mut warnings) = builder.finish();
    if let Some(line) = script
        .last()
        .filter(|line| last_tick.is_some_and(|last| line.tick > last))
    {
        warnings.push(format!(
            "the run ends before its script does, at {} s",
            world.time_s(line.tick)
        ));
    }
    warnings.extend(layers.0.iter().flat_map(angles_in_degrees));
    let stem = origin
        .scenario
        .as_ref()
        .and_then(|source| source.path().file_stem());
    let name: String = stem.map_or("empty".into(), |stem| stem.to_string_lossy().into_owned());
    let (version, description) = (
        env!("CARGO_PKG_VERSION").into(),
        spec.description.clone().unwrap_or_default(),
    );
    world.origin = Origin {
        version,
        name: name.clone(),
        description,
        archive,
        ..origin
    }
    .into();
    let expectations = expectations.collect::<Result<_, _>>()?;
    Ok(Scenario {
        name,
        last_tick,
        script,
        logic,
        expectations,
        guests: spec.guests,
        warnings,
        world,
    })
}

fn layers(origin: &Origin, archive: &mut Archive) -> Result<Layers, InputError> {
    let defaults = json!({
        "seed": 1, "clock": "lockstep", "world": "free", "robot_mobility": {}, "materials": {}, "material_pairs": {},
        "bodies": {}, "script": [], "expect": [],
    });
    let mut layers = vec![Layer::built_in(&defaults)];
    layers.extend(params::layers(&origin.params, archive)?);
    let (first, mut next) = (layers.len(), origin.scenario.clone());
    while let Some(file) = next {
        let layer = archive.layer(&file)?;
        let base = match layer.tree().get("scenario").map(Value::as_str) {
            Some(_) if layers.len() - first == MAX_BASES => {
                Err(format!("over {MAX_BASES} scenarios build on each other"))
            }
            Some(Some(name)) => archive.scenario(name, file.folder()).map(Some),
            Some(None) => Err("expected a shipped name or a path".into()),
            None => Ok(None),
        };
        next = base
            .under("scenario")
            .map_err(|fault| layer.blame(&fault))?;
        layers.insert(first, layer);
    }
    for setting in &origin.settings {
        let layer = Layer::assignment(setting)?;
        if layer.tree().get("scenario").is_some() {
            return Err(layer.blame(&Fault::new(
                "scenario",
                "the scenario to build on can be named only in a file",
            )));
        }
        layers.push(layer);
    }
    Ok(Layers(layers))
}

/// It is named after its model.
fn scenery(
    model: &str,
    world: &World,
    layers: &Layers,
    builder: &mut BodyBuilder,
) -> Result<Body, InputError> {
    let name = model
        .rsplit('/')
        .next()
        .and_then(|file| file.split('.').next())
        .unwrap_or(model);
    let path = if model.contains('.') {
        layers.at("environment").folder_of("scenery").join(model)
    } else {
        model.into()
    };
    let keys = Layer::value(
        "environment.scenery".into(),
        json!({"model": path.to_string_lossy(), "fixed": true}),
    );
    builder.build(world, name, Layers(vec![keys]))
}

/// What one layer says of a body.
fn body_layers(layer: &Layer, name: &str) -> impl Iterator<Item = Layer> + use<> {
    let as_parameter = layer.along(&["emff", "coil_current_a", name]);
    layer
        .along(&["bodies", name])
        .into_iter()
        .chain(as_parameter.map(|layer| layer.under("coil_current_a")))
}

/// Loads a scenario again with more `dotted.path=value` settings, from the files that it has read already.
pub fn with_settings(scenario: &Scenario, settings: &[String]) -> Result<Scenario, InputError> {
    let mut origin = Origin::clone(&scenario.world.origin);
    origin.settings.extend_from_slice(settings);
    load(origin)
}
