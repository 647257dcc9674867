//! The topics on which a guest's controller commands a robot without joining the lockstep.

use lodestone_console::Failure;
use lodestone_flight::GuestInput;
use lodestone_messages::Message;
use lodestone_messages::geometry_msgs::WrenchStamped;
use lodestone_messages::lodestone_msgs::{ControlState, FamCommand, PmcCommand};
use lodestone_ros::{Every, Subscription, inputs};
use lodestone_topics::mobility::{FAM_COMMAND_TOPIC, OWN_COMMAND_FRAME, PMC_COMMAND_TOPIC};
use r2r::{Node, QosProfile};
use std::time::Duration;

/// Best effort suits any publisher, and only the latest message counts.
const QOS: QosProfile = QosProfile::default().best_effort().keep_last(8);

pub struct GuestTopics {
    robot: String,
    setpoints: Subscription<ControlState>,
    wrenches: Subscription<WrenchStamped>,
    /// The robot publishes on these two itself, so it listens only once someone else does.
    fam_commands: Option<Subscription<FamCommand>>,
    pmc_commands: Option<Subscription<PmcCommand>>,
    look_for_guests: Every,
}

impl GuestTopics {
    pub fn new(node: &mut Node, robot: &str) -> Result<Self, Failure> {
        Ok(Self {
            robot: robot.into(),
            setpoints: Subscription::new(node, "gnc/ctl/setpoint", QOS)?,
            wrenches: Subscription::new(node, "gnc/ctl/wrench", QOS)?,
            fam_commands: None,
            pmc_commands: None,
            look_for_guests: Every::new(Duration::from_millis(100)),
        })
    }

    /// What came in the node's last spin. `None` in the list stands for a message of the robot's own.
    pub fn take(
        &mut self,
        node: &mut Node,
        impellers: usize,
    ) -> Result<Vec<Option<Result<GuestInput, String>>>, Failure> {
        if self.look_for_guests.is_due() {
            listen_if_shared(node, &self.robot, FAM_COMMAND_TOPIC, &mut self.fam_commands)?;
            listen_if_shared(node, &self.robot, PMC_COMMAND_TOPIC, &mut self.pmc_commands)?;
        }
        let in_body_axes =
            |message: WrenchStamped| match message.header.frame_id.trim_start_matches('/') {
                frame if ["", "body", &format!("{}/body", self.robot)].contains(&frame) => {
                    Ok(GuestInput::Wrench(inputs::wrench(&message.wrench)))
                }
                frame => Err(format!(
                    "a wrench must be in the frame '{}/body' or have none, got '{frame:.80}'",
                    self.robot
                )),
            };
        let (fam, pmc) = (
            self.fam_commands.as_mut().and_then(Subscription::take),
            self.pmc_commands.as_mut().and_then(Subscription::take),
        );
        let arrived = [
            self.setpoints
                .take()
                .map(|state| Some(inputs::setpoint(&state))),
            self.wrenches
                .take()
                .map(|message| Some(in_body_axes(message))),
            fam.map(|own| {
                (own.header.frame_id != OWN_COMMAND_FRAME)
                    .then(|| Ok(GuestInput::Wrench(inputs::wrench(&own.wrench))))
            }),
            pmc.map(|own| {
                (own.header.frame_id != OWN_COMMAND_FRAME)
                    .then(|| Ok(inputs::nozzles(&own.goals, impellers)))
            }),
        ];
        Ok(arrived.into_iter().flatten().collect())
    }
}

fn listen_if_shared<M: Message>(
    node: &mut Node,
    robot: &str,
    topic: &str,
    input: &mut Option<Subscription<M>>,
) -> Result<(), Failure> {
    let name = format!("/{robot}/{topic}");
    if input.is_none()
        && node
            .get_publishers_info_by_topic(&name, false)
            .is_ok_and(|publishers| publishers.len() > 1)
    {
        *input = Some(Subscription::new(node, &name, QOS.keep_last(100))?);
    }
    Ok(())
}
