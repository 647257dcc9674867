//! The steps from a scenario's layers to a scenario that is checked as a whole.

use crate::angles::angles_in_degrees;
use crate::body::BodyBuilder;
use crate::body::parts::magnetics::resolve_conductors;
use crate::checks::optional;
use crate::facility::install_facility;
use crate::keys::ScenarioSpec;
use crate::logic::read_logic;
use crate::script::read_script;
use crate::source::read_layers;
use lodestone_input::{AtKey, InputError, KeyError, Layer, Layers, check_version};
use lodestone_model::{Body, Origin, Scenario, World, check};
use lodestone_physics::orbit::LAST_IGRF_YEAR;
use serde_json::json;

/// Loads the scenario that `origin` names. Only what its archive lacks is read from disk.
pub fn load(mut origin: Origin) -> Result<Scenario, InputError> {
    let mut archive = std::mem::take(&mut origin.archive);
    let layers = read_layers(&origin, &mut archive)?;
    let locate = |fault: KeyError| layers.locate(&fault);
    // The version goes before the keys, which a later format may have added to.
    check_version(layers.at("version").parse().ok()).map_err(locate)?;
    let spec: ScenarioSpec = layers.parse()?;
    spec.record.check().at_key("record").map_err(locate)?;

    let mut builder = BodyBuilder::new(archive);
    let mut world = build_world(&spec, &layers, &mut builder).map_err(locate)?;

    // Commands are tried on a copy, which so comes to hold every body that the run will have.
    let mut final_world = world.clone();
    let script_layers = layers.at("script");
    let script = read_script(
        &script_layers,
        spec.script.len(),
        &mut final_world,
        &mut builder,
    )?;
    let logic = read_logic(&layers, &mut final_world, &mut builder)?;
    final_world.check_material_pairs().map_err(locate)?;
    world.formations.clone_from(&final_world.formations);
    world.logic_names = final_world.logic_names.clone();

    let duration_s = optional("duration_s", spec.duration_s, check::time).map_err(locate)?;
    let last_tick = duration_s.map(|seconds| world.ticks_in(seconds));
    let mut expectations = Vec::new();
    for (index, entry) in spec.expect.iter().enumerate() {
        let expectation = entry.expectation(&final_world);
        expectations.push(
            expectation
                .at_key(&format!("expect.{index}"))
                .map_err(locate)?,
        );
    }

    let mut warnings = Vec::from_iter(builder.warnings);
    if let Some(line) = script.last()
        && last_tick.is_some_and(|last| line.tick > last)
    {
        let time_s = world.time_s(line.tick);
        warnings.push(format!(
            "the run ends before its script does, at {time_s} s"
        ));
    }
    let track = world.settings.environment.track();
    if track.and_then(|track| track.igrf_year(0.0)) > Some(LAST_IGRF_YEAR) {
        warnings.push(format!(
            "IGRF-14 ends in {LAST_IGRF_YEAR}, so the Earth's field is taken as it is then"
        ));
    }
    warnings.extend(layers.0.iter().flat_map(angles_in_degrees));

    let file_stem = origin
        .scenario
        .as_ref()
        .and_then(|file| file.path().file_stem());
    let name = file_stem.map_or("empty".into(), |stem| stem.to_string_lossy().into_owned());
    origin.name = name.clone();
    origin.version = env!("CARGO_PKG_VERSION").into();
    origin.description = spec.description.unwrap_or_default();
    origin.archive = builder.models.archive;
    world.origin = origin.into();
    Ok(Scenario {
        name,
        last_tick,
        script,
        logic,
        expectations,
        guests: spec.guests,
        record: spec.record,
        warnings,
        world,
    })
}

/// Loads a scenario again with more `dotted.path=value` settings, from the files that it has read
/// already.
pub fn with_settings(scenario: &Scenario, settings: &[String]) -> Result<Scenario, InputError> {
    let mut origin = Origin::clone(&scenario.world.origin);
    origin.settings.extend_from_slice(settings);
    load(origin)
}

/// Returns the world as it is before the first tick.
fn build_world(
    spec: &ScenarioSpec,
    layers: &Layers,
    builder: &mut BodyBuilder,
) -> Result<World, KeyError> {
    World::check_count(spec.bodies.len()).at_key("bodies")?;
    let mut world = spec.empty_world(layers)?;
    spec.read_zone_files(&mut world, layers, &mut builder.models.archive)?;

    builder.is_at_start = true;
    let mut scenery = Vec::new();
    for model in world.settings.environment.scenery.split_whitespace() {
        scenery.push(build_scenery(model, &world, layers, builder)?);
    }
    // A body of the same name takes the place of a piece of scenery.
    scenery.retain(|piece| !spec.bodies.contains_key(&piece.name));
    builder.conductors.clear();
    for name in spec.bodies.keys() {
        let keys = body_layers(layers, name);
        let body = builder.build(&world, name, keys.clone())?;
        let warnings = check_placement(&body, &world, &scenery).at_key("position_m");
        builder
            .warnings
            .extend(warnings.map_err(|fault| keys.locate(&fault))?);
        world.bodies.push(body);
    }
    world.bodies.extend(scenery);
    builder.is_at_start = false;

    world.check_circuits(None).at_key("emff.circuits")?;
    resolve_conductors(&mut world, &builder.conductors)?;
    for name in spec.emff.coil_current_a.keys() {
        world
            .find(name)
            .at_key(name)
            .at_key("emff.coil_current_a")?;
    }
    if spec.facility.is_some() {
        install_facility(&mut world, &layers.at("facility"))?;
    }
    world.check_tick().at_key("tick_s")?;
    Ok(world)
}

/// Builds a fixed body that is named after its model.
fn build_scenery(
    model: &str,
    world: &World,
    layers: &Layers,
    builder: &mut BodyBuilder,
) -> Result<Body, InputError> {
    let file_name = model.rsplit('/').next().unwrap_or(model);
    let name = file_name.split('.').next().unwrap_or(model);
    let path = if model.contains('.') {
        layers.at("environment").folder_of("scenery").join(model)
    } else {
        model.into()
    };
    let keys = json!({"model": path.to_string_lossy(), "fixed": true});
    let layer = Layer::from_value("environment.scenery".into(), keys);
    builder.build(world, name, Layers(vec![layer]))
}

/// Returns what the scenario's layers say of one body.
fn body_layers(layers: &Layers, name: &str) -> Layers {
    let mut keys = Vec::new();
    for layer in &layers.0 {
        if let Some(body) = layer.at_keys(&["bodies", name]) {
            keys.push(body);
        }
        if let Some(currents) = layer.at_keys(&["emff", "coil_current_a", name]) {
            keys.push(currents.nested_under("coil_current_a"));
        }
    }
    Layers(keys)
}

/// Checks that a body starts clear of the world's bodies and the scenery, and returns warnings.
fn check_placement(body: &Body, world: &World, scenery: &[Body]) -> Result<Vec<String>, KeyError> {
    let states = world.bodies.iter().map(|other| &other.start.state);
    let mut warnings = world.check_spawn_is_clear(body, states)?;
    let placed = (body, &body.start.state);
    for piece in scenery {
        if let Some(warning) = world
            .settings
            .check_apart(placed, (piece, &piece.start.state))?
        {
            warnings.push(warning);
        }
    }
    Ok(warnings)
}
