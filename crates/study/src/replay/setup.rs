//! Changes a scenario so that it starts as a recorded flight did, and lasts as long.
//!
//! Every change is a setting, since a rerun loads the scenario again from its files and settings.

use super::{FlightReplay, ReplayedRobot};
use lodestone_input::InputError;
use lodestone_model::{Command, Scenario};
use lodestone_physics::Vec3;
use lodestone_scenario::with_settings;

/// The scenario's own ends and checks are about another flight, and nobody is waited for.
const OVERRIDES: [&str; 4] = ["stop=null", "expect=[]", "guests=[]", "clock=lockstep"];

/// Returns `base` with the replay's start and `duration_s`, but not yet with its commands.
pub fn scenario(
    replay: &FlightReplay,
    base: &Scenario,
    duration_s: f64,
) -> Result<Scenario, InputError> {
    let mut settings: Vec<String> = OVERRIDES.map(Into::into).into();
    settings.push(format!("duration_s={duration_s:?}"));
    let mut robots = replay.robots.iter();
    if let Some(robot) = robots.find(|robot| is_flown_by_script(base, &robot.recorded.name)) {
        let name = &robot.recorded.name;
        tracing::warn!("the scenario's script is left out, because it also flies {name}");
        settings.push("script=[]".into());
    }
    let is_on_bearing = base.world.settings.environment.air_bearing;
    for robot in &replay.robots {
        settings.extend(start_settings(robot, is_on_bearing));
    }
    with_settings(base, &settings).map_err(|error| {
        let place = format!("{} at {} s", replay.bag.path.display(), replay.start_s);
        let cause = format!("the scenario cannot start as the flight did: {error}");
        InputError::new(place, cause)
    })
}

fn is_flown_by_script(scenario: &Scenario, robot_name: &str) -> bool {
    scenario.script.iter().any(|line| match &line.command {
        Command::Mobility { body, .. } => body == robot_name,
        Command::Formation(_) => true,
        Command::World(_)
        | Command::Plant { .. }
        | Command::Facility(_)
        | Command::Coils { .. }
        | Command::Latch { .. } => false,
    })
}

/// Returns the settings that start a robot in its recorded state.
fn start_settings(robot: &ReplayedRobot, is_on_bearing: bool) -> [String; 6] {
    let mut state = robot.recorded.track.state_at(0.0);
    if is_on_bearing {
        // Any motion out of the plane is the recording's noise.
        state.velocity.z = 0.0;
        state.omega = Vec3::z() * state.omega.z;
    }
    let rotation = state.pose.rotation;
    let body_rate_rad_s = rotation.inverse_transform_vector(&state.omega);
    let values = [
        format!("position_m={:?}", state.pose.translation.vector.as_slice()),
        format!("orientation={:?}", rotation.coords.as_slice()),
        "rpy_deg=[0, 0, 0]".into(),
        format!("velocity_m_s={:?}", state.velocity.as_slice()),
        format!("body_rate_rad_s={:?}", body_rate_rad_s.as_slice()),
        "orbit_state=null".into(),
    ];
    values.map(|value| format!("bodies.{}.{value}", robot.recorded.name))
}
