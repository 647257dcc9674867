//! Names the places in a bag that give poses.

use super::formats::PoseFormat;
use lodestone_bag::BagTopic;
use lodestone_input::printable;
use std::fmt::{self, Display, Formatter};

/// The ending that makes `/tf_static` of `/tf`.
const STATIC_SUFFIX: &str = "_static";

/// A topic that gives poses, or one frame or model of a topic that has many. It displays as
/// `/gnc/ekf` or `/tf:base_link`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PoseSource {
    /// The topic, with a leading slash. The frames of `/tf_static` count as those of `/tf`.
    pub topic: String,
    /// The frame or the model, or nothing if each message is one pose.
    pub item: String,
}

impl PoseSource {
    /// Returns the source of the poses on a topic that are called `item`.
    pub(super) fn new(topic: &BagTopic, format: PoseFormat, item: String) -> Self {
        let mut name = topic.name.trim_start_matches('/');
        if format == PoseFormat::Tf {
            name = name.strip_suffix(STATIC_SUFFIX).unwrap_or(name);
        }
        Self {
            topic: ["/", name].concat(),
            item,
        }
    }

    /// Returns whether `text` names this source. The leading slashes may be left out.
    pub(super) fn is_called(&self, text: &str) -> bool {
        let (topic, item) = text.split_once(':').unwrap_or((text, ""));
        self.topic.trim_matches('/') == topic.trim_matches('/')
            && self.item.trim_matches('/') == item.trim_matches('/')
    }
}

impl Display for PoseSource {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&printable(&self.topic))?;
        if !self.item.is_empty() {
            write!(out, ":{}", printable(&self.item))?;
        }
        Ok(())
    }
}

/// Returns whether a topic's transforms hold at all times, as those of `/tf_static` do.
pub(super) fn is_static(topic: &BagTopic, format: PoseFormat) -> bool {
    format == PoseFormat::Tf && topic.name.ends_with(STATIC_SUFFIX)
}
