//! Bags that are cut short, damaged or resumed give the right messages or an error.

use lodestone_bag::{BagEntry, BagReader, BagTopic, BagWriter, Destination};
use std::fs;
use std::path::Path;

fn write_ticks(writer: &mut BagWriter, ticks: std::ops::Range<u64>) {
    for tick in ticks {
        for name in ["/data", "/clock"] {
            let topic = writer
                .topic(&BagTopic::ros2(name.into(), "a/msg/B", "uint8 x", false))
                .unwrap();
            writer.write(topic, tick, &[0, 1, 0, 0, tick as u8]);
        }
        if tick % 3 == 2 {
            writer.flush().unwrap();
        }
    }
}

#[derive(Debug, PartialEq)]
struct OwnedEntry {
    topic: String,
    time_ns: u64,
    payload: Vec<u8>,
}

fn owned(entry: BagEntry) -> OwnedEntry {
    OwnedEntry {
        topic: entry.topic.name.clone(),
        time_ns: entry.time_ns,
        payload: entry.payload.to_vec(),
    }
}

fn contents(path: &Path) -> Vec<OwnedEntry> {
    let mut reader = BagReader::open(path).unwrap();
    std::iter::from_fn(|| reader.next_entry().unwrap().map(owned)).collect()
}

#[test]
fn a_bag_cut_at_any_byte_resumes_to_the_same_messages() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("bag_0.mcap");
    let mut writer = BagWriter::create(&Destination::new(folder.path(), None)).unwrap();
    write_ticks(&mut writer, 0..10);
    writer.finish(None).unwrap();
    let bytes = fs::read(&file).unwrap();
    let whole = contents(folder.path());
    assert_eq!(whole.len(), 20);

    let mut max_kept = 0;
    for length in (0..bytes.len()).step_by(7) {
        fs::write(&file, &bytes[..length]).unwrap();
        let mut kept = 0;
        let count_ticks = |entry: &BagEntry| kept += u64::from(entry.topic.name == "/clock");
        let mut writer =
            BagWriter::resume(&Destination::new(folder.path(), None), count_ticks).unwrap();
        assert!(kept >= max_kept);
        max_kept = kept;
        write_ticks(&mut writer, kept..10);
        writer.finish(None).unwrap();
        assert_eq!(contents(folder.path()), whole, "cut at {length}");
    }
    assert_eq!(max_kept, 10);
}

#[test]
fn a_damaged_chunk_is_an_error_and_not_wrong_data() {
    let folder = tempfile::tempdir().unwrap();
    let plain = Destination {
        is_compressed: false,
        ..Destination::new(folder.path(), None)
    };
    let mut writer = BagWriter::create(&plain).unwrap();
    write_ticks(&mut writer, 0..1);
    writer.finish(None).unwrap();
    let file = folder.path().join("bag_0.mcap");
    let mut bytes = fs::read(&file).unwrap();
    let place = bytes
        .windows(5)
        .position(|window| window == b"/data")
        .unwrap();
    bytes[place + 1] = b'x';
    fs::write(&file, bytes).unwrap();
    let error = BagReader::open(&file)
        .unwrap()
        .next_entry()
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("bag_0.mcap") && error.contains("CRC"),
        "{error}"
    );
}

#[test]
fn no_changed_byte_gives_wrong_messages_or_passes_for_a_bag_cut_short() {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = BagWriter::create(&Destination::new(folder.path(), None)).unwrap();
    write_ticks(&mut writer, 0..7);
    writer.finish(Some("{}")).unwrap();
    let file = folder.path().join("bag_0.mcap");
    let bytes = fs::read(&file).unwrap();
    let whole = contents(&file);
    // A file whose closing magic is changed cannot be told from one that was never closed.
    for (place, flip) in
        (0..bytes.len() - 8).flat_map(|place| [(place, 0x40), (place, 0x04), (place, 0x01)])
    {
        let mut changed = bytes.clone();
        changed[place] ^= flip;
        fs::write(&file, changed).unwrap();
        let mut reader = BagReader::open_with_topics(&file).unwrap();
        let mut count = 0;
        let is_refused = loop {
            match reader.next_entry() {
                Ok(Some(entry)) => {
                    assert_eq!(owned(entry), whole[count], "byte {place}");
                    count += 1;
                }
                Ok(None) => break false,
                Err(_) => break true,
            }
        };
        assert!(
            is_refused || count == whole.len() && !reader.was_cut_short(),
            "byte {place}"
        );
    }
}

#[test]
fn a_bookmark_returns_to_its_chunk_and_the_summary_comes_back() {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = BagWriter::create(&Destination::new(folder.path(), None)).unwrap();
    write_ticks(&mut writer, 0..9);
    writer.finish(Some("{\"status\": \"done\"}")).unwrap();
    let mut reader = BagReader::open_with_topics(folder.path()).unwrap();
    assert_eq!(reader.topics().len(), 2);
    let marks: Vec<_> =
        std::iter::from_fn(|| reader.next_entry().unwrap().map(|entry| entry.bookmark)).collect();
    assert_eq!(reader.summary_json(), Some("{\"status\": \"done\"}"));
    reader.go_to(marks[9]);
    assert_eq!(reader.next_entry().unwrap().unwrap().time_ns, 3);
}

#[test]
fn more_chunks_than_memory_holds_indexes_for_are_all_in_the_summary() {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = BagWriter::create(&Destination::new(folder.path(), None)).unwrap();
    for tick in 0..3000 {
        write_ticks(&mut writer, tick..tick + 1);
        writer.flush().unwrap();
    }
    writer.finish(None).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    let bytes = fs::read(folder.path().join("bag_0.mcap")).unwrap();
    let summary = mcap::Summary::read(&bytes).unwrap().unwrap();
    assert_eq!(summary.chunk_indexes.len(), 3000);
    let last = summary
        .stream_chunk(&bytes, &summary.chunk_indexes[2999])
        .unwrap()
        .last()
        .unwrap()
        .unwrap();
    assert_eq!(last.log_time, 2999);
}

#[test]
fn a_false_chunk_length_in_an_unclosed_bag_is_damage_but_trailing_zeros_are_not() {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = BagWriter::create(&Destination::new(folder.path(), None)).unwrap();
    let file = folder.path().join("bag_0.mcap");
    let chunk_offset = fs::read(&file).unwrap().len();
    write_ticks(&mut writer, 0..3);
    let mut bytes = fs::read(&file).unwrap();
    bytes.extend([0; 512]);
    fs::write(&file, &bytes).unwrap();
    assert_eq!(contents(&file).len(), 6);

    // This adds 16 MiB to the length that follows the opcode.
    bytes[chunk_offset + 4] = 1;
    fs::write(&file, &bytes).unwrap();
    let error = BagReader::open(&file).unwrap().check_end().unwrap_err();
    let expected = format!("at byte {chunk_offset}: a chunk has the wrong length");
    assert!(error.to_string().ends_with(&expected), "{error}");
}
