//! A topic's messages in turn, and the values in each.

use crate::ReportError;
use lodestone_bag::{BagReader, Entry, Window};
use lodestone_input::InputError;
use lodestone_messages::{Decoder, Leaf, Place};
use lodestone_record::recorded::blame;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

/// Makes each topic's decoder when it is first needed.
pub struct Decoders {
    bag: PathBuf,
    by_topic: Vec<Option<Decoder>>,
}

impl Decoders {
    pub fn new(bag: &Path) -> Self {
        Self {
            bag: bag.into(),
            by_topic: Vec::new(),
        }
    }

    pub fn walk(
        &mut self,
        entry: &Entry,
        visit: impl FnMut(&Place, Leaf),
    ) -> Result<(), InputError> {
        let (topic, refuse) = (entry.topic, |cause| blame(&self.bag, entry, cause));
        self.by_topic
            .resize_with(self.by_topic.len().max(entry.topic_index + 1), || None);
        let decoder = match &mut self.by_topic[entry.topic_index] {
            Some(decoder) => decoder,
            none => none.insert(
                Decoder::new(
                    &topic.encoding,
                    &topic.type_name,
                    &topic.schema_encoding,
                    &topic.schema_text,
                )
                .map_err(refuse)?,
            ),
        };
        decoder.walk(entry.payload, visit).map_err(refuse)
    }
}

/// From the start of the bag, the messages of `topic` that lie in the window.
pub fn each_message(
    reader: &mut BagReader,
    topic: &str,
    window: &Window,
    mut visit: impl FnMut(&Entry) -> Result<ControlFlow<()>, ReportError>,
) -> Result<(), ReportError> {
    let mut window = window.clone();
    reader.go_to(Default::default());
    while let Some(entry) = reader.next_entry()? {
        if window.keeps(&entry) && entry.topic.name == topic && visit(&entry)?.is_break()
            || window.is_over(&entry)
        {
            break;
        }
    }
    Ok(())
}
