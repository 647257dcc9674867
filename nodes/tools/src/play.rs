//! Publishes a bag, for those who have no `ros2 bag play`.

use lodestone_bag::{BagReader, BagTopic, TimeWindow};
use lodestone_console::{Failure, PlayArgs};
use lodestone_record::recorded::find_topic;
use lodestone_ros as ros;
use r2r::{Node, PublisherUntyped, QosProfile};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How many messages each topic keeps for a subscriber that falls behind.
const QUEUE: usize = 10_000;
/// How long the last messages get to arrive, since r2r cannot wait until they are acknowledged.
const LINGER_S: f64 = 1.0;

/// Publish a bag on the ROS graph
#[derive(clap::Parser)]
#[command(name = "play", version)]
struct Args {
    #[command(flatten)]
    play: PlayArgs,
}

struct Player {
    /// The publishers by the index of their topics, with `None` for one that is left out.
    publishers: Vec<Option<PublisherUntyped>>,
    speed: f64,
    stop: Arc<AtomicBool>,
}

/// Runs the `play` tool with the process's arguments.
pub fn main() -> Result<(), Failure> {
    let Args { play } = ros::parse_arguments();
    let window = play.span.window(None)?;
    let mut reader = BagReader::open_with_topics(&play.bag)?;
    let mut chosen = Vec::new();
    for topic in &play.topics {
        chosen.push(find_topic(&mut reader, topic)?);
    }
    let mut player = Player {
        publishers: Vec::new(),
        speed: play.speed.0,
        stop: lodestone_console::stop_flag()?,
    };
    let mut node = ros::create_node("player")?;
    for topic in reader.topics() {
        let is_chosen = chosen.is_empty() || chosen.contains(&topic.name);
        player.publishers.push(if is_chosen {
            advertise(&mut node, topic)
        } else {
            None
        });
    }
    let topics = player.publishers.iter().flatten().count();
    if topics == 0 {
        reader.check_end()?;
        reader.warn_if_cut_short();
        return Err(Failure::BadInput(format!(
            "{}: it has no topic that can be published here",
            play.bag.display()
        )));
    }

    tracing::info!("playing {topics} topic(s) of {}", play.bag.display());
    player.wait(Instant::now(), play.delay);
    let mut played = player.play(&mut reader, window.clone());
    reader.warn_if_cut_short();
    while play.repeat && played.as_ref().is_ok_and(|count| *count > 0) && !player.is_stopped() {
        played = player.play(&mut reader, window.clone());
    }
    player.wait(Instant::now(), LINGER_S);
    if played? == 0 && !player.is_stopped() {
        tracing::warn!("there is no message in that time");
    }
    Ok(())
}

fn advertise(node: &mut Node, topic: &BagTopic) -> Option<PublisherUntyped> {
    let qos = match topic.latched {
        // Another program's static frames may come in many messages.
        true if topic.name == "/tf_static" => {
            QosProfile::default().keep_last(100).transient_local()
        }
        true => QosProfile::default().keep_last(1).transient_local(),
        false => QosProfile::default().keep_last(QUEUE),
    };
    let cause = if topic.encoding == "cdr" {
        match node.create_publisher_untyped(&topic.name, &topic.type_name, qos) {
            Ok(publisher) => return Some(publisher),
            Err(r2r::Error::InvalidMessageType { .. }) => {
                format!("only `ros2 bag play` knows its type, {:?}", topic.type_name)
            }
            Err(other) => other.to_string(),
        }
    } else {
        format!("it is in {:?}, and ROS takes CDR", topic.encoding)
    };
    tracing::warn!("{:?} is left out: {cause}", topic.name);
    None
}

impl Player {
    /// Plays the bag once. Returns how many messages lay in the window.
    fn play(&self, reader: &mut BagReader, mut window: TimeWindow) -> Result<u64, Failure> {
        let mut first = None;
        let mut count = 0;
        reader.go_to(Default::default());
        while let Some(entry) = reader.next_entry()?.filter(|_| !self.is_stopped()) {
            let is_within = window.keeps(&entry);
            if window.is_over(&entry) {
                break;
            }
            let Some(Some(publisher)) = self.publishers.get(entry.topic_index) else {
                continue;
            };
            if is_within {
                let (began, first_ns) =
                    *first.get_or_insert_with(|| (Instant::now(), entry.time_ns));
                let offset_s = entry.time_ns.saturating_sub(first_ns) as f64 / 1e9;
                self.wait(began, offset_s / self.speed);
                count += 1;
            } else if !(entry.topic.latched && window.is_before(entry.time_ns)) {
                // What was latched before the start still holds at it.
                continue;
            }
            if let Err(cause) = publisher.publish_raw(entry.payload) {
                tracing::warn!("a message on {} was lost: {cause}", entry.topic.name);
            }
        }
        Ok(count)
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn wait(&self, since: Instant, seconds: f64) {
        loop {
            let left_s = seconds - since.elapsed().as_secs_f64();
            if left_s <= 0.0 || self.is_stopped() {
                return;
            }
            std::thread::sleep(Duration::from_secs_f64(left_s.min(0.05)));
        }
    }
}
