//! What a message on `/<ns>/joint_goals` asks.

use lodestone_messages::sensor_msgs::JointState;
use lodestone_model::{Body, JointGoal};
use lodestone_physics::multibody::DriveMode;

/// Ends a joint's name to give its motor a voltage.
const VOLTAGE_SUFFIX: &str = "/voltage";

/// Each name takes its position, or failing that its velocity, or its effort. NaN stands for none.
pub fn goals(message: &JointState, body: &Body) -> Result<Vec<JointGoal>, String> {
    let lists = [
        (DriveMode::Position, &message.position),
        (DriveMode::Velocity, &message.velocity),
        (DriveMode::Effort, &message.effort),
    ];
    if let Some((_, values)) = lists
        .iter()
        .find(|(_, values)| ![0, message.name.len()].contains(&values.len()))
    {
        return Err(format!(
            "{} values were given for {} names",
            values.len(),
            message.name.len()
        ));
    }
    let goal = |(index, name): (usize, &String)| {
        let given = lists.iter().find_map(|(mode, values)| {
            Some((*mode, *values.get(index).filter(|value| !value.is_nan())?))
        });
        let (mode, target) = match given {
            None if lists.iter().all(|(_, values)| values.is_empty()) => (DriveMode::Free, 0.0),
            given => given.ok_or_else(|| format!("every value for '{name}' is NaN"))?,
        };
        let goal = match name.strip_suffix(VOLTAGE_SUFFIX) {
            Some(joint) => JointGoal::step(joint, Some(DriveMode::Voltage), target),
            None => JointGoal::step(
                name,
                (!body.mechanism.linkage.inputs.contains(name)).then_some(mode),
                target,
            ),
        };
        goal.index_in(body).map(|_| goal)
    };
    message.name.iter().enumerate().map(goal).collect()
}
