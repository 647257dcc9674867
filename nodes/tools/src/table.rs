//! The model of a facility's table and sensor, in the place of the hardware.

use lodestone_console::{Failure, TableArgs};
use lodestone_messages::Message;
use lodestone_messages::geometry_msgs::WrenchStamped;
use lodestone_messages::sensor_msgs::JointState;
use lodestone_model::{Command, FacilityCommand};
use lodestone_ros as ros;
use lodestone_ros::{Subscription, ros_failure};
use lodestone_sim::{Answers, Dynamics, Memory, Role};
use lodestone_topics::convert::{header, wrench};
use lodestone_topics::{FACILITY_WRENCH_TOPIC, LEGS_TOPIC};
use r2r::QosProfile;
use std::sync::atomic::Ordering;
use std::time::Duration;

/// The most commands that the table makes up for, when some were missed.
const MAX_MISSED: u64 = 1000;

/// Stand in for a facility's table and sensor
#[derive(clap::Parser)]
#[command(name = "table", version)]
struct Args {
    #[command(flatten)]
    table: TableArgs,
}

/// The table's model, which runs in this process and follows the commanded lengths of its legs.
struct TableModel {
    dynamics: Dynamics,
    memories: Vec<Memory>,
    /// The tick and the legs' lengths of the last command.
    last_command: Option<(u64, [f64; 6])>,
}

impl TableModel {
    /// Advances to a command's tick, interpolating the lengths of any commands that were missed.
    fn follow(&mut self, tick: u64, lengths_m: [f64; 6]) -> Result<(), Failure> {
        let command = (tick, lengths_m);
        let (last_tick, from_m) = self.last_command.replace(command).unwrap_or(command);
        let ticks = tick.saturating_sub(last_tick).clamp(1, MAX_MISSED);
        let dynamics = &mut self.dynamics;
        for done in 1..=ticks {
            let share = done as f64 / ticks as f64;
            let between_m =
                std::array::from_fn(|leg| from_m[leg] + share * (lengths_m[leg] - from_m[leg]));
            let command = Command::Facility(FacilityCommand::LegLengths(between_m));
            dynamics.submit(command).map_err(Failure::run)?;
            let answer = |memory: &mut Memory| memory.answer(dynamics.world(), dynamics.tick());
            let answers: Result<Answers, _> = self.memories.iter_mut().map(answer).collect();
            dynamics
                .advance(&answers.map_err(Failure::run)?)
                .map_err(Failure::run)?;
        }
        Ok(())
    }
}

/// Runs the `table` tool with the process's arguments.
pub fn main() -> Result<(), Failure> {
    let Args { table } = ros::parse_arguments();
    let scenario = table.scenario()?;
    let world = &scenario.world;
    let memories = Role::roster(world).map(|role| role.first_memory(world));
    let mut model = TableModel {
        dynamics: Dynamics::new(&scenario).map_err(Failure::run)?,
        memories: memories.collect(),
        last_command: None,
    };
    let frame = match &world.facility {
        Some(facility) => world.bodies[facility.bodies[0]].frame_id(0),
        None => Default::default(),
    };
    let stop = lodestone_console::stop_flag()?;
    let mut node = ros::create_node("table")?;
    let qos = QosProfile::default();
    let mut legs =
        Subscription::<JointState>::new(&mut node, LEGS_TOPIC, qos.clone().keep_last(1))?;
    let loads =
        node.create_publisher_untyped(FACILITY_WRENCH_TOPIC, WrenchStamped::SCHEMA.name, qos);
    let loads = loads.map_err(ros_failure)?;
    tracing::info!("following {LEGS_TOPIC}");
    while !stop.load(Ordering::Relaxed) {
        node.spin_once(Duration::from_millis(50));
        let Some(command) = legs.take() else { continue };
        let Ok(lengths_m) = command.position.try_into() else {
            let cause = format!("a message on {LEGS_TOPIC} must have six positions");
            return Err(Failure::Run(cause));
        };
        let stamp = &command.header.stamp;
        let time_ns = stamp.sec.max(0) as u64 * 1_000_000_000 + u64::from(stamp.nanosec);
        model.follow(time_ns / world.tick_ns, lengths_m)?;
        let facility = model.dynamics.tick().facility.as_ref();
        let message = WrenchStamped {
            header: header(stamp, frame.as_str()),
            wrench: wrench(facility.map(|state| state.measured).unwrap_or_default()),
        };
        loads.publish_raw(&message.encode()).map_err(ros_failure)?;
    }
    Ok(())
}
