//! Reads a bag from start to end, without its index, so that one cut short still opens.

use crate::{BagError, Topic};
use mcap::McapError;
use mcap::records::Record;
use mcap::sans_io::linear_reader::{LinearReadEvent, LinearReader, LinearReaderOptions};
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

const MAX_RECORD_BYTES: usize = 1 << 30;

pub struct Entry {
    pub topic: Rc<Topic>,
    pub time_ns: u64,
    pub payload: Vec<u8>,
}

pub struct BagReader {
    /// The file being read comes last.
    paths: Vec<PathBuf>,
    open: Option<(BufReader<File>, LinearReader)>,
    /// Type name and text.
    schemas: HashMap<u16, (String, String)>,
    channels: HashMap<u16, Rc<Topic>>,
    cut_short: bool,
}

impl BagReader {
    /// `path` is an `.mcap` file, a bag's folder or its `metadata.yaml`, or a run's folder.
    pub fn open(path: &Path) -> Result<Self, BagError> {
        let mut paths = mcap_files(path)?;
        // A split bag's files end in _0, _1, … _10.
        paths.sort_by_key(|path| std::cmp::Reverse((path.as_os_str().len(), path.clone())));
        Ok(Self { paths, open: None, schemas: HashMap::new(), channels: HashMap::new(), cut_short: false })
    }

    /// Whether a file ended early, as it does while it is being written or if its writer was killed.
    pub fn was_cut_short(&self) -> bool {
        self.cut_short
    }

    /// The topics met so far.
    pub fn topics(&self) -> impl Iterator<Item = &Topic> {
        self.channels.values().map(Rc::as_ref)
    }

    pub fn next_entry(&mut self) -> Result<Option<Entry>, BagError> {
        while let Some(path) = self.paths.last().cloned() {
            match self.next_in_file(&path) {
                Ok(Some(entry)) => return Ok(Some(entry)),
                Ok(None) => {}
                Err(McapError::UnexpectedEof) => self.cut_short = true,
                Err(McapError::BadMagic) => return Err(BagError::new(&path, "this is not an MCAP file")),
                Err(error) => return Err(BagError::mcap(&path, error)),
            }
            self.open = None;
            self.paths.pop();
        }
        Ok(None)
    }

    fn next_in_file(&mut self, path: &Path) -> Result<Option<Entry>, McapError> {
        let (file, records) = match &mut self.open {
            Some(open) => open,
            closed => {
                let options = LinearReaderOptions::default()
                    .with_prevalidate_chunk_crcs(true)
                    .with_record_length_limit(MAX_RECORD_BYTES);
                closed.insert((BufReader::new(File::open(path)?), LinearReader::new_with_options(options)))
            }
        };
        while let Some(event) = records.next_event() {
            let record = match event? {
                LinearReadEvent::Record { opcode, data } => mcap::parse_record(opcode, data)?,
                LinearReadEvent::ReadRequest(wanted) => {
                    let read = file.read(records.insert(wanted.min(1 << 22)))?;
                    records.notify_read(read);
                    continue;
                }
            };
            match record {
                Record::Schema { header, data } => {
                    self.schemas.insert(header.id, (header.name, String::from_utf8_lossy(&data).into_owned()));
                }
                Record::Channel(channel) => {
                    let (type_name, schema_text) = self.schemas.get(&channel.schema_id).cloned().unwrap_or_default();
                    let qos = channel.metadata.get("offered_qos_profiles");
                    let latched = qos.is_some_and(|text| text.contains("transient_local"));
                    self.channels
                        .insert(channel.id, Rc::new(Topic { name: channel.topic, type_name, schema_text, latched }));
                }
                Record::Message { header, data } => {
                    let unknown = McapError::UnknownChannel(header.sequence, header.channel_id);
                    let topic = self.channels.get(&header.channel_id).ok_or(unknown)?.clone();
                    return Ok(Some(Entry { topic, time_ns: header.log_time, payload: data.into_owned() }));
                }
                _ => {}
            }
        }
        Ok(None)
    }
}

fn mcap_files(path: &Path) -> Result<Vec<PathBuf>, BagError> {
    let is_folder = fs::metadata(path).map_err(|cause| BagError::new(path, cause))?.is_dir();
    let folder = match is_folder {
        true if path.join("bag").is_dir() => path.join("bag"),
        true => path.into(),
        false if path.ends_with("metadata.yaml") => path.with_file_name("."),
        false => return Ok(vec![path.into()]),
    };
    let entries = fs::read_dir(&folder).map_err(|cause| BagError::new(&folder, cause))?;
    let paths = entries.flatten().map(|entry| entry.path());
    let files: Vec<PathBuf> = paths.filter(|path| path.extension().is_some_and(|ending| ending == "mcap")).collect();
    if files.is_empty() { Err(BagError::new(&folder, "there is no .mcap file in this folder")) } else { Ok(files) }
}
