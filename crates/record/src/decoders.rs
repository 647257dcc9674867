//! Decodes the messages of any bag by the schemas that the bag holds.

use crate::recorded::message_error;
use lodestone_bag::BagEntry;
use lodestone_input::InputError;
use lodestone_messages::{Decoder, Leaf, ValuePath};
use std::path::{Path, PathBuf};

/// The decoders of a bag's topics. Each is built when its topic's first message is decoded.
pub struct Decoders {
    bag: PathBuf,
    by_topic: Vec<Option<Decoder>>,
}

impl Decoders {
    /// Returns an empty set of decoders, whose errors name the path `bag`.
    pub fn new(bag: &Path) -> Self {
        Self {
            bag: bag.into(),
            by_topic: Vec::new(),
        }
    }

    /// Decodes a message, and calls `visit` with each value in it.
    pub fn walk(
        &mut self,
        entry: &BagEntry,
        visit: impl FnMut(&ValuePath, Leaf),
    ) -> Result<(), InputError> {
        let topic = entry.topic;
        let refuse = |cause| message_error(&self.bag, entry, cause);
        if self.by_topic.len() <= entry.topic_index {
            self.by_topic.resize_with(entry.topic_index + 1, || None);
        }
        let decoder = match &mut self.by_topic[entry.topic_index] {
            Some(decoder) => decoder,
            vacant => {
                let decoder = Decoder::new(
                    &topic.encoding,
                    &topic.type_name,
                    &topic.schema_encoding,
                    &topic.schema_text,
                );
                vacant.insert(decoder.map_err(refuse)?)
            }
        };
        decoder.walk(entry.payload, visit).map_err(refuse)
    }
}
