//! Topics that `dynamics` itself listens on, since servos and a facility are part of the plant.

use super::joint_goals::goals;
use lodestone_flight::{ManipulatorMode, ManipulatorOrder};
use lodestone_messages::geometry_msgs::{Twist, TwistStamped, Vector3, WrenchStamped};
use lodestone_messages::sensor_msgs::JointState;
use lodestone_messages::{Message, std_msgs};
use lodestone_model::{Body, Command, FacilityCommand, FacilityPart, PlantCommand, World};
use lodestone_physics::step::Axes;
use lodestone_physics::{BodyId, Vec3, Wrench};
use lodestone_ros::Subscription;
use lodestone_ros::inputs::is_world_frame;
use lodestone_topics::FACILITY_WRENCH_TOPIC;
use r2r::{Node, QosProfile};

/// A joystick that falls silent must not leave an arm moving.
const TWIST_LASTS_S: f64 = 0.5;

type Input = Box<dyn FnMut(&World) -> Option<Command>>;

#[derive(Default)]
pub struct PlantInputs {
    inputs: Vec<Input>,
    bodies_seen: usize,
}

impl PlantInputs {
    /// What has arrived in the node's last spin.
    pub fn take(&mut self, node: &mut Node, world: &World) -> Vec<Command> {
        for index in
            std::mem::replace(&mut self.bodies_seen, world.bodies.len())..world.bodies.len()
        {
            self.admit(node, world, BodyId(index));
        }
        self.inputs
            .iter_mut()
            .filter_map(|input| input(world))
            .collect()
    }

    fn admit(&mut self, node: &mut Node, world: &World, index: BodyId) {
        let Body {
            name,
            mechanism,
            devices,
            ..
        } = &world.bodies[index];
        if !(mechanism.linkage.axes.is_empty() && mechanism.linkage.inputs.is_empty()) {
            self.listen(
                node,
                format!("/{name}/joint_goals"),
                index,
                |message: JointState, body| {
                    Ok(Command::plant(
                        body.name.clone(),
                        PlantCommand::Joints(goals(&message, body)?),
                    ))
                },
            );
        }
        if devices.manipulator.is_some() {
            self.listen(
                node,
                format!("/{name}/cmd_vel"),
                index,
                |twist: Twist, body| Ok(moving(body, &twist, Axes::World)),
            );
            self.listen(
                node,
                format!("/{name}/twist"),
                index,
                |TwistStamped { header, twist }, body| match header.frame_id.as_str() {
                    "tip" => Ok(moving(body, &twist, Axes::Body)),
                    frame if frame.is_empty() || is_world_frame(frame) => {
                        Ok(moving(body, &twist, Axes::World))
                    }
                    frame => Err(format!(
                        "its frame must be 'world', 'tip' or empty, got {frame:?}"
                    )),
                },
            );
            self.listen(
                node,
                format!("/{name}/manipulator_mode"),
                index,
                |std_msgs::String { data }, body| {
                    let mode: ManipulatorMode = serde_json::from_value(data.trim().into())
                        .map_err(|cause| cause.to_string())?;
                    Ok(Command::plant(
                        body.name.clone(),
                        PlantCommand::Manipulate(ManipulatorOrder::Mode(mode)),
                    ))
                },
            );
        }
        if world.facility.as_ref().is_some_and(|own| {
            own.bodies[0] == index && own.settings.part == FacilityPart::Vehicles
        }) {
            self.listen(
                node,
                FACILITY_WRENCH_TOPIC.into(),
                index,
                |WrenchStamped { wrench, .. }, _| {
                    Ok(Command::Facility(FacilityCommand::MeasuredLoad(Wrench {
                        force: vec3(&wrench.force),
                        torque: vec3(&wrench.torque),
                    })))
                },
            );
        }
    }

    fn listen<M: Message + 'static>(
        &mut self,
        node: &mut Node,
        topic: String,
        body: BodyId,
        read: fn(M, &Body) -> Result<Command, String>,
    ) {
        let mut subscription = match Subscription::new(node, &topic, QosProfile::default()) {
            Ok(own) => own,
            Err(cause) => return tracing::warn!("cannot listen to {topic}: {cause:?}"),
        };
        self.inputs.push(Box::new(move |world| {
            let (message, body) = (
                subscription.take()?,
                world.bodies.get(body.0).filter(|own| !own.is_deleted)?,
            );
            read(message, body)
                .inspect_err(|cause| tracing::warn!("refused on {topic}: {cause}"))
                .ok()
        }));
    }
}

fn vec3(&Vector3 { x, y, z }: &Vector3) -> Vec3 {
    Vec3::new(x, y, z)
}

fn moving(body: &Body, twist: &Twist, axes: Axes) -> Command {
    let (velocity_m_s, rate_rad_s) = (vec3(&twist.linear), vec3(&twist.angular));
    let order = ManipulatorOrder::Move {
        velocity_m_s,
        rate_rad_s,
        axes,
        for_s: Some(TWIST_LASTS_S),
    };
    Command::plant(body.name.clone(), PlantCommand::Manipulate(order))
}
