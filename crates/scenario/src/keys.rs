//! The keys at the top of a scenario, and the world that they make before it has bodies.
//!
//! A key of the type `IgnoredAny` is read later, from layers of its own.

use crate::body::parts::BodySchema;
use crate::checks::{index_of, over_defaults};
use crate::expect::ExpectSpec;
use crate::logic::{FormulaOr, FormulaSchema, RuleSpec, StateSpec};
use crate::measure::MeasureSpec;
use crate::script::LineSpec;
use indexmap::IndexMap;
use lodestone_files::{ReadFiles, zones};
use lodestone_flight::FlightParams;
use lodestone_flight::formation::FormationParams;
use lodestone_input::{AtKey, FORMAT_VERSION, InputError, InputFile, KeyError, Layers};
use lodestone_model::{
    Archive, Clock, ContactSettings, EmffSettings, Environment, Settings, World, check,
    check_flight,
};
use lodestone_physics::contact::Material;
use lodestone_physics::magnetics::{AcMode, CoilModel};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

/// A scenario says who is where, what happens when, and what should come of it. All units are SI.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScenarioSpec {
    /// The version of the format of this file.
    #[serde(rename = "version")]
    #[schemars(extend("enum" = [FORMAT_VERSION]))]
    _version: Option<u32>,
    /// A line that tells readers what the scenario shows.
    pub description: Option<String>,
    /// Another scenario, by shipped name or path, whose keys this one's are laid over.
    #[serde(rename = "scenario")]
    #[schemars(with = "Option<String>")]
    _scenario: Option<IgnoredAny>,
    /// The length of the run, in s. Without it the run goes on until it is stopped.
    pub duration_s: Option<f64>,
    /// The seed of all sensor noise.
    seed: u64,
    /// The length of a tick, in s.
    #[schemars(range(min = 1e-6, max = 1))]
    tick_s: f64,
    /// Whether each tick waits for every node, so that runs repeat, or follows the wall clock.
    #[schemars(with = "String", extend("enum" = [Clock::Lockstep, Clock::Realtime]))]
    clock: Clock,
    /// The name of a shipped world, or of one under `worlds`.
    #[schemars(extend("examples" = ["free", "iss", "granite", "orbit", "road"]))]
    world: String,
    /// The worlds that `world` can name. The shipped ones are in `params/dynamics.yaml`.
    worlds: IndexMap<String, Environment>,
    /// Values that are laid over those of the chosen world.
    #[serde(rename = "environment")]
    #[schemars(with = "Option<Environment>")]
    _environment: Option<IgnoredAny>,
    /// The paths of NASA's zone files. Their keep-in zones replace the world's, as do their
    /// keep-out zones.
    #[serde(default)]
    zone_files: Vec<String>,
    /// The physics of coils.
    pub emff: EmffSpec,
    /// The settings of the contact solver.
    contact: ContactSettings,
    /// The flight software settings of every robot.
    mobility: FlightParams,
    /// The settings of the formation controller.
    formation: FormationParams,
    /// What a parameter file gives under `/NAME/mobility`, by robot. A body's `mobility` wins.
    #[schemars(with = "IndexMap<String, FlightParams>")]
    robot_mobility: IndexMap<String, Value>,
    /// The contact materials, by name.
    #[serde(default)]
    materials: IndexMap<String, Material>,
    /// The material with which a pair of materials touches, by the names of the two.
    material_pairs: IndexMap<String, IndexMap<String, Material>>,
    /// The bodies, by name. A body's name is also its ROS namespace.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, BodySchema>")]
    pub bodies: IndexMap<String, IgnoredAny>,
    /// The commands of the run, each with its time.
    #[serde(default)]
    #[schemars(with = "Vec<LineSpec>")]
    pub script: Vec<IgnoredAny>,
    /// The expectations. The run fails unless each of them holds.
    #[serde(default)]
    pub expect: Vec<ExpectSpec>,
    /// Named numbers that are taken in every tick: a measure, or a formula of the signals above it.
    #[serde(rename = "signals")]
    #[schemars(with = "Option<IndexMap<String, FormulaOr<MeasureSpec>>>")]
    _signals: Option<IgnoredAny>,
    /// Named rules, of which the first that holds ends the run.
    #[serde(rename = "stop")]
    #[schemars(with = "Option<IndexMap<String, FormulaOr<RuleSpec>>>")]
    _stop: Option<IgnoredAny>,
    /// Named formulas, of which the first that holds at the end is the run's outcome.
    #[serde(rename = "outcomes")]
    #[schemars(with = "Option<IndexMap<String, FormulaSchema>>")]
    _outcomes: Option<IgnoredAny>,
    /// The states of a state machine, by name. The run begins in the first.
    #[serde(rename = "states")]
    #[schemars(with = "Option<IndexMap<String, StateSpec>>")]
    _states: Option<IgnoredAny>,
    /// A hardware-in-the-loop test facility that carries two of the bodies.
    #[schemars(with = "Option<lodestone_model::FacilitySettings>")]
    pub facility: Option<IgnoredAny>,
    /// The names of the guest programs that every tick waits for.
    #[serde(default)]
    pub guests: Vec<String>,
    /// What the run's bag holds.
    #[serde(default)]
    pub record: lodestone_model::RecordSettings,
}

