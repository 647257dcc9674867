//! Refuses a body's keys that would do nothing, because the body lacks the part that they are for.
//!
//! A later layer may turn a part off and leave the earlier layers' keys for it unused, as a scenario does that fixes a
//! robot. Figures such as a mass or a drag area are never refused: they describe a body even when nothing depends on them.

use super::{BodySpec, Propulsion};
use crate::spec::linkage::FormalismSpec;
use lodestone_input::{Fault, Layer};
use lodestone_model::Body;

/// The keys that only flight software reads.
const FLIGHT_KEYS: &[&str] = &[
    "navigation",
    "flight_mode",
    "arm",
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
/// The keys that say how to solve a tree of links. A tree whose joints are all fixed may still have them.
const TREE_KEYS: &[&str] = &["formalism", "subsystems", "coupling"];
/// The keys that only a body with moving joints or tyres reads.
const JOINTED_KEYS: &[&str] = &[
    "inputs",
    "max_step_s",
    "max_turn_rad",
    "step_tolerance",
    "adaptive_steps",
];

/// A part that a body lacks.
struct Lack<'a> {
    /// Dotted paths of the keys that need the part.
    keys: Vec<&'a str>,
    /// The keys by which a layer can take the part away.
    switches: &'a [&'a str],
    cause: &'a str,
}

/// `layers` are those of the body's model and then, from `first_own` on, those of the body itself.
pub fn check(
    spec: &BodySpec,
    body: &Body,
    layers: &[Layer],
    first_own: usize,
) -> Result<(), Fault> {
    let holding_keys = if spec.propulsion == Some(Propulsion::Hold) {
        &["propulsion"][..]
    } else {
        &[]
    };
    if !spec.has_propulsion() {
        let keys = [FLIGHT_KEYS, holding_keys].concat();
        Lack {
            keys,
            switches: &["fans", "thrusters"],
            cause: "this body has no fans or thrusters",
        }
        .check(layers)?;
    } else if body.mechanism.fixed {
        // A model may fix the robot that it builds on by its URDF alone, so only the body's own keys count.
        let keys = [FLIGHT_KEYS, holding_keys, &["fans", "thrusters"]].concat();
        let cause = "this body is fixed, so it has no propulsion and no flight software";
        Lack {
            keys,
            switches: &["fixed"],
            cause,
        }
        .check(&layers[first_own..])?;
    } else if !body.start.holding {
        let cause =
            "the impellers are stopped in this flight mode, so the robot cannot hold its pose";
        Lack {
            keys: holding_keys.into(),
            switches: &["flight_mode"],
            cause,
        }
        .check(layers)?;
    }
    if body.imu().is_none() {
        let cause = "this body has no `imu`, and no fans or thrusters";
        Lack {
            keys: vec!["mobility.sensors"],
            switches: &["imu", "fixed", "fans", "thrusters"],
            cause,
        }
        .check(layers)?;
    }
    if body.mechanism.linkage.is_empty() {
        let cause = "this body has no joint that moves";
        let tree_keys = if body.frames.len() == 1 {
            TREE_KEYS
        } else {
            &[]
        };
        Lack {
            keys: [JOINTED_KEYS, tree_keys].concat(),
            switches: &["joints", "tyres", "xacro_args"],
            cause,
        }
        .check(layers)?;
    }
    if !spec
        .subsystems
        .values()
        .chain([&spec.formalism])
        .any(|formalism| *formalism == FormalismSpec::Couplings)
    {
        let cause =
            "this is for `formalism: couplings`; a single joint takes its own, under `joints`";
        Lack {
            keys: vec!["coupling"],
            switches: &["formalism", "subsystems"],
            cause,
        }
        .check(layers)?;
    }
    if spec.shape.is_some() {
        Lack {
            keys: vec!["xacro_args"],
            switches: &[],
            cause: "this body has a shape, and no xacro file",
        }
        .check(layers)?;
    }
    Ok(())
}

impl Lack<'_> {
    fn check(&self, layers: &[Layer]) -> Result<(), Fault> {
        let is_switch = |layer: &Layer| {
            self.switches
                .iter()
                .any(|key| layer.tree().get(key).is_some())
        };
        let since_switch = &layers[layers.iter().rposition(is_switch).unwrap_or(0)..];
        match self.keys.iter().find(|path| is_given(since_switch, path)) {
            Some(path) => Err(Fault::new(path, self.cause)),
            None => Ok(()),
        }
    }
}

/// Whether the layers leave a value at the dotted `path`. A `null`, an empty list and an empty map ask for nothing.
fn is_given(layers: &[Layer], path: &str) -> bool {
    let mut is_given = false;
    for layer in layers {
        let mut value = Some(layer.tree());
        for key in path.split('.') {
            // A null removes all that lies below it.
            value = value.and_then(|parent| {
                if parent.is_null() {
                    Some(parent)
                } else {
                    parent.get(key)
                }
            });
        }
        match value {
            Some(serde_json::Value::Null) => is_given = false,
            Some(serde_json::Value::Array(items)) => is_given = !items.is_empty(),
            Some(serde_json::Value::Object(entries)) => is_given |= !entries.is_empty(),
            Some(_) => is_given = true,
            None => {}
        }
    }
    is_given
}
