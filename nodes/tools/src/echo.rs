//! Prints a topic as YAML, for those who have no `ros2 topic echo`.

use lodestone_console::{EchoArgs, Failure};
use lodestone_input::UnknownName;
use lodestone_messages::{walk_json, write_yaml};
use lodestone_ros as ros;
use lodestone_ros::{Incoming, ros_failure};
use lodestone_topics::CLOCK_TOPIC;
use r2r::qos::{DurabilityPolicy, ReliabilityPolicy};
use r2r::{Node, QosProfile};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const WAIT: Duration = Duration::from_millis(50);

/// Print a topic of a running simulation as YAML
#[derive(clap::Parser)]
#[command(name = "echo", version)]
struct Args {
    #[command(flatten)]
    echo: EchoArgs,
}

/// Runs the `echo` tool with the process's arguments.
pub fn main() -> Result<(), Failure> {
    let Args { echo } = ros::parse_arguments();
    let stop = lodestone_console::stop_flag()?;
    let mut node = ros::create_node(&format!("_lodestone_echo_{}", std::process::id()))?;
    let topic = format!("/{}", echo.topic.trim_matches('/'));
    let timeout = Duration::from_secs(echo.connect.into());
    let Some(type_name) = find_type(&node, &topic, timeout, &stop)? else {
        return Ok(());
    };
    let qos = matching_qos(&node, &topic)?;
    let messages = node.subscribe_untyped(&topic, &type_name, qos);
    let unreadable = |_| {
        Failure::Run(format!(
            "{topic} is a {type_name}, which only `ros2 topic echo` can read"
        ))
    };
    let mut messages: Incoming<_> = Box::new(messages.map_err(unreadable)?);
    while !stop.load(Ordering::Relaxed) {
        node.spin_once(WAIT);
        if let Some(message) = ros::take(&mut messages) {
            let mut text = String::new();
            walk_json(&message.map_err(ros_failure)?, &mut |place, leaf| {
                write_yaml(&mut text, place, leaf)
            });
            if !lodestone_console::print(format_args!("{text}---\n")) || echo.once {
                break;
            }
        }
    }
    Ok(())
}

/// Waits for a topic to appear, and returns its type, or `None` if interrupted.
fn find_type(
    node: &Node,
    topic: &str,
    timeout: Duration,
    stop: &AtomicBool,
) -> Result<Option<String>, Failure> {
    let started = Instant::now();
    while !stop.load(Ordering::Relaxed) {
        let topics = node.get_topic_names_and_types().map_err(ros_failure)?;
        let is_late = started.elapsed() > timeout;
        // A publisher's QoS must be known before subscribing. An input topic may never have one.
        let is_published = || {
            node.get_publishers_info_by_topic(topic, false)
                .is_ok_and(|found| !found.is_empty())
        };
        match topics.get(topic).and_then(|types| types.first()) {
            Some(type_name) if started.elapsed() > timeout / 4 || is_published() => {
                return Ok(Some(type_name.clone()));
            }
            None if is_late && !topics.contains_key(CLOCK_TOPIC) => {
                return Err(Failure::Run(format!(
                    "there is no {topic}, and no simulation on this ROS_DOMAIN_ID"
                )));
            }
            None if is_late => {
                let mut names = Vec::from_iter(topics.keys().map(String::as_str));
                names.retain(|name| !name.contains("/_"));
                names.sort_unstable();
                return Err(Failure::bad_input(UnknownName::new("topic", topic, names)));
            }
            _ => std::thread::sleep(WAIT),
        }
    }
    Ok(None)
}

/// Returns the strongest quality of service that every publisher of the topic offers.
fn matching_qos(node: &Node, topic: &str) -> Result<QosProfile, Failure> {
    let publishers = node
        .get_publishers_info_by_topic(topic, false)
        .map_err(ros_failure)?;
    let all_offer = |offers: fn(&QosProfile) -> bool| {
        !publishers.is_empty() && publishers.iter().all(|found| offers(&found.qos_profile))
    };
    let mut qos = QosProfile::default().keep_last(1000);
    if !all_offer(|qos| qos.reliability == ReliabilityPolicy::Reliable) {
        qos = qos.best_effort();
    }
    if all_offer(|qos| qos.durability == DurabilityPolicy::TransientLocal) {
        qos = qos.transient_local();
    }
    Ok(qos)
}
