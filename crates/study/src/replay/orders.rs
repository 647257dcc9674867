//! Reads a flight's recorded commands, as what each robot is to do from one time on.

use super::command_topic::CommandFormat;
use super::{FlightReplay, ReplayedRobot};
use lodestone_bag::{BagEntry, BagReader};
use lodestone_flight::GuestInput;
use lodestone_input::{InputError, printable};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::WrenchStamped;
use lodestone_messages::lodestone_msgs::{ControlState, FamCommand, PmcCommand, PmcGoal};
use lodestone_messages::{Cdr, DecodeError, Message, Reader};
use lodestone_model::{Command, MobilityCommand, World};
use lodestone_record::recorded::{bag_error, decode, message_error};
use lodestone_topics::inputs;

/// The `control_mode` of a `FamCommand` while the controller asks for no wrench.
const IDLE_MODE: u8 = 0;
/// The `control_mode` of a `FamCommand` while the controller stops the robot, and then holds it.
const STOP_MODE: u8 = 1;

/// What a robot is to do.
#[derive(Clone, PartialEq)]
pub enum Order {
    /// It follows a recorded command.
    Follow(GuestInput),
    /// It comes to rest, and holds that pose.
    Stop,
    /// It shuts its nozzles.
    Drift,
}

/// An order, and the scenario's time at which it was given.
pub struct TimedOrder {
    /// The time, which is negative for an order that was given before the start.
    pub time_s: f64,
    /// What the robot is to do from then on.
    pub order: Order,
}

/// Gathers the commands of one robot.
struct OrderReader<'a> {
    replay: &'a FlightReplay,
    robot: &'a ReplayedRobot,
    world: &'a World,
    /// The time of each message, and its command unless that is not made of numbers.
    inputs: Vec<(f64, Option<GuestInput>)>,
    /// The time of each report of the controller's mode, and the mode.
    modes: Vec<(f64, u8)>,
}

/// Returns the orders of each robot up to `end_s`, in order of time.
pub fn read(
    replay: &FlightReplay,
    world: &World,
    end_s: f64,
) -> Result<Vec<Vec<TimedOrder>>, InputError> {
    let mut readers = Vec::new();
    for robot in &replay.robots {
        readers.push(OrderReader {
            replay,
            robot,
            world,
            inputs: Vec::new(),
            modes: Vec::new(),
        });
    }
    let mut bag = BagReader::open(&replay.bag.path).map_err(bag_error)?;
    while let Some(entry) = bag.next_entry().map_err(bag_error)? {
        for reader in &mut readers {
            reader.add(&entry)?;
        }
    }
    let orders = readers.into_iter().map(|reader| reader.finish(end_s));
    orders.collect()
}

