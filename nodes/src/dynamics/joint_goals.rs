//! `/<ns>/joint_goals`. Servos are part of the plant, so `dynamics` itself listens for their goals.

use crate::ros::Subscription;
use lodestone_messages::sensor_msgs::JointState;
use lodestone_model::{Body, Command, JointGoal, World};
use lodestone_physics::multibody::DriveMode;
use r2r::{Node, QosProfile};

/// Ends a joint's name to give its motor a voltage.
const VOLTAGE_SUFFIX: &str = "/voltage";

/// One per body. `None` for a body with nothing to drive.
#[derive(Default)]
pub struct JointGoals(Vec<Option<Subscription<JointState>>>);

impl JointGoals {
    /// What has arrived in the node's last spin.
    pub fn take(&mut self, node: &mut Node, world: &World) -> Vec<Command> {
        for body in &world.bodies[self.0.len()..] {
            let (linkage, topic) = (&body.mechanism.linkage, format!("/{}/joint_goals", body.name));
            let has_goals = !(linkage.axes.is_empty() && linkage.inputs.is_empty());
            let made = has_goals.then(|| Subscription::new(node, &topic, QosProfile::default())).transpose();
            self.0
                .push(made.inspect_err(|cause| tracing::warn!("cannot listen to {topic}: {cause:?}")).unwrap_or(None));
        }
        let arrived =
            self.0.iter_mut().zip(&world.bodies).filter_map(|(input, body)| Some((input.as_mut()?.take()?, body)));
        let arrived = arrived.filter(|(_, body)| !body.is_deleted);
        let read = |(message, body): (JointState, &Body)| {
            let goals = goals(&message, body)
                .inspect_err(|cause| tracing::warn!("refused on /{}/joint_goals: {cause}", body.name));
            Some(Command::Joints { body: body.name.clone(), goals: goals.ok()? })
        };
        arrived.filter_map(read).collect()
    }
}

/// Each name takes its position, or failing that its velocity, or its effort. NaN stands for none.
fn goals(message: &JointState, body: &Body) -> Result<Vec<JointGoal>, String> {
    let lists = [
        (DriveMode::Position, &message.position),
        (DriveMode::Velocity, &message.velocity),
        (DriveMode::Effort, &message.effort),
    ];
    if let Some((_, values)) = lists.iter().find(|(_, values)| ![0, message.name.len()].contains(&values.len())) {
        return Err(format!("{} values were given for {} names", values.len(), message.name.len()));
    }
    let goal = |(index, name): (usize, &String)| {
        let given =
            lists.iter().find_map(|(mode, values)| Some((*mode, *values.get(index).filter(|value| !value.is_nan())?)));
        let (mode, target) = match given {
            None if lists.iter().all(|(_, values)| values.is_empty()) => (DriveMode::Free, 0.0),
            given => given.ok_or_else(|| format!("every value for '{name}' is NaN"))?,
        };
        let goal = match name.strip_suffix(VOLTAGE_SUFFIX) {
            Some(joint) => JointGoal::step(joint, Some(DriveMode::Voltage), target),
            None => JointGoal::step(name, (!body.mechanism.linkage.inputs.contains(name)).then_some(mode), target),
        };
        goal.index_in(body).map(|_| goal)
    };
    message.name.iter().enumerate().map(goal).collect()
}
