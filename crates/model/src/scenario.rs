//! Parameters, a scenario file and settings, laid over one another and checked as a whole.

use crate::error::{Fault, Under};
use crate::files::{Archive, Kind, Layer, Layers, Source, params, zones};
use crate::spec::{BodyBuilder, ExpectSpec, read_logic, read_script};
use crate::{
    Body, Clock, Command, ContactSettings, EmffSettings, Environment, Expectation, InputError, Logic, Origin, Settings,
    World, Zone, check, unknown,
};
use indexmap::IndexMap;
use lodestone_flight::FlightParams;
use lodestone_flight::formation::FormationParams;
use lodestone_physics::BodyState;
use lodestone_physics::contact::Material;
use lodestone_physics::magnetics::{AcMode, CoilModel};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const MAX_BASES: usize = 8;

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: String,
    /// As it is at the first tick.
    pub world: World,
    /// `None` runs until stopped.
    pub last_tick: Option<u64>,
    /// In order of time.
    pub script: Vec<ScriptLine>,
    pub logic: Logic,
    pub expectations: Vec<Expectation>,
    /// The names of those who are to join the lockstep before the first tick.
    pub guests: Vec<String>,
    pub warnings: Vec<String>,
}

impl Scenario {
    /// One that starts from these states, with no script. It comes from no file, so its world says that it has none.
    pub fn resumed(&self, world: &World, states: &[BodyState]) -> Self {
        let mut world = world.clone();
        world.bodies.iter_mut().zip(states).for_each(|(body, state)| body.start.state = state.clone());
        world.bodies.retain(|body| !body.is_deleted);
        std::sync::Arc::make_mut(&mut world.origin).version.clear();
        (world.logic_names, world.facility) = Default::default();
        Self { world, script: Vec::new(), logic: Logic::default(), expectations: Vec::new(), ..self.clone() }
    }

    /// The same with more values set. Files that it has read are not read again.
    pub fn with(&self, settings: &[String]) -> Result<Self, InputError> {
        let mut origin = Origin::clone(&self.world.origin);
        origin.settings.extend_from_slice(settings);
        origin.load()
    }

    /// As `with` would set it, but nothing is built again.
    pub fn reseeded(&self, seed: u64) -> Self {
        let mut scenario = self.clone();
        scenario.world.seed = seed;
        std::sync::Arc::make_mut(&mut scenario.world.origin).settings.push(format!("seed={seed}"));
        scenario
    }

    /// Those that the script spawns included.
    pub fn robot_names(&self) -> impl Iterator<Item = &str> {
        let spawned = self.script.iter().filter_map(|line| match &line.command {
            Command::Spawn(body) => Some(&**body),
            _ => None,
        });
        self.world.bodies.iter().chain(spawned).filter(|body| body.vehicle.is_some()).map(|body| body.name.as_str())
    }
}

