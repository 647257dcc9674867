//! Publishes a bag, for those who have no `ros2 bag play`.

use lodestone_bag::{BagReader, Topic, Window};
use lodestone_console::{Failure, PlayArgs};
use lodestone_record::recorded::find_topic;
use lodestone_ros as ros;
use r2r::{Node, PublisherUntyped, QosProfile};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Of each topic, for a subscriber that falls behind.
const QUEUE: usize = 10_000;
/// For the last messages to arrive: r2r cannot wait until they are acknowledged.
const LINGER_S: f64 = 1.0;

/// Publish a bag on the ROS graph
#[derive(clap::Parser)]
#[command(name = "play", version)]
struct Args {
    #[command(flatten)]
    play: PlayArgs,
}

struct Player {
    /// By the topic's index. `None` for one that is left out.
    publishers: Vec<Option<PublisherUntyped>>,
    speed: f64,
    stop: Arc<AtomicBool>,
}

pub fn main() -> Result<(), Failure> {
    let Args { play } = ros::parse_arguments();
    let (window, mut reader) = (
        play.span.window(None)?,
        BagReader::open_with_topics(&play.bag)?,
    );
    let chosen = play
        .topics
        .iter()
        .map(|topic| find_topic(&mut reader, topic))
        .collect::<Result<Vec<_>, _>>()?;
    let (stop, mut node) = (lodestone_console::stop_flag()?, ros::create_node("player")?);
    let is_chosen = |topic: &Topic| chosen.is_empty() || chosen.contains(&topic.name);
    let publishers = reader.topics().iter().map(|topic| {
        is_chosen(topic)
            .then(|| advertise(&mut node, topic))
            .flatten()
    });
    let player = Player {
        publishers: publishers.collect(),
        speed: play.speed.0,
        stop,
    };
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

fn advertise(node: &mut Node, topic: &Topic) -> Option<PublisherUntyped> {
    let qos = match topic.latched {
        // Another program's static frames may come in many messages.
        true if topic.name == "/tf_static" => {
            QosProfile::default().keep_last(100).transient_local()
        }
        true => QosProfile::default().keep_last(1).transient_local(),
        false => QosProfile::default().keep_last(QUEUE),
    };
    let made = match topic.encoding.as_str() {
        "cdr" => node
            .create_publisher_untyped(&topic.name, &topic.type_name, qos)
            .map_err(|cause| match cause {
                r2r::Error::InvalidMessageType { .. } => {
                    format!("only `ros2 bag play` knows its type, {:?}", topic.type_name)
                }
                other => other.to_string(),
            }),
        other => Err(format!("it is in {other:?}, and ROS takes CDR")),
    };
    made.inspect_err(|cause| tracing::warn!("{:?} is left out: {cause}", topic.name))
        .ok()
}

impl Player {
    /// Once through. Returns how many messages lay in the window.
    fn play(&self, reader: &mut BagReader, mut window: Window) -> Result<u64, Failure> {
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
                self.wait(
                    began,
                    entry.time_ns.saturating_sub(first_ns) as f64 / 1e9 / self.speed,
                );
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
        let left_s =
            || Some(seconds - since.elapsed().as_secs_f64()).filter(|left_s| *left_s > 0.0);
        while let Some(left_s) = left_s().filter(|_| !self.is_stopped()) {
            std::thread::sleep(Duration::from_secs_f64(left_s.min(0.05)));
        }
    }
}
