//! Finds the topic of a bag that holds a robot's commands.

use lodestone_bag::BagTopic;
use lodestone_input::{InputError, printable};
use lodestone_record::poses::{BagFacts, BodyTrack, cdr_type};
use lodestone_topics::mobility::{FAM_COMMAND_TOPIC, PMC_COMMAND_TOPIC};

/// The topic on which Astrobee's controller says which setpoint it is tracking.
const TRAJECTORY_TOPIC: &str = "gnc/ctl/traj";
/// The topics of commands in a robot's namespace, from the highest level to the lowest.
const USUAL_TOPICS: [&str; 5] = [
    TRAJECTORY_TOPIC,
    "gnc/ctl/setpoint",
    "gnc/ctl/wrench",
    FAM_COMMAND_TOPIC,
    PMC_COMMAND_TOPIC,
];

/// The layout of a message that holds a command.
#[derive(Clone, Copy, PartialEq)]
pub enum CommandFormat {
    /// A `ControlState`.
    Setpoint,
    /// A header and a wrench, as in `WrenchStamped` and at the start of `FamCommand`.
    Wrench,
    /// NASA's `PmcCommand`, in which each impeller has six nozzles.
    NasaNozzles,
    /// Our `PmcCommand`, in which each impeller has a list of nozzles.
    Nozzles,
}

impl CommandFormat {
    /// Returns the format of a topic's messages, or `None` if they are not commands.
    pub fn of(topic: &BagTopic) -> Option<Self> {
        Some(match cdr_type(topic)? {
            ("ff_msgs" | "lodestone_msgs", "ControlState") => Self::Setpoint,
            ("ff_msgs" | "lodestone_msgs", "FamCommand") | ("geometry_msgs", "WrenchStamped") => {
                Self::Wrench
            }
            ("ff_hw_msgs", "PmcCommand") => Self::NasaNozzles,
            ("lodestone_msgs", "PmcCommand") => Self::Nozzles,
            _ => return None,
        })
    }

    /// Returns what the commands are, in the plural.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Setpoint => "setpoints",
            Self::Wrench => "wrenches",
            Self::NasaNozzles | Self::Nozzles => "nozzle commands",
        }
    }
}

/// The topic from which one robot's commands are read.
pub struct CommandTopic {
    /// The topic's name in the bag.
    pub name: String,
    /// The layout of its messages.
    pub format: CommandFormat,
    /// The topic of `FamCommand` that says when the controller was following these setpoints.
    pub mode_topic: Option<String>,
}

/// The reason why a bag has no commands for a robot.
#[derive(Debug, thiserror::Error)]
enum NoCommands {
    #[error(
        "this bag has no commands: no topic with messages of the type ControlState, FamCommand, \
         WrenchStamped or PmcCommand"
    )]
    NoneAtAll,
    #[error("{robot} has no commands on {sought}; choose with --commands from {choices}")]
    NotFound {
        robot: String,
        sought: String,
        choices: String,
    },
}

impl CommandTopic {
    /// Finds the topic `wanted`, or else the first of the usual ones. It is sought in the body's
    /// namespace and under the robot's name, and also as a full name if the robot `is_alone`.
    pub fn find(
        bag: &BagFacts,
        body: &BodyTrack,
        wanted: Option<&str>,
        is_alone: bool,
    ) -> Result<Self, InputError> {
        let mut known = Vec::new();
        for (topic, _) in bag.topics.iter().filter(|(_, count)| *count > 0) {
            known.extend(CommandFormat::of(topic).map(|format| (topic, format)));
        }
        let lookup = |namespace: &str, name: &str| {
            let full_name = format!("{namespace}/{}", name.trim_matches('/'));
            let mut topics = known.iter().copied();
            topics.find(|(topic, _)| topic.name.trim_matches('/') == full_name.trim_matches('/'))
        };
        let mut namespaces = vec![body.namespace.as_str(), &body.name];
        if is_alone {
            namespaces.push("");
        }
        let names = wanted
            .as_ref()
            .map_or(&USUAL_TOPICS[..], std::slice::from_ref);
        for namespace in namespaces {
            let mut found = names.iter().filter_map(|name| lookup(namespace, name));
            let Some((topic, format)) = found.next() else {
                continue;
            };
            let controller = topic.name.strip_suffix(TRAJECTORY_TOPIC);
            let modes = controller.and_then(|at| lookup(at.trim_matches('/'), FAM_COMMAND_TOPIC));
            return Ok(Self {
                name: topic.name.clone(),
                format,
                mode_topic: modes.map(|(topic, _)| topic.name.clone()),
            });
        }
        let choices: Vec<_> = known
            .iter()
            .map(|(topic, _)| printable(&topic.name))
            .collect();
        let cause = if choices.is_empty() {
            NoCommands::NoneAtAll
        } else {
            NoCommands::NotFound {
                robot: body.name.clone(),
                sought: names.join(", "),
                choices: choices.join(", "),
            }
        };
        Err(InputError::new(bag.path.display(), cause))
    }
}