/// The physics of coils, for electromagnetic formation flight.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EmffSpec {
    /// The model of the forces between coils.
    model: CoilModel,
    /// The relative error that is allowed in the exact model.
    tolerance: f64,
    /// Whether each coil has its inductance, and coils induce currents in each other.
    circuits: bool,
    /// Whether ripple that is too fast to matter is averaged out, or all of it is kept.
    ac: AcMode,
    /// Each body's `coil_current_a`, in A, by the body's name, as a parameter file gives it.
    #[serde(default)]
    pub coil_current_a: IndexMap<String, Vec<f64>>,
}

impl ScenarioSpec {
    /// Returns the defaults of the keys that no shipped parameter file gives.
    pub fn defaults() -> Value {
        json!({
            "seed": 1, "clock": "lockstep", "world": "free", "robot_mobility": {}, "materials": {},
            "material_pairs": {}, "bodies": {}, "script": [], "expect": [],
        })
    }

    /// Returns a world that has the scenario's settings, and no bodies.
    pub fn empty_world(&self, layers: &Layers) -> Result<World, KeyError> {
        let chosen = index_of("world", &self.world, self.worlds.keys()).at_key("world")?;
        let mut settings = Settings {
            environment: over_defaults(&self.worlds[chosen], layers.at("environment")).parse()?,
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
        if let Some(orbit) = &mut settings.environment.orbit {
            orbit.fill_defaults();
        }
        settings.check()?;
        for name in self.robot_mobility.keys() {
            let keys = over_defaults(&self.mobility, layers.at("robot_mobility").at(name));
            check_flight(&keys.parse()?).map_err(|fault| keys.locate(&fault))?;
        }
        let tick_s = check::between("tick_s", self.tick_s, 1e-6, 1.0)?;
        Ok(World {
            revision: 0,
            seed: self.seed,
            tick_ns: (tick_s * 1e9).round() as u64,
            clock: self.clock,
            settings,
            robot_mobility: self.robot_mobility.clone(),
            bodies: Vec::new(),
            formations: Vec::new(),
            origin: Default::default(),
            logic_names: Default::default(),
            facility: None,
        })
    }

    /// Adds the zones of `zone_files`. Their keep-ins take the place of the world's, and so do
    /// their keep-outs. The zones under the scenario's `environment` stay.
    pub fn read_zone_files(
        &self,
        world: &mut World,
        layers: &Layers,
        archive: &mut Archive,
    ) -> Result<(), InputError> {
        let mut file_zones = IndexMap::new();
        for path in &self.zone_files {
            let file = InputFile::Disk(layers.folder_of("zone_files").join(path));
            for (mut name, zone) in zones::read(&file, &archive.text(&file)?)? {
                while file_zones.contains_key(&name) {
                    name += "b";
                }
                file_zones.insert(name, zone);
            }
        }
        let scenario_zones = layers.at("environment").at("zones");
        let zones = &mut world.settings.environment.zones;
        zones.retain(|name, zone| {
            let is_replaced = file_zones.values().any(|new| new.keep == zone.keep);
            !is_replaced || !scenario_zones.at(name).0.is_empty()
        });
        zones.extend(file_zones);
        let locate = |fault: KeyError| {
            layers
                .at("zone_files")
                .locate(&KeyError::new("", fault.cause))
        };
        world.settings.check().map_err(locate)
    }
}
