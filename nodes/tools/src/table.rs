//! The model of a facility's table and sensor, in the place of the hardware.

use lodestone_console::{Failure, TableArgs};
use lodestone_messages::Message;
use lodestone_messages::geometry_msgs::WrenchStamped;
use lodestone_messages::sensor_msgs::JointState;
use lodestone_model::{Command, FacilityCommand};
use lodestone_ros as ros;
use lodestone_ros::{Subscription, failure};
use lodestone_sim::{Answers, Dynamics, Memory, Role};
use lodestone_topics::convert::{header, wrench};
use lodestone_topics::{FACILITY_WRENCH_TOPIC, LEGS_TOPIC};
use r2r::QosProfile;
use std::sync::atomic::Ordering;
use std::time::Duration;

/// Commands that it makes up for, when some were missed.
const MAX_MISSED: u64 = 1000;

/// Stand in for a facility's table and sensor
#[derive(clap::Parser)]
#[command(name = "table", version)]
struct Args {
    #[command(flatten)]
    table: TableArgs,
}

pub fn main() -> Result<(), Failure> {
    let Args { table } = ros::parse_arguments();
    let scenario = table.scenario()?;
    let (world, mut dynamics) = (
        &scenario.world,
        Dynamics::new(&scenario).map_err(Failure::run)?,
    );
    let mut memories: Vec<Memory> = Role::roster(world)
        .map(|role| role.first_memory(world))
        .collect();
    let frame = world
        .facility
        .as_ref()
        .map(|own| world.bodies[own.bodies[0]].frame_id(0))
        .unwrap_or_default();
    let (stop, mut node) = (lodestone_console::stop_flag()?, ros::create_node("table")?);
    let mut legs =
        Subscription::<JointState>::new(&mut node, LEGS_TOPIC, QosProfile::default().keep_last(1))?;
    let out = node.create_publisher_untyped(
        FACILITY_WRENCH_TOPIC,
        WrenchStamped::SCHEMA.name,
        QosProfile::default(),
    );
    let (out, mut last) = (out.map_err(failure)?, None::<(u64, [f64; 6])>);
    tracing::info!("following {LEGS_TOPIC}");
    while !stop.load(Ordering::Relaxed) {
        node.spin_once(Duration::from_millis(50));
        let Some(JointState {
            header: asked,
            position,
            ..
        }) = legs.take()
        else {
            continue;
        };
        let Ok(lengths_m) = <[f64; 6]>::try_from(position) else {
            return Err(Failure::Run(format!(
                "a message on {LEGS_TOPIC} must have six positions"
            )));
        };
        let tick = (asked.stamp.sec.max(0) as u64 * 1_000_000_000 + u64::from(asked.stamp.nanosec))
            / world.tick_ns;
        let (before, from_m) = last.replace((tick, lengths_m)).unwrap_or((tick, lengths_m));
        let ticks = tick.saturating_sub(before).clamp(1, MAX_MISSED);
        for share in (1..=ticks).map(|done| done as f64 / ticks as f64) {
            let between =
                std::array::from_fn(|leg| from_m[leg] + share * (lengths_m[leg] - from_m[leg]));
            dynamics
                .submit(Command::Facility(FacilityCommand::LegLengths(between)))
                .map_err(Failure::run)?;
            let answers = memories
                .iter_mut()
                .map(|own| own.step(dynamics.world(), dynamics.tick()));
            let answers = answers.collect::<Result<Answers, _>>();
            answers
                .and_then(|answers| dynamics.advance(&answers))
                .map_err(Failure::run)?;
        }
        let measured = dynamics
            .tick()
            .facility
            .as_ref()
            .map(|own| own.measured)
            .unwrap_or_default();
        let message = WrenchStamped {
            header: header(&asked.stamp, frame.as_str()),
            wrench: wrench(measured),
        };
        out.publish_raw(&message.encode()).map_err(failure)?;
    }
    Ok(())
}
