//! The values that can be changed while a simulation runs.

use crate::check::{between, not_negative, positive};
use indexmap::IndexMap;
use lodestone_flight::formation::FormationParams;
use lodestone_flight::{FlightMode, FlightParams, Zone};
use lodestone_input::{Fault, Under};
use lodestone_physics::Vec3;
use lodestone_physics::contact::{Material, NormalLaw, StepTolerance};
use lodestone_physics::fans::Fans;
use lodestone_physics::magnetics::{AcMode, CoilModel};
use lodestone_physics::multibody::Road;
use lodestone_physics::orbit::{EARTH_RADIUS_M, Orbit, WorldFrame};
use serde::{Deserialize, Serialize};

const MAX_ZONES: usize = 1000;

/// Of the exact coil model. Below the least, rounding takes over.
pub const TOLERANCE_RANGE: [f64; 2] = [1e-12, 0.1];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub environment: Environment,
    pub emff: EmffSettings,
    pub contact: ContactSettings,
    pub materials: IndexMap<String, Material>,
    /// By the names of two materials.
    #[serde(default)]
    pub material_pairs: IndexMap<String, IndexMap<String, Material>>,
    /// What each robot's own parameters start from.
    pub mobility: FlightParams,
    #[serde(default)]
    pub formation: FormationParams,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Environment {
    pub gravity_m_s2: Vec3,
    /// For drag alone. Fans have their own figure, so that they work in a world without drag.
    pub air_density_kg_m3: f64,
    pub up: Vec3,
    #[serde(default)]
    pub road: Road,
    #[serde(default)]
    pub zones: IndexMap<String, Zone>,
    /// Models that are there, as fixed bodies, besides the scenario's own. Spaces lie between them.
    #[serde(default)]
    pub scenery: String,
    /// Every body that moves does so along x and y, and turns about z.
    #[serde(default)]
    pub air_bearing: bool,
    /// Robots look ahead, and stop for what they see.
    #[serde(default)]
    pub range_sensing: bool,
    /// The same everywhere. It adds to an orbit's.
    #[serde(default)]
    pub magnetic_field_t: Vec3,
    /// The world's axes go round it.
    #[serde(default)]
    pub orbit: Option<Orbit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EmffSettings {
    pub model: CoilModel,
    pub tolerance: f64,
    /// Without them, each coil carries exactly the current asked for.
    #[serde(default)]
    pub circuits: bool,
    #[serde(default)]
    pub ac: AcMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ContactSettings {
    pub max_substeps: u32,
    pub default_material: Material,
    #[serde(default)]
    pub record_substeps: bool,
    #[serde(default)]
    pub halvings: u8,
    #[serde(default)]
    pub tolerance: StepTolerance,
}

impl Environment {
    pub fn frame(&self) -> WorldFrame {
        WorldFrame {
            gravity_m_s2: self.gravity_m_s2,
            orbit_rad_s: self.orbit.map(|orbit| orbit.rate_rad_s()),
        }
    }

    pub fn field_t(&self, time_s: f64) -> Vec3 {
        self.magnetic_field_t
            + self
                .orbit
                .map(|orbit| orbit.field_t(time_s))
                .unwrap_or_default()
    }
}

impl Settings {
    pub fn check(&self) -> Result<(), Fault> {
        not_negative(
            "environment.air_density_kg_m3",
            self.environment.air_density_kg_m3,
        )?;
        crate::check::direction("environment.up", self.environment.up)?;
        crate::check::length("environment.road.length_m", self.environment.road.length_m)?;
        if self.environment.zones.len() > MAX_ZONES {
            return Err(Fault::new(
                "environment.zones",
                format!("a world has at most {MAX_ZONES} zones"),
            ));
        }
        for (name, zone) in &self.environment.zones {
            let corners = crate::check::position("from_m", zone.from_m)
                .and(crate::check::position("to_m", zone.to_m));
            corners.under(name).under("environment.zones")?;
        }
        between(
            "environment.magnetic_field_t",
            self.environment.magnetic_field_t.norm(),
            0.0,
            100.0,
        )?;
        if let Some(orbit) = &self.environment.orbit {
            between(
                "environment.orbit.radius_m",
                orbit.radius_m,
                EARTH_RADIUS_M,
                1e10,
            )?;
            between(
                "environment.orbit.inclination_rad",
                orbit.inclination_rad,
                0.0,
                std::f64::consts::PI,
            )?;
            between(
                "environment.orbit.equator_field_t",
                orbit.equator_field_t,
                0.0,
                1.0,
            )?;
            if self.environment.air_density_kg_m3 > 0.0 {
                let cause = "there is no drag in orbit yet, so air must have a density of 0 there: it would go round with \
                             the world's axes, and not meet a body at the orbit's speed";
                return Err(Fault::new("environment.air_density_kg_m3", cause));
            }
        }
        check_formation(&self.formation).under("formation")?;
        between(
            "emff.tolerance",
            self.emff.tolerance,
            TOLERANCE_RANGE[0],
            TOLERANCE_RANGE[1],
        )?;
        between(
            "contact.max_substeps",
            self.contact.max_substeps.into(),
            1.0,
            1e8,
        )?;
        between("contact.tolerance", self.contact.tolerance.0, 1e-9, 1e-2)?;
        between("contact.halvings", self.contact.halvings.into(), 0.0, 3.0)?;
        check_material(&self.contact.default_material).under("contact.default_material")?;
        for (name, material) in &self.materials {
            check_material(material).under(name).under("materials")?;
        }
        for (first, (second, material)) in self
            .material_pairs
            .iter()
            .flat_map(|(first, all)| all.iter().map(move |own| (first, own)))
        {
            let is_repeated = first != second
                && self
                    .material_pairs
                    .get(second)
                    .is_some_and(|own| own.contains_key(first));
            let checked = if is_repeated {
                Err(Fault::new("", "this pair is given in both orders"))
            } else {
                check_material(material)
            };
            checked.under(second).under(first).under("material_pairs")?;
        }
        check_flight(&self.mobility).under("mobility")
    }
}

fn check_formation(params: &FormationParams) -> Result<(), Fault> {
    between(
        "frequency_hz",
        params.frequency_hz,
        0.0,
        crate::check::MAX_FREQUENCY_HZ,
    )?;
    each_number(
        &FormationParams {
            frequency_hz: 1.0,
            ..*params
        },
        |key, value| between(key, value, 1e-9, 1e6),
    )?;
    between("plan_share", params.plan_share, 0.01, 1.0)?;
    between(
        "unload_until",
        params.unload_until,
        0.0,
        params.unload_above,
    )?;
    match params.model {
        CoilModel::ThesisPrinted => Err(Fault::new(
            "model",
            "a controller's model is exact or dipole",
        )),
        _ => Ok(()),
    }
}

pub fn check_material(material: &Material) -> Result<(), Fault> {
    positive("stiffness", material.stiffness)?;
    between("exponent", material.exponent, 0.5, 5.0)?;
    not_negative("max_damping", material.max_damping)?;
    not_negative("damping_depth_m", material.damping_depth_m)?;
    not_negative("friction", material.friction)?;
    positive("slip_speed_m_s", material.slip_speed_m_s)?;
    between("restitution", material.restitution, 0.0, 1.0)?;
    positive("restitution_speed_m_s", material.restitution_speed_m_s)?;
    not_negative("dissipation_s_m", material.dissipation_s_m)?;
    between(
        "stick_stiffness_n_m",
        material.stick_stiffness_n_m,
        1e-3,
        1e15,
    )?;
    if let Some(dynamic) = material.dynamic_friction {
        between("dynamic_friction", dynamic, 0.0, material.friction)?;
        between(
            "dynamic_speed_m_s",
            material.dynamic_speed_m_s,
            material.slip_speed_m_s,
            1e6,
        )?;
    } else if material.dynamic_speed_m_s != Material::USUAL_DYNAMIC_SPEED_M_S {
        return Err(Fault::new(
            "dynamic_speed_m_s",
            "this needs `dynamic_friction`",
        ));
    }
    // A figure that the law would pass over is surely a mistake.
    match material.law {
        law if law != NormalLaw::Restitution && material.restitution != 1.0 => {
            Err(Fault::new("restitution", "this needs `law: restitution`"))
        }
        law if law != NormalLaw::Restitution
            && material.restitution_speed_m_s != Material::USUAL_TURNING_SPEED_M_S =>
        {
            Err(Fault::new(
                "restitution_speed_m_s",
                "this needs `law: restitution`",
            ))
        }
        law if law != NormalLaw::Impact
            && material.damping_depth_m != Material::USUAL_DAMPING_DEPTH_M =>
        {
            Err(Fault::new("damping_depth_m", "this needs `law: impact`"))
        }
        law if law != NormalLaw::HuntCrossley && material.dissipation_s_m != 0.0 => Err(
            Fault::new("dissipation_s_m", "this needs `law: hunt_crossley`"),
        ),
        law if law != NormalLaw::Impact && material.max_damping != 0.0 => Err(Fault::new(
            "max_damping",
            "this needs `law: impact`; give 0 with another law",
        )),
        _ => Ok(()),
    }
}

pub fn check_flight(params: &FlightParams) -> Result<(), Fault> {
    each_number(&params.gains, not_negative).under("gains")?;
    each_number(&params.planner, positive).under("planner")?;
    between("planner.fan_share", params.planner.fan_share, 0.01, 1.0)?;
    for (name, mode) in &params.modes {
        let required = FlightMode {
            tolerance_m_s: 1.0,
            tolerance_rad_s: 1.0,
            ..*mode
        };
        each_number(&required, positive)
            .and(each_number(mode, not_negative))
            .under(name)
            .under("modes")?;
    }
    each_number(&params.docking, positive).under("docking")?;
    each_number(&params.safety, positive).under("safety")?;
    each_number(&params.sensors, |key, value| between(key, value, 0.0, 1e3)).under("sensors")?;
    between("sensors.fix_delay_s", params.sensors.fix_delay_s, 0.0, 5.0)?;
    between("sensors.fix_dropout", params.sensors.fix_dropout, 0.0, 1.0)?;
    between("sensors.range_m", params.sensors.range_m, 0.1, 100.0)?;
    crate::check::time("moves.wait_s", params.moves.wait_s)?;
    match params
        .mode(&params.default_mode)
        .under("default_mode")?
        .gear
    {
        0 => Err(Fault::new(
            "default_mode",
            "the default mode must run the impellers",
        )),
        _ => Ok(()),
    }
}

pub fn check_flight_for(params: &FlightParams, fans: &Fans) -> Result<(), Fault> {
    check_flight(params)?;
    let gears = fans.gears_rad_s.len();
    match params
        .modes
        .iter()
        .find(|(_, mode)| usize::from(mode.gear) > gears && !fans.modules.is_empty())
    {
        Some((name, mode)) => Err(Fault::new(
            &format!("modes.{name}.gear"),
            format!("the fans have {gears} gears, got {}", mode.gear),
        )),
        None => Ok(()),
    }
}

/// Checks every real number in a flat struct.
fn each_number(
    values: &impl Serialize,
    check: fn(&str, f64) -> Result<f64, Fault>,
) -> Result<(), Fault> {
    let values = serde_json::json!(values);
    let reals = values
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| value.is_f64());
    reals
        .into_iter()
        .try_for_each(|(key, value)| check(key, value.as_f64().unwrap_or_default()).map(drop))
}