#[derive(Clone, Debug)]
pub struct ScriptLine {
    pub tick: u64,
    pub command: Command,
    /// A goal that fails does not fail the run.
    pub may_fail: bool,
    /// False for one that came from the live graph of a run that is being repeated.
    pub scripted: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ScenarioSource {
    /// A shipped name or a path. `None` is an empty world.
    pub scenario: Option<String>,
    /// ROS parameter files, or folders of them, which override the shipped ones.
    pub params: Vec<PathBuf>,
    /// Each `dotted.path=value`. These override everything.
    pub settings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioSpec {
    #[serde(rename = "version")]
    _version: Option<u32>,
    description: Option<String>,
    duration_s: Option<f64>,
    seed: u64,
    tick_s: f64,
    clock: Clock,
    world: String,
    worlds: IndexMap<String, Environment>,
    /// Laid over the chosen world's.
    #[serde(rename = "environment")]
    _environment: Option<IgnoredAny>,
    emff: EmffSpec,
    contact: ContactSettings,
    mobility: FlightParams,
    formation: FormationParams,
    robot_mobility: IndexMap<String, Value>,
    #[serde(default)]
    materials: IndexMap<String, Material>,
    material_pairs: IndexMap<String, IndexMap<String, Material>>,
    #[serde(default)]
    bodies: IndexMap<String, IgnoredAny>,
    #[serde(default)]
    script: Vec<IgnoredAny>,
    #[serde(default)]
    expect: Vec<ExpectSpec>,
    /// These five are read by themselves.
    #[serde(rename = "signals")]
    _signals: Option<IgnoredAny>,
    #[serde(rename = "stop")]
    _stop: Option<IgnoredAny>,
    #[serde(rename = "outcomes")]
    _outcomes: Option<IgnoredAny>,
    #[serde(rename = "states")]
    _states: Option<IgnoredAny>,
    facility: Option<IgnoredAny>,
    /// Followed before the rest is read.
    #[serde(rename = "scenario")]
    _scenario: Option<IgnoredAny>,
    #[serde(default)]
    zone_files: Vec<String>,
    #[serde(default)]
    guests: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EmffSpec {
    model: CoilModel,
    tolerance: f64,
    circuits: bool,
    ac: AcMode,
    /// By body: the form that a body's `coil_current_a` has as a parameter of the node.
    #[serde(default)]
    coil_current_a: IndexMap<String, Vec<f64>>,
}

impl ScenarioSource {
    pub fn load(&self) -> Result<Scenario, InputError> {
        let find = |name: &String| Source::find(Kind::Scenario, name, Path::new(""));
        let scenario =
            self.scenario.as_ref().map(find).transpose().map_err(|cause| InputError::new("scenario", cause))?;
        let params = self.params.iter().map(|path| params::find(path)).collect::<Result<Vec<_>, _>>()?.concat();
        if let Some(file) = params.iter().find(|file| file.path().to_str().is_none()) {
            return Err(InputError::new(file, "a bag cannot record a path that is not UTF-8 text"));
        }
        Origin { scenario, params, settings: self.settings.clone(), ..Origin::default() }.load()
    }
}

impl Origin {
    /// Only what its archive lacks is read from files.
    pub fn load(mut self) -> Result<Scenario, InputError> {
        let mut archive = std::mem::take(&mut self.archive);
        let layers = self.layers(&mut archive)?;
        let blame = |fault: Fault| layers.blame(&fault);
        // Before the keys, which a later format may have added to.
        check::version(layers.at("version").parse().ok()).map_err(blame)?;
        let spec: ScenarioSpec = layers.parse()?;

        let mut builder = BodyBuilder::new(archive);
        let mut world = spec.empty_world(&layers)?;
        spec.read_zone_files(&mut world, &layers, builder.archive())?;
        let models = world.settings.environment.scenery.split_whitespace();
        let mut scenery =
            models.map(|model| scenery(model, &world, &layers, &mut builder)).collect::<Result<Vec<_>, _>>()?;
        scenery.retain(|own| !spec.bodies.contains_key(&own.name));
        for name in spec.bodies.keys() {
            let own = Layers(layers.0.iter().flat_map(|layer| body_layers(layer, name)).collect());
            let body = builder.build(&world, name, own.clone())?;
            let room = world.check_room(&body, world.bodies.iter().map(|body| &body.start.state));
            let clear = |other: &Body| {
                world.settings.check_apart((&body, &body.start.state), (other, &other.start.state)).transpose()
            };
            for warnings in [room, scenery.iter().filter_map(clear).collect()] {
                builder.warn(warnings.under("position_m").map_err(|fault| own.blame(&fault))?);
            }
            world.bodies.push(body);
        }
        world.bodies.extend(scenery);
        world.check_circuits(None).under("emff.circuits").map_err(blame)?;
        let is_known = |name: &String| world.find(name).map(drop).under(name).under("emff.coil_current_a");
        spec.emff.coil_current_a.keys().try_for_each(is_known).map_err(blame)?;

        if spec.facility.is_some() {
            world.install_facility(&layers.at("facility"))?;
        }

        let mut final_world = world.clone();
        let script = read_script(&layers.at("script"), spec.script.len(), &mut final_world, &mut builder)?;
        let logic = read_logic(&layers, &mut final_world, &mut builder)?;
        final_world.check_material_pairs().map_err(blame)?;
        (world.has_formation, world.logic_names) = (final_world.has_formation, final_world.logic_names.clone());
        let expectations =
            spec.expect.iter().enumerate().map(|(index, expect)| {
                expect.expectation(&final_world).under(&format!("expect.{index}")).map_err(blame)
            });
        let duration_s =
            spec.duration_s.map(|seconds| check::time("duration_s", seconds)).transpose().map_err(blame)?;
        let last_tick = duration_s.map(|seconds| world.ticks_in(seconds));

        let (archive, mut warnings) = builder.finish();
        if let Some(line) = script.last().filter(|line| last_tick.is_some_and(|last| line.tick > last)) {
            warnings.push(format!("the run ends before its script does, at {} s", world.time_s(line.tick)));
        }
        let stem = self.scenario.as_ref().and_then(|source| source.path().file_stem());
        let name: String = stem.map_or("empty".into(), |stem| stem.to_string_lossy().into_owned());
        let (version, description) = (env!("CARGO_PKG_VERSION").into(), spec.description.clone().unwrap_or_default());
        world.origin = Self { version, name: name.clone(), description, archive, ..self }.into();
        let expectations = expectations.collect::<Result<_, _>>()?;
        Ok(Scenario { name, last_tick, script, logic, expectations, guests: spec.guests, warnings, world })
    }

    fn layers(&self, archive: &mut Archive) -> Result<Layers, InputError> {
        let defaults = json!({
            "seed": 1, "clock": "lockstep", "world": "free", "robot_mobility": {}, "materials": {}, "material_pairs": {},
            "bodies": {}, "script": [], "expect": [],
        });
        let mut layers = vec![Layer::built_in(&defaults)];
        layers.extend(params::layers(&self.params, archive)?);
        let (first, mut next) = (layers.len(), self.scenario.clone());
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
            next = base.under("scenario").map_err(|fault| layer.blame(&fault))?;
            layers.insert(first, layer);
        }
        for setting in &self.settings {
            layers.push(Layer::assignment(setting)?);
        }
        Ok(Layers(layers))
    }
}

/// It is named after its model.
fn scenery(model: &str, world: &World, layers: &Layers, builder: &mut BodyBuilder) -> Result<Body, InputError> {
    let name = model.rsplit('/').next().and_then(|file| file.split('.').next()).unwrap_or(model);
    let path =
        if model.contains('.') { layers.at("environment").folder_of("scenery").join(model) } else { model.into() };
    let keys = Layer::value("environment.scenery".into(), json!({"model": path.to_string_lossy(), "fixed": true}));
    builder.build(world, name, Layers(vec![keys]))
}

/// What one layer says of a body.
fn body_layers(layer: &Layer, name: &str) -> impl Iterator<Item = Layer> + use<> {
    let as_parameter = layer.along(&["emff", "coil_current_a", name]);
    layer.along(&["bodies", name]).into_iter().chain(as_parameter.map(|layer| layer.under("coil_current_a")))
}

impl ScenarioSpec {
    /// The files' keep-ins take the place of the world's, and so do their keep-outs. The scenario's own stay.
    fn read_zone_files(&self, world: &mut World, layers: &Layers, archive: &mut Archive) -> Result<(), InputError> {
        let mut read = IndexMap::<String, Zone>::new();
        for source in self.zone_files.iter().map(|path| Source::Disk(layers.folder_of("zone_files").join(path))) {
            for (mut name, zone) in zones::read(&source, &archive.text(&source)?)? {
                while read.contains_key(&name) {
                    name += "b";
                }
                read.insert(name, zone);
            }
        }
        let (own, all) = (layers.at("environment").at("zones"), &mut world.settings.environment.zones);
        all.retain(|name, zone| !own.at(name).0.is_empty() || read.values().all(|new| new.keep != zone.keep));
        all.extend(read);
        world.settings.check().map_err(|fault| layers.at("zone_files").blame(&Fault::new("", fault.cause)))
    }

    fn empty_world(&self, layers: &Layers) -> Result<World, InputError> {
        let blame = |fault: Fault| layers.blame(&fault);
        let known = || self.worlds.keys().map(String::as_str);
        let chosen = self.worlds.get(&self.world).ok_or_else(|| unknown("world", &self.world, known()));
        let chosen = Layer::built_in(chosen.under("world").map_err(blame)?);
        let settings = Settings {
            environment: Layers([vec![chosen], layers.at("environment").0].concat()).parse()?,
            emff: EmffSettings {
                model: self.emff.model,
                tolerance: self.emff.tolerance,
                circuits: self.emff.circuits,
                ac: self.emff.ac,
            },
            contact: self.contact,
            materials: self.materials.clone(),
            material_pairs: self.material_pairs.clone(),
            mobility: self.mobility.clone(),
            formation: self.formation,
        };
        settings.check().map_err(blame)?;
        for name in self.robot_mobility.keys() {
            let own = layers.at("robot_mobility").at(name);
            let merged = Layers([vec![Layer::built_in(&self.mobility)], own.0].concat());
            crate::settings::check_flight(&merged.parse()?).map_err(|fault| merged.blame(&fault))?;
        }
        let tick_ns = (check::between("tick_s", self.tick_s, 1e-6, 1.0).map_err(blame)? * 1e9).round() as u64;
        let robot_mobility = self.robot_mobility.clone();
        Ok(World {
            revision: 0,
            seed: self.seed,
            tick_ns,
            clock: self.clock,
            settings,
            robot_mobility,
            bodies: Vec::new(),
            has_formation: false,
            origin: Default::default(),
            logic_names: Default::default(),
            facility: None,
        })
    }
}
