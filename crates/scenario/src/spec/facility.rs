//! The `facility` key.

use lodestone_input::{Fault, InputError, Layer, Layers, Under};
use lodestone_model::check::{between, length, not_negative, positive};
use lodestone_model::{Body, Facility, FacilityPart, FacilitySettings, World, check};
use lodestone_physics::{MassProperties, Mat3, Mechanism, Pose, Quat, Vec3};
use serde_json::json;

/// Of a test article's root, so that only the table moves it.
const IMMOVABLE_KG: f64 = 1e9;

/// Makes the two bodies into test articles, unless it only watches them.
pub fn install_facility(world: &mut World, given: &Layers) -> Result<(), InputError> {
    let defaults = json!({
        "part": "whole", "up": [-1, 0, 0], "silence_s": 0.5,
        "platform": {"base_radius_m": 2, "base_angle_deg": 10, "top_radius_m": 1.5, "top_angle_deg": 50, "height_m": 2.5},
        "legs": {"stroke_m": 0.5, "max_rate_m_s": 0.5, "response": {"frequency_hz": 10, "damping_ratio": 0.7}, "lead_s": 0},
        "fixture": {"frequency_hz": 25, "damping_ratio": 0.05},
        "sensor": {
            "noise_n": 2, "noise_n_m": 0.2, "filter_hz": 30, "dead_band_sigmas": 3, "max_force_n": 1e4, "max_torque_n_m": 1e4,
        },
    });
    let layers = Layers([vec![Layer::built_in(&defaults)], given.0.clone()].concat());
    let facility =
        checked_facility(world, layers.parse()?).map_err(|fault| layers.blame(&fault))?;
    if facility.settings.part != FacilityPart::Watch {
        facility
            .bodies
            .iter()
            .for_each(|&body| make_article(&mut world.bodies[body], facility.settings.part));
    }
    world.facility = Some(facility.into());
    Ok(())
}

fn checked_facility(world: &World, settings: FacilitySettings) -> Result<Facility, Fault> {
    check_settings(&settings)?;
    let bodies = [
        world.find(&settings.on_sensor).under("on_sensor")?,
        world.find(&settings.on_table).under("on_table")?,
    ];
    let (both @ [first, second], environment) = (
        bodies.map(|body| &world.bodies[body]),
        &world.settings.environment,
    );
    let drifts = |body: &&Body| {
        body.vehicle.is_none()
            && body.coils.is_empty()
            && body.devices.magnets.is_empty()
            && body.devices.wheels.is_empty()
            && body.drag_area_m2 * environment.air_density_kg_m3 == 0.0
    };
    let is_plain = both.iter().all(drifts)
        && environment.gravity_m_s2 == Vec3::zeros()
        && environment.orbit.is_none();
    if bodies[0] == bodies[1] || second.mechanism.fixed {
        return Err(Fault::new(
            "on_table",
            "the table carries another body, which is not fixed",
        ));
    } else if settings.part != FacilityPart::Watch && !is_plain {
        return Err(Fault::new(
            "",
            "a facility's vehicles drift: they have no fans, coils, magnets, wheels or drag, and there is no gravity or orbit",
        ));
    }
    let vehicles = both.map(
        |Body {
             mechanism, start, ..
         }| {
            (
                Mechanism::rigid(
                    mechanism.locked_mass(&start.state),
                    Vec::new(),
                    mechanism.fixed,
                ),
                start.state.root(),
            )
        },
    );
    let up = check::direction("up", settings.up)?;
    let top = Quat::rotation_between(&Vec3::z(), &up)
        .unwrap_or(Quat::new(Vec3::x() * std::f64::consts::PI));
    let top = Pose::from_parts(Vec3::zeros().into(), top);
    let centre = settings
        .centre_m
        .map(|own| check::position("centre_m", own).map(Pose::from))
        .transpose()?;
    let centre =
        centre.unwrap_or_else(|| first.start.state.pose.inverse() * second.start.state.pose);
    Ok(Facility {
        settings,
        bodies,
        vehicles,
        mounts: [centre * top, top],
    })
}

fn make_article(body: &mut Body, part: FacilityPart) {
    let inertia_kg_m2 = Mat3::identity() * IMMOVABLE_KG;
    body.mechanism.links[0].mass = MassProperties {
        mass_kg: IMMOVABLE_KG,
        com_m: Vec3::zeros(),
        inertia_kg_m2,
    };
    (
        body.start.state.velocity_world,
        body.start.state.angular_velocity_world,
    ) = Default::default();
    if part == FacilityPart::Vehicles {
        body.collide = false;
        body.mechanism.fittings.ports.clear();
    }
}

fn check_settings(settings: &FacilitySettings) -> Result<(), Fault> {
    let FacilitySettings {
        platform,
        legs,
        sensor,
        ..
    } = settings;
    length("platform.base_radius_m", platform.base_radius_m)?;
    length("platform.top_radius_m", platform.top_radius_m)?;
    length("platform.height_m", platform.height_m)?;
    let tried = Pose::new(Vec3::repeat(1e-3), Vec3::repeat(1e-3));
    if platform
        .pose(&platform.lengths_m(&tried), &Pose::identity())
        .is_none_or(|own| (own.inverse() * tried).translation.vector.norm() > 1e-9)
    {
        return Err(Fault::new(
            "platform",
            "legs that stand like this do not fix the top's pose",
        ));
    }
    length("legs.stroke_m", legs.stroke_m)?;
    positive("legs.max_rate_m_s", legs.max_rate_m_s)?;
    between("legs.lead_s", legs.lead_s, 0.0, 1.0)?;
    for (key, own) in [
        ("legs.response", legs.response),
        ("fixture", settings.fixture),
    ] {
        between("frequency_hz", own.frequency_hz, 0.0, 1e4)
            .and(between("damping_ratio", own.damping_ratio, 0.0, 10.0))
            .under(key)?;
    }
    not_negative("sensor.noise_n", sensor.noise_n)?;
    not_negative("sensor.noise_n_m", sensor.noise_n_m)?;
    not_negative("sensor.filter_hz", sensor.filter_hz)?;
    not_negative("sensor.dead_band_sigmas", sensor.dead_band_sigmas)?;
    positive("sensor.max_force_n", sensor.max_force_n)?;
    positive("sensor.max_torque_n_m", sensor.max_torque_n_m)?;
    positive("silence_s", settings.silence_s).map(drop)
}
