//! The key `facility`: two bodies as test articles, on a force sensor and a Stewart platform.

use crate::checks::{over_defaults, refuse};
use lodestone_input::{AtKey, InputError, KeyError, Layers};
use lodestone_model::check::{self, between, length, not_negative, positive};
use lodestone_model::{Body, Facility, FacilityPart, FacilitySettings, World};
use lodestone_physics::{MassProperties, Mat3, Mechanism, Pose, Quat, Vec3};
use serde_json::{Value, json};
use std::f64::consts::PI;

/// The mass of a test article's root, which is so great that only the table moves it.
const IMMOVABLE_KG: f64 = 1e9;

/// Returns the values that lie under the key `facility`.
pub fn defaults() -> Value {
    json!({
        "part": "whole", "up": [-1, 0, 0], "silence_s": 0.5,
        "platform": {
            "base_radius_m": 2, "base_angle_deg": 10, "top_radius_m": 1.5, "top_angle_deg": 50,
            "height_m": 2.5,
        },
        "legs": {
            "stroke_m": 0.5, "max_rate_m_s": 0.5, "lead_s": 0,
            "response": {"frequency_hz": 10, "damping_ratio": 0.7},
        },
        "fixture": {"frequency_hz": 25, "damping_ratio": 0.05},
        "sensor": {
            "noise_n": 2, "noise_n_m": 0.2, "filter_hz": 30, "dead_band_sigmas": 3,
            "max_force_n": 1e4, "max_torque_n_m": 1e4,
        },
    })
}

/// Gives the world its facility. Unless that only watches, its two bodies become test articles.
pub fn install_facility(world: &mut World, keys: &Layers) -> Result<(), InputError> {
    let keys = over_defaults(&defaults(), keys.clone());
    let facility = build_facility(world, keys.parse()?).map_err(|fault| keys.locate(&fault))?;
    if facility.settings.part != FacilityPart::Watch {
        for body in facility.bodies {
            make_article(&mut world.bodies[body], facility.settings.part);
        }
    }
    world.facility = Some(facility.into());
    Ok(())
}

fn build_facility(world: &World, settings: FacilitySettings) -> Result<Facility, KeyError> {
    check_settings(&settings)?;
    let bodies = [
        world.find(&settings.on_sensor).at_key("on_sensor")?,
        world.find(&settings.on_table).at_key("on_table")?,
    ];
    let [on_sensor, on_table] = bodies.map(|body| &world.bodies[body]);
    if bodies[0] == bodies[1] || on_table.mechanism.fixed {
        let cause = "the table carries another body, which is not fixed";
        return refuse("on_table", cause);
    }
    let both_drift = drifts(on_sensor, world) && drifts(on_table, world);
    if settings.part != FacilityPart::Watch && !both_drift {
        let cause = "a facility's vehicles drift: they have no fans, coils, magnets, wheels or \
                     drag, and there is no gravity or orbit";
        return refuse("", cause);
    }
    let vehicles = [on_sensor, on_table].map(|body| {
        let mass = body.mechanism.locked_mass(&body.start.state);
        let rigid = Mechanism::rigid(mass, Vec::new(), body.mechanism.fixed);
        (rigid, body.start.state.root())
    });
    let up = check::direction("up", settings.up)?;
    let z_to_up = Quat::rotation_between(&Vec3::z(), &up).unwrap_or(Quat::new(Vec3::x() * PI));
    let top = Pose::from_parts(Vec3::zeros().into(), z_to_up);
    let centre = match settings.centre_m {
        Some(centre_m) => Pose::from(check::position("centre_m", centre_m)?),
        None => on_sensor.start.state.pose.inverse() * on_table.start.state.pose,
    };
    Ok(Facility {
        settings,
        bodies,
        vehicles,
        mounts: [centre * top, top],
    })
}

/// Returns whether nothing but contact acts on a body.
fn drifts(body: &Body, world: &World) -> bool {
    let environment = &world.settings.environment;
    !body.is_robot()
        && !body.is_magnetic()
        && (body.panels.is_empty() || !environment.has_air())
        && body.wheels.is_empty()
        && body.forces.drag_area_m2 * environment.air_density_kg_m3 == 0.0
        && environment.gravity_m_s2 == Vec3::zeros()
        && environment.orbit.is_none()
}

fn make_article(body: &mut Body, part: FacilityPart) {
    body.mechanism.links[0].mass = MassProperties {
        mass_kg: IMMOVABLE_KG,
        com_m: Vec3::zeros(),
        inertia_kg_m2: Mat3::identity() * IMMOVABLE_KG,
    };
    body.start.state.velocity_world = Vec3::zeros();
    body.start.state.angular_velocity_world = Vec3::zeros();
    if part == FacilityPart::Vehicles {
        body.collide = false;
        body.mechanism.docking.ports.clear();
    }
}

fn check_settings(settings: &FacilitySettings) -> Result<(), KeyError> {
    let platform = &settings.platform;
    length("platform.base_radius_m", platform.base_radius_m)?;
    length("platform.top_radius_m", platform.top_radius_m)?;
    length("platform.height_m", platform.height_m)?;
    // Near a singular layout, the forward kinematics do not undo the inverse kinematics.
    let trial = Pose::new(Vec3::repeat(1e-3), Vec3::repeat(1e-3));
    let solved = platform.pose(&platform.lengths_m(&trial), &Pose::identity());
    if solved.is_none_or(|pose| (pose.inverse() * trial).translation.vector.norm() > 1e-9) {
        let cause = "legs that stand like this do not fix the top's pose";
        return refuse("platform", cause);
    }
    let legs = &settings.legs;
    length("legs.stroke_m", legs.stroke_m)?;
    positive("legs.max_rate_m_s", legs.max_rate_m_s)?;
    between("legs.lead_s", legs.lead_s, 0.0, 1.0)?;
    for (key, resonance) in [
        ("legs.response", legs.response),
        ("fixture", settings.fixture),
    ] {
        between("frequency_hz", resonance.frequency_hz, 0.0, 1e4).at_key(key)?;
        between("damping_ratio", resonance.damping_ratio, 0.0, 10.0).at_key(key)?;
    }
    let sensor = &settings.sensor;
    not_negative("sensor.noise_n", sensor.noise_n)?;
    not_negative("sensor.noise_n_m", sensor.noise_n_m)?;
    not_negative("sensor.filter_hz", sensor.filter_hz)?;
    not_negative("sensor.dead_band_sigmas", sensor.dead_band_sigmas)?;
    positive("sensor.max_force_n", sensor.max_force_n)?;
    positive("sensor.max_torque_n_m", sensor.max_torque_n_m)?;
    positive("silence_s", settings.silence_s)?;
    Ok(())
}