impl OrderReader<'_> {
    fn add(&mut self, entry: &BagEntry) -> Result<(), InputError> {
        let bag = &self.replay.bag.path;
        let commands = &self.robot.commands;
        if commands.mode_topic.as_ref() == Some(&entry.topic.name) {
            let message: FamCommand = decode(bag, entry)?;
            let time_s = self.time_s(&message.header.stamp, entry);
            self.modes.push((time_s, message.control_mode));
        } else if entry.topic.name == commands.name {
            let decoded = self.decode(entry);
            let (time_s, input) = decoded.map_err(|cause| message_error(bag, entry, cause))?;
            if let Some(input) = input.clone() {
                let name = &self.robot.recorded.name;
                let command = Command::mobility(name, MobilityCommand::Guide(input));
                let checked = self.world.check_command(&command);
                checked.map_err(|cause| message_error(bag, entry, cause))?;
            }
            self.inputs.push((time_s, input));
        }
        Ok(())
    }

    /// Returns the scenario's time of a message with this stamp.
    fn time_s(&self, stamp: &Time, entry: &BagEntry) -> f64 {
        self.replay.bag.clock.elapsed_s(stamp, entry.time_ns) - self.replay.start_s
    }

    /// Returns a message's time, and its command unless that is not made of numbers.
    fn decode(&self, entry: &BagEntry) -> Result<(f64, Option<GuestInput>), DecodeError> {
        let nozzles = |message: PmcCommand| {
            let impellers = self.world.bodies[self.robot.id].fans.modules.len();
            let input = inputs::nozzles(&message.goals, impellers);
            (self.time_s(&message.header.stamp, entry), Some(input))
        };
        Ok(match self.robot.commands.format {
            CommandFormat::Setpoint => {
                let message = ControlState::decode(entry.payload)?;
                let time_s = self.time_s(&message.when, entry);
                let setpoint = inputs::row(&message).ok().map(|row| row.setpoint);
                let setpoint = setpoint.filter(|setpoint| setpoint.check().is_ok());
                let when_s = Some(time_s);
                let input = setpoint.map(|setpoint| GuestInput::Setpoint { setpoint, when_s });
                (time_s, input)
            }
            CommandFormat::Wrench => {
                let message = WrenchStamped::decode(entry.payload)?;
                let time_s = self.time_s(&message.header.stamp, entry);
                (time_s, self.wrench_in_body_axes(&message, time_s))
            }
            CommandFormat::NasaNozzles => nozzles(nasa_pmc_command(entry.payload)?),
            CommandFormat::Nozzles => nozzles(PmcCommand::decode(entry.payload)?),
        })
    }

    /// Returns the command of a wrench that is finite. One that is given in the frame of the poses is
    /// turned by the recorded attitude, and any other is taken to be in body axes.
    fn wrench_in_body_axes(&self, message: &WrenchStamped, time_s: f64) -> Option<GuestInput> {
        let recorded = &self.robot.recorded;
        let mut wrench = inputs::wrench(&message.wrench);
        if message.header.frame_id.trim_start_matches('/') == recorded.frame {
            let body_from_world = recorded.track.state_at(time_s).pose.rotation.inverse();
            wrench.force = body_from_world * wrench.force;
            wrench.torque = body_from_world * wrench.torque;
        }
        let is_finite = (wrench.force.norm() + wrench.torque.norm()).is_finite();
        is_finite.then_some(GuestInput::Wrench(wrench))
    }

    /// Returns the orders from the last before the start up to `end_s`. Astrobee repeats a stale
    /// setpoint while it idles or stops, so its mode then takes the setpoint's place.
    fn finish(mut self, end_s: f64) -> Result<Vec<TimedOrder>, InputError> {
        self.inputs.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        self.inputs.retain(|(time_s, _)| *time_s <= end_s);
        self.modes.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let before_start = self.inputs.partition_point(|(time_s, _)| *time_s <= 0.0);
        let mut orders = Vec::new();
        let mut unusable_count = 0;
        for (time_s, input) in self.inputs.drain(before_start.saturating_sub(1)..) {
            let reported = self.modes.partition_point(|(at_s, _)| *at_s <= time_s);
            let order = match (self.modes[..reported].last(), input) {
                (Some((_, IDLE_MODE)), _) => Order::Drift,
                (Some((_, STOP_MODE)), _) => Order::Stop,
                (_, Some(input)) => Order::Follow(input),
                (_, None) => {
                    unusable_count += 1;
                    continue;
                }
            };
            orders.push(TimedOrder { time_s, order });
        }
        let topic = printable(&self.robot.commands.name);
        let place = format!("{}: {topic}", self.replay.bag.path.display());
        if unusable_count > 0 {
            tracing::warn!(
                "{place}: {unusable_count} command(s) are left out, because they are not finite or \
                 have a quaternion of zero"
            );
        }
        if orders.is_empty() {
            let cause = "it has no command that can be used in the time that is replayed";
            return Err(InputError::new(place, cause));
        }
        Ok(orders)
    }
}

/// Decodes NASA's `PmcCommand` as ours.
fn nasa_pmc_command(payload: &[u8]) -> Result<PmcCommand, DecodeError> {
    let mut input = Reader::new(payload)?;
    let header = Cdr::read(&mut input)?;
    // A goal is seven bytes: the impeller's speed, and the opening of each nozzle.
    let goal = |[motor_speed, openings @ ..]: [u8; 7]| PmcGoal {
        motor_speed,
        nozzle_positions: openings.into(),
    };
    let goals = Vec::read(&mut input)?.into_iter().map(goal).collect();
    Ok(PmcCommand { header, goals })
}
