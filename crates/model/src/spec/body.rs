//! A body's keys. A model's YAML file takes the same ones, and a scenario overrides them.

use super::hardware::{CoilSpec, ShapeSpec, check_flight_for, checked_fans};
use super::models::Models;
use crate::error::{Fault, Under};
use crate::files::urdf::Structure;
use crate::files::{Layer, Layers};
use crate::{Body, InputError, Start, World, check, unknown};
use lodestone_flight::{Allocator, FlightParams, Vehicle};
use lodestone_physics::contact::Collider;
use lodestone_physics::fans::Fans;
use lodestone_physics::{BodyState, MassError, MassProperties, Mat3, Mechanism, Pose, Vec3};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

const MAX_COILS: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BodySpec {
    version: Option<u32>,
    /// Followed before the rest is read.
    #[serde(rename = "model")]
    _model: Option<IgnoredAny>,
    shape: Option<ShapeSpec>,
    mass_kg: Option<f64>,
    com_m: Option<Vec3>,
    inertia_kg_m2: Option<[[f64; 3]; 3]>,
    fixed: Option<bool>,
    material: Option<String>,
    collide: bool,
    drag_area_m2: f64,
    coils: Vec<CoilSpec>,
    fans: Option<Fans>,
    mobility: FlightParams,
    position_m: [f64; 3],
    orientation: [f64; 4],
    velocity_m_s: [f64; 3],
    body_rate_rad_s: [f64; 3],
    coil_current_a: Option<Vec<f64>>,
    propulsion: Option<Propulsion>,
    flight_mode: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Propulsion {
    Hold,
    Idle,
}

#[derive(Default)]
pub struct BodyBuilder {
    models: Models,
}

impl BodyBuilder {
    /// `own` holds the body's keys. Its model, parameters and defaults are laid under them.
    pub fn build(&mut self, world: &World, name: &str, own: Layers) -> Result<Body, InputError> {
        check::name(name).under("").map_err(|fault| own.blame(&fault))?;
        let model = self.models.named_by(&own)?;
        let defaults = json!({
            "collide": true, "drag_area_m2": 0, "coils": [], "mobility": world.settings.mobility,
            "position_m": [0, 0, 0], "orientation": [0, 0, 0, 1], "velocity_m_s": [0, 0, 0], "body_rate_rad_s": [0, 0, 0],
        });
        let mut layers = Layers(vec![Layer::built_in(&defaults)]);
        layers.0.extend(model.layers);
        let given = world.robot_mobility.get(name).cloned();
        layers
            .0
            .extend(given.map(|tree| Layer::value(format!("parameters of /{name}/mobility"), tree).under("mobility")));
        layers.0.extend(own.0);
        layers.parse::<BodySpec>()?.body(world, name, model.structure).map_err(|fault| layers.blame(&fault))
    }

    pub fn warnings(&self) -> Vec<String> {
        self.models.warnings()
    }
}

impl BodySpec {
    fn body(self, world: &World, name: &str, structure: Option<Structure>) -> Result<Body, Fault> {
        check::version(self.version)?;
        let mut structure = self.structure(structure)?;
        let fixed = self.fixed.unwrap_or(structure.anchored);
        let mass = self.mass(structure.mass, fixed)?;

        if self.coils.len() > MAX_COILS {
            return Err(Fault::new("coils", format!("a body has at most {MAX_COILS} coils")));
        }
        let mut coils = Vec::new();
        for (index, spec) in self.coils.iter().enumerate() {
            let (coil, housing) = spec.mount(&structure.frames).under(&format!("coils.{index}"))?;
            coils.push(coil);
            structure.colliders.extend(housing);
        }
        let coil_current_a = self.coil_current_a.clone().unwrap_or_else(|| vec![0.0; coils.len()]);
        check::currents(name, coils.len(), &coil_current_a).under("coil_current_a")?;

        let materials = &world.settings.materials;
        if let Some(material) = self.material.as_ref().filter(|material| !materials.contains_key(*material)) {
            return Err(Fault::new("material", unknown("material", material, materials.keys().map(String::as_str))));
        }
        let vehicle = self.vehicle(&mass)?.filter(|_| !fixed);
        let (flight_mode, gear) = self.start_mode(vehicle.is_some())?;
        let mut state = self.state(fixed)?;
        state.fans = vehicle.as_ref().map(|vehicle| vehicle.fans.steady(gear)).unwrap_or_default();
        let holding = gear > 0 && self.propulsion != Some(Propulsion::Idle);
        Ok(Body {
            name: name.into(),
            mechanism: Mechanism::rigid(mass, structure.colliders, fixed),
            frames: structure.frames,
            coils,
            vehicle,
            material: self.material,
            collide: self.collide,
            drag_area_m2: check::not_negative("drag_area_m2", self.drag_area_m2)?,
            start: Start { state, coil_current_a, flight_mode, holding },
        })
    }

    fn structure(&self, from_urdf: Option<Structure>) -> Result<Structure, Fault> {
        match (&self.shape, from_urdf) {
            (None, Some(structure)) => Ok(structure),
            (Some(shape), None) => {
                let shape = shape.shape().under("shape")?;
                let colliders = vec![Collider { shape, link_from_shape: Pose::identity() }];
                Ok(Structure { mass: shape.solid(self.mass_kg.unwrap_or(0.0)), colliders, ..Structure::default() })
            }
            (Some(_), Some(_)) => Err(Fault::new("shape", "a body has a URDF model or a shape, not both")),
            (None, None) => Err(Fault::new("", "a body needs a model or a shape")),
        }
    }

    fn mass(&self, own: MassProperties, fixed: bool) -> Result<MassProperties, Fault> {
        let mass = MassProperties {
            mass_kg: self.mass_kg.unwrap_or(own.mass_kg),
            com_m: check::position("com_m", self.com_m.unwrap_or(own.com_m))?,
            inertia_kg_m2: self.inertia_kg_m2.map_or(own.inertia_kg_m2, |rows| Mat3::from(rows).transpose()),
        };
        let unweighed = self.mass_kg.is_none() && mass.mass_kg == 0.0;
        match mass.check() {
            Ok(()) => Ok(mass),
            Err(_) if fixed && unweighed => Ok(mass),
            Err(_) if unweighed => Err(Fault::new("", "a body that is not `fixed` needs mass_kg")),
            Err(cause @ MassError::Mass(_)) => Err(Fault::new("mass_kg", cause)),
            Err(cause) => Err(Fault::new("inertia_kg_m2", cause)),
        }
    }

    fn vehicle(&self, mass: &MassProperties) -> Result<Option<Vehicle>, Fault> {
        let Some(fans) = self.fans.clone().map(checked_fans).transpose().under("fans")? else { return Ok(None) };
        check_flight_for(&self.mobility, &fans).under("mobility")?;
        let allocator = Allocator::new(&fans, mass.com_m).under("fans.modules")?;
        Ok(Some(Vehicle { mass: *mass, fans, allocator, params: self.mobility.clone() }))
    }

    /// The flight mode at the start, and its gear.
    fn start_mode(&self, is_robot: bool) -> Result<(String, u8), Fault> {
        if self.fans.is_none() && (self.flight_mode.is_some() || self.propulsion == Some(Propulsion::Hold)) {
            let key = if self.flight_mode.is_some() { "flight_mode" } else { "propulsion" };
            return Err(Fault::new(key, "this body has no fans"));
        }
        let stopped = self.mobility.modes.iter().find(|(_, mode)| mode.gear == 0).map(|(name, _)| name);
        let idle = stopped.filter(|_| self.propulsion == Some(Propulsion::Idle));
        let name = self.flight_mode.as_ref().or(idle).unwrap_or(&self.mobility.default_mode);
        let gear = self.mobility.mode(name).under("flight_mode")?.gear;
        Ok((name.clone(), if is_robot { gear } else { 0 }))
    }

    fn state(&self, fixed: bool) -> Result<BodyState, Fault> {
        for (key, rate) in [("velocity_m_s", self.velocity_m_s), ("body_rate_rad_s", self.body_rate_rad_s)] {
            if fixed && rate != [0.0; 3] {
                return Err(Fault::new(key, "a fixed body cannot move"));
            }
            rate.iter().try_for_each(|&part| check::between(key, part, -1e5, 1e5).map(drop))?;
        }
        let rotation = check::unit_quaternion(self.orientation).under("orientation")?;
        Ok(BodyState {
            pose: Pose::from_parts(check::position("position_m", self.position_m.into())?.into(), rotation),
            velocity_world: self.velocity_m_s.into(),
            angular_velocity_world: rotation * Vec3::from(self.body_rate_rad_s),
            ..BodyState::default()
        })
    }
}
