//! Fans and thrusters, and the flight software that a free body with either of them runs.

use super::{BodyDraft, Part};
use crate::body::draft::refuse_if_given;
use crate::checks::refuse;
use lodestone_flight::{Allocator, FlightConfig, FlightParams, Hull, Navigation, Zones};
use lodestone_input::{AtKey, KeyError};
use lodestone_model::check::{self, between, direction, length, not_negative, positive};
use lodestone_model::{check_flight, check_flight_for};
use lodestone_physics::fans::{Fans, Nozzle};
use lodestone_physics::{Pose, Propulsion, Thruster, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::f64::consts::PI;

const MAX_THRUSTERS: usize = 100;

/// The keys that only flight software reads.
const FLIGHT_KEYS: &[&str] = &[
    "flight_mode",
    "mobility.default_mode",
    "mobility.gains",
    "mobility.planner",
    "mobility.modes",
    "mobility.moves",
    "mobility.safety",
    "mobility.docking",
    "mobility.sensors.fix_period_s",
    "mobility.sensors.fix_delay_s",
    "mobility.sensors.fix_position_m",
    "mobility.sensors.fix_attitude_rad",
    "mobility.sensors.fix_dropout",
    "mobility.sensors.range_m",
];

/// A free body with fans or thrusters is a robot, and runs flight software.
#[derive(Deserialize, JsonSchema)]
pub struct PropulsionKeys {
    /// The impellers and the nozzles that they feed, as on Astrobee.
    fans: Option<Fans>,
    /// The thrusters, which respond at once and never run out of propellant.
    thrusters: Vec<Thruster>,
    /// Whether control runs on the true state or on a Kalman filter. The default is `truth`. A
    /// satellite that has only coils filters an IMU, a star tracker and its `ranging`.
    navigation: Option<Navigation>,
    /// This robot's flight software settings, which are laid over the scenario's `mobility`.
    mobility: FlightParams,
    /// Whether the robot starts by holding its pose or by drifting. By default it holds, unless
    /// its flight mode stops the impellers.
    propulsion: Option<StartingControl>,
    /// The flight mode at the start. The default is `mobility.default_mode`, or with
    /// `propulsion: idle` a mode that stops the impellers.
    #[schemars(extend("examples" = ["off", "quiet", "nominal", "difficult", "precision"]))]
    flight_mode: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum StartingControl {
    Hold,
    Idle,
}

impl Part for PropulsionKeys {
    fn defaults() -> Value {
        json!({"thrusters": []})
    }

    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        draft.sensor_noise = self.mobility.sensors;
        draft.has_propulsion = self.fans.is_some() || !self.thrusters.is_empty();
        if draft.has_propulsion {
            self.add_propulsion(draft)?;
        }
        let is_satellite =
            !draft.has_propulsion && !draft.body.coils.is_empty() && !draft.body.mechanism.fixed;
        draft.navigates_by_ranging = is_satellite && self.navigation == Some(Navigation::Filter);
        if !draft.body.is_robot() {
            check_flight(&self.mobility).at_key("mobility")?;
        }
        self.set_starting_mode(draft)
    }

    fn refuse_unused_keys(&self, draft: &BodyDraft) -> Result<(), KeyError> {
        refuse_without_flight_software(FLIGHT_KEYS, draft)?;
        if draft.has_propulsion || draft.body.coils.is_empty() || draft.body.mechanism.fixed {
            refuse_without_flight_software(&["navigation"], draft)?;
        }
        if self.propulsion == Some(StartingControl::Hold) {
            refuse_without_flight_software(&["propulsion"], draft)?;
            if draft.body.is_robot() && !draft.body.start.holding {
                let cause = "the impellers are stopped in this flight mode, \
                             so the robot cannot hold its pose";
                draft.refuse_keys(&["propulsion"], &["flight_mode"], cause)?;
            }
        }
        if draft.has_propulsion {
            refuse_without_flight_software(&["fans", "thrusters"], draft)?;
        }
        Ok(())
    }
}

/// Refuses the keys at the dotted `paths` on a body that runs no flight software.
pub fn refuse_without_flight_software(paths: &[&str], draft: &BodyDraft) -> Result<(), KeyError> {
    if !draft.has_propulsion {
        let cause = "this body has no fans or thrusters";
        draft.refuse_keys(paths, &["fans", "thrusters"], cause)?;
    } else if draft.body.mechanism.fixed {
        // A model may fix the robot that it builds on by its URDF alone, so only the body's keys
        // count, and not its model's.
        let body_layers = &draft.layers.0[draft.first_body_layer..];
        let cause = "this body is fixed, so it has no propulsion and no flight software";
        refuse_if_given(body_layers, paths, &["fixed"], cause)?;
    }
    Ok(())
}

impl PropulsionKeys {
    /// Gives a free body its fans, its thrusters and its flight software.
    fn add_propulsion(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let fans = match &self.fans {
            Some(fans) => checked_fans(fans.clone()).at_key("fans")?,
            None => Fans::default(),
        };
        let thrusters = checked_thrusters(self.thrusters.clone()).at_key("thrusters")?;
        check_flight_for(&self.mobility, &fans).at_key("mobility")?;

        let state = &draft.body.start.state;
        let mass = draft.body.mechanism.locked_mass(state);
        let is_on_bearing = draft.world.settings.environment.air_bearing;
        let table_normal = is_on_bearing.then(|| state.pose.rotation.inverse() * Vec3::z());
        let propulsion = Propulsion {
            fans: &fans,
            thrusters: &thrusters,
        };
        let key = if thrusters.is_empty() {
            "fans.modules"
        } else {
            "thrusters"
        };
        let allocator = Allocator::new(propulsion, mass.com_m, table_normal).at_key(key)?;
        // The propulsion of a fixed body is checked too, though it is not kept.
        if draft.body.mechanism.fixed {
            return Ok(());
        }
        draft.body.fans = fans;
        draft.body.thrusters = thrusters;
        draft.body.flight_software = Some(FlightConfig {
            mass,
            allocator,
            params: self.mobility.clone(),
            navigation: self.navigation.unwrap_or_default(),
            body_from_imu: Pose::identity(),
        });
        warn_of_zones(draft);
        Ok(())
    }

    fn set_starting_mode(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let is_idle = self.propulsion == Some(StartingControl::Idle);
        let name = match (&self.flight_mode, self.mobility.stopped_mode()) {
            (Some(name), _) => name,
            (None, Some(stopped_mode)) if is_idle => stopped_mode,
            (None, _) => &self.mobility.default_mode,
        };
        let gear = self.mobility.mode(name).at_key("flight_mode")?.gear;
        draft.body.start.flight_mode = name.clone();
        if let Some(vehicle) = draft.body.vehicle() {
            draft.body.start.state.fans = vehicle.propulsion().steady(gear);
            draft.body.start.holding = gear > 0 && !is_idle;
        }
        Ok(())
    }
}

/// Warns if a robot starts outside the keep-in zones, or inside a keep-out zone.
fn warn_of_zones(draft: &mut BodyDraft) {
    let state = &draft.body.start.state;
    let bounds = Hull::new(&draft.body.mechanism, state).bounds(&state.pose);
    let zones = Zones::new(&draft.world.settings.environment.zones);
    if let Some(violation) = zones.describe_violation(&bounds) {
        draft.warn(format!("{} {violation}", draft.body.name));
    }
}

/// Checks the thrusters, and makes their directions unit vectors.
fn checked_thrusters(mut thrusters: Vec<Thruster>) -> Result<Vec<Thruster>, KeyError> {
    if thrusters.len() > MAX_THRUSTERS {
        return refuse("", format!("a body has at most {MAX_THRUSTERS} thrusters"));
    }
    for (index, thruster) in thrusters.iter_mut().enumerate() {
        check::position(&format!("{index}.position_m"), thruster.position_m)?;
        thruster.exhaust = direction(&format!("{index}.exhaust"), thruster.exhaust)?;
        between(&format!("{index}.thrust_n"), thruster.thrust_n, 1e-5, 1e6)?;
    }
    Ok(thrusters)
}

/// Checks the fans, and makes their directions unit vectors.
fn checked_fans(mut fans: Fans) -> Result<Fans, KeyError> {
    positive("air_density_kg_m3", fans.air_density_kg_m3)?;
    length("impeller_diameter_m", fans.impeller_diameter_m)?;
    not_negative("impeller_inertia_kg_m2", fans.impeller_inertia_kg_m2)?;
    positive("ramp_rad_s2", fans.ramp_rad_s2)?;
    length("flap_length_m", fans.flap_length_m)?;
    not_negative("flap_lag_s", fans.flap_lag_s)?;
    let shut_rad = between("flap_shut_rad", fans.flap_shut_rad, 0.0, 1.5)?;
    between("flap_open_rad", fans.flap_open_rad, shut_rad + 0.01, PI)?;
    for &speed in &fans.gears_rad_s {
        positive("gears_rad_s", speed)?;
    }
    let [min_area, max_area] = area_range(&fans.pressure_curve)?;
    for (index, module) in fans.modules.iter_mut().enumerate() {
        let key = |key: &str| format!("modules.{index}.{key}");
        module.spin_axis = direction(&key("spin_axis"), module.spin_axis)?;
        between(
            &key("leak_area_m2"),
            module.leak_area_m2,
            min_area,
            max_area,
        )?;
        for (index, nozzle) in module.nozzles.iter_mut().enumerate() {
            check_and_normalize(nozzle).at_key(&key(&format!("nozzles.{index}")))?;
        }
    }
    Ok(fans)
}

/// Checks a fan's pressure curve, and returns the least and the greatest open area on it.
fn area_range(curve: &[[f64; 2]]) -> Result<[f64; 2], KeyError> {
    let is_in_order = curve.is_sorted_by(|[area, coefficient], [next_area, next_coefficient]| {
        area < next_area && coefficient >= next_coefficient && *next_coefficient > 0.0
    });
    if let [[min_area, _], .., [max_area, _]] = *curve
        && is_in_order
    {
        return Ok([min_area, max_area]);
    }
    let cause = "needs two or more [area, coefficient] pairs, \
                 with area rising and a positive coefficient falling";
    refuse("pressure_curve", cause)
}

fn check_and_normalize(nozzle: &mut Nozzle) -> Result<(), KeyError> {
    check::position("position_m", nozzle.position_m)?;
    nozzle.exhaust = direction("exhaust", nozzle.exhaust)?;
    between(
        "discharge_coefficient",
        nozzle.discharge_coefficient,
        0.01,
        1.0,
    )?;
    length("width_m", nozzle.width_m)?;
    Ok(())
}
