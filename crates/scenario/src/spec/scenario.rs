//! A scenario's keys, and the world that they make before it has bodies.

use super::expect::ExpectSpec;
use indexmap::IndexMap;
use lodestone_files::{ReadFiles, zones};
use lodestone_flight::formation::FormationParams;
use lodestone_flight::{FlightParams, Zone};
use lodestone_input::{Fault, InputError, Layer, Layers, Source, Under, unknown};
use lodestone_model::{
    Archive, Clock, ContactSettings, EmffSettings, Environment, Settings, World, check,
    check_flight,
};
use lodestone_physics::contact::Material;
use lodestone_physics::magnetics::{AcMode, CoilModel};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScenarioSpec {
    #[serde(rename = "version")]
    _version: Option<u32>,
    pub description: Option<String>,
    pub duration_s: Option<f64>,
    seed: u64,
    tick_s: f64,
    clock: Clock,
    world: String,
    worlds: IndexMap<String, Environment>,
    /// Laid over the chosen world's.
    #[serde(rename = "environment")]
    _environment: Option<IgnoredAny>,
    pub emff: EmffSpec,
    contact: ContactSettings,
    mobility: FlightParams,
    formation: FormationParams,
    robot_mobility: IndexMap<String, Value>,
    #[serde(default)]
    materials: IndexMap<String, Material>,
    material_pairs: IndexMap<String, IndexMap<String, Material>>,
    #[serde(default)]
    pub bodies: IndexMap<String, IgnoredAny>,
    #[serde(default)]
    pub script: Vec<IgnoredAny>,
    #[serde(default)]
    pub expect: Vec<ExpectSpec>,
    /// These five are read by themselves.
    #[serde(rename = "signals")]
    _signals: Option<IgnoredAny>,
    #[serde(rename = "stop")]
    _stop: Option<IgnoredAny>,
    #[serde(rename = "outcomes")]
    _outcomes: Option<IgnoredAny>,
    #[serde(rename = "states")]
    _states: Option<IgnoredAny>,
    pub facility: Option<IgnoredAny>,
    /// Followed before the rest is read.
    #[serde(rename = "scenario")]
    _scenario: Option<IgnoredAny>,
    #[serde(default)]
    zone_files: Vec<String>,
    #[serde(default)]
    pub guests: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EmffSpec {
    model: CoilModel,
    tolerance: f64,
    circuits: bool,
    ac: AcMode,
    /// By body: the form that a body's `coil_current_a` has as a parameter of the node.
    #[serde(default)]
    pub coil_current_a: IndexMap<String, Vec<f64>>,
}

impl ScenarioSpec {
    /// The files' keep-ins take the place of the world's, and so do their keep-outs. The scenario's own stay.
    pub fn read_zone_files(
        &self,
        world: &mut World,
        layers: &Layers,
        archive: &mut Archive,
    ) -> Result<(), InputError> {
        let mut read = IndexMap::<String, Zone>::new();
        for source in self
            .zone_files
            .iter()
            .map(|path| Source::Disk(layers.folder_of("zone_files").join(path)))
        {
            for (mut name, zone) in zones::read(&source, &archive.text(&source)?)? {
                while read.contains_key(&name) {
                    name += "b";
                }
                read.insert(name, zone);
            }
        }
        let (own, all) = (
            layers.at("environment").at("zones"),
            &mut world.settings.environment.zones,
        );
        all.retain(|name, zone| {
            !own.at(name).0.is_empty() || read.values().all(|new| new.keep != zone.keep)
        });
        all.extend(read);
        world
            .settings
            .check()
            .map_err(|fault| layers.at("zone_files").blame(&Fault::new("", fault.cause)))
    }

    pub fn empty_world(&self, layers: &Layers) -> Result<World, InputError> {
        let blame = |fault: Fault| layers.blame(&fault);
        let known = || self.worlds.keys().map(String::as_str);
        let chosen = self
            .worlds
            .get(&self.world)
            .ok_or_else(|| unknown("world", &self.world, known()));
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
            check_flight(&merged.parse()?).map_err(|fault| merged.blame(&fault))?;
        }
        let tick_ns =
            (check::between("tick_s", self.tick_s, 1e-6, 1.0).map_err(blame)? * 1e9).round() as u64;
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
