//! The topics on which a guest's controller commands a robot without joining the lockstep.

use lodestone_console::Failure;
use lodestone_flight::GuestInput;
use lodestone_lockstep::{LockstepClient, RateLimiter, ThrottledLog};
use lodestone_messages::Message;
use lodestone_messages::geometry_msgs::WrenchStamped;
use lodestone_messages::lodestone_msgs::{ControlState, FamCommand, PmcCommand};
use lodestone_model::{Command, MobilityCommand};
use lodestone_ros::Subscription;
use lodestone_topics::inputs;
use lodestone_topics::mobility::{FAM_COMMAND_TOPIC, OWN_COMMAND_FRAME, PMC_COMMAND_TOPIC};
use r2r::{Node, QosProfile};
use std::time::Duration;

/// Best effort suits any publisher, and only the latest message counts.
const QOS: QosProfile = QosProfile::default().best_effort().keep_last(8);
/// How often a robot looks for a guest on the topics that it publishes itself.
const MIN_DISCOVERY_PERIOD: Duration = Duration::from_millis(100);
const DISCOVERY_PERIOD_PER_ROBOT: Duration = Duration::from_millis(20);

/// One robot's subscriptions to setpoints, wrenches and nozzle commands.
pub struct GuestTopics {
    robot: String,
    setpoints: Subscription<ControlState>,
    wrenches: Subscription<WrenchStamped>,
    // The robot publishes on these two itself, so it listens only once someone else does.
    fam_commands: Option<Subscription<FamCommand>>,
    pmc_commands: Option<Subscription<PmcCommand>>,
    discovery_timer: RateLimiter,
}

impl GuestTopics {
    /// Subscribes in the node's namespace.
    pub fn new(node: &mut Node, robot: &str) -> Result<Self, Failure> {
        Ok(Self {
            robot: robot.into(),
            setpoints: Subscription::new(node, "gnc/ctl/setpoint", QOS)?,
            wrenches: Subscription::new(node, "gnc/ctl/wrench", QOS)?,
            fam_commands: None,
            pmc_commands: None,
            discovery_timer: RateLimiter::new(MIN_DISCOVERY_PERIOD),
        })
    }

    /// Sends on what the last spin brought. Returns whether any message had come.
    pub fn forward(
        &mut self,
        node: &mut Node,
        client: &mut LockstepClient,
        log: &mut ThrottledLog,
    ) -> Result<bool, Failure> {
        let robot = &self.robot;
        // A look at the graph takes time in proportion to the number of robots, and each robot looks.
        let robots = client
            .world
            .as_ref()
            .map_or(0, |world| world.robots().count());
        let period = MIN_DISCOVERY_PERIOD.max(DISCOVERY_PERIOD_PER_ROBOT * robots as u32);
        if self.discovery_timer.is_due_at(period) {
            subscribe_if_shared(node, robot, FAM_COMMAND_TOPIC, &mut self.fam_commands)?;
            subscribe_if_shared(node, robot, PMC_COMMAND_TOPIC, &mut self.pmc_commands)?;
        }
        let setpoint = self.setpoints.take();
        let wrench = self.wrenches.take();
        let fam = self.fam_commands.as_mut().and_then(Subscription::take);
        let pmc = self.pmc_commands.as_mut().and_then(Subscription::take);
        if let Some(setpoint) = &setpoint {
            match inputs::setpoint(setpoint) {
                Ok(input) => self.submit(client, input),
                Err(cause) => log.warn(format!("refused: {cause}")),
            }
        }
        if let Some(WrenchStamped { header, wrench }) = &wrench {
            let frame = header.frame_id.trim_start_matches('/');
            if ["", "body", &format!("{robot}/body")].contains(&frame) {
                self.submit(client, GuestInput::Wrench(inputs::wrench(wrench)));
            } else {
                log.warn(format!(
                    "refused: a wrench must be in the frame '{robot}/body' or have none, got '{frame:.80}'"
                ));
            }
        }
        if let Some(fam) = &fam
            && fam.header.frame_id != OWN_COMMAND_FRAME
        {
            self.submit(client, GuestInput::Wrench(inputs::wrench(&fam.wrench)));
        }
        if let Some(pmc) = &pmc
            && pmc.header.frame_id != OWN_COMMAND_FRAME
        {
            let world = client.world.as_ref();
            let found = world.and_then(|world| world.robot(Some(robot)).ok());
            let impellers = found.map_or(0, |(_, _, vehicle)| vehicle.fans.modules.len());
            self.submit(client, inputs::nozzles(&pmc.goals, impellers));
        }
        Ok(setpoint.is_some() || wrench.is_some() || fam.is_some() || pmc.is_some())
    }

    fn submit(&self, client: &mut LockstepClient, input: GuestInput) {
        let command = Command::mobility(self.robot.clone(), MobilityCommand::Guide(input));
        client.submit_instead(command, |other| match other {
            Command::Mobility { body, command } => {
                *body == self.robot && matches!(command, MobilityCommand::Guide(_))
            }
            _ => false,
        });
    }
}

fn subscribe_if_shared<M: Message>(
    node: &mut Node,
    robot: &str,
    topic: &str,
    subscription: &mut Option<Subscription<M>>,
) -> Result<(), Failure> {
    let name = format!("/{robot}/{topic}");
    if subscription.is_none()
        && let Ok(publishers) = node.get_publishers_info_by_topic(&name, false)
        && publishers.len() > 1
    {
        *subscription = Some(Subscription::new(node, &name, QOS.keep_last(100))?);
    }
    Ok(())
}
