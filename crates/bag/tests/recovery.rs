use lodestone_bag::{BagReader, BagWriter, Topic};
use std::fs;
use std::path::Path;

fn write_ticks(writer: &mut BagWriter, ticks: std::ops::Range<u64>) {
    for tick in ticks {
        for name in ["/data", "/clock"] {
            let topic =
                Topic { name: name.into(), type_name: "a/msg/B".into(), schema_text: "uint8 x".into(), latched: false };
            let topic = writer.topic(&topic).unwrap();
            writer.write(topic, tick, &[0, 1, 0, 0, tick as u8]).unwrap();
        }
        if tick % 3 == 2 {
            writer.flush().unwrap();
        }
    }
}

fn contents(path: &Path) -> Vec<(String, u64, Vec<u8>)> {
    let mut reader = BagReader::open(path).unwrap();
    let entries = std::iter::from_fn(|| reader.next_entry().unwrap());
    entries.map(|entry| (entry.topic.name.clone(), entry.time_ns, entry.payload)).collect()
}

#[test]
fn a_bag_cut_at_any_byte_resumes_to_the_same_messages() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("bag_0.mcap");
    let mut writer = BagWriter::create(folder.path()).unwrap();
    write_ticks(&mut writer, 0..10);
    writer.finish().unwrap();
    let (bytes, whole) = (fs::read(&file).unwrap(), contents(folder.path()));
    assert_eq!(whole.len(), 20);

    let mut most_kept = 0;
    for length in (0..bytes.len()).step_by(7) {
        fs::write(&file, &bytes[..length]).unwrap();
        let (mut writer, kept) = BagWriter::resume(folder.path(), "/clock").unwrap();
        assert!(kept >= most_kept);
        most_kept = kept;
        write_ticks(&mut writer, kept..10);
        writer.finish().unwrap();
        assert_eq!(contents(folder.path()), whole, "cut at {length}");
    }
    assert_eq!(most_kept, 10);
}

#[test]
fn a_damaged_chunk_is_an_error_and_not_wrong_data() {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = BagWriter::create(folder.path()).unwrap();
    write_ticks(&mut writer, 0..1);
    writer.finish().unwrap();
    let file = folder.path().join("bag_0.mcap");
    let mut bytes = fs::read(&file).unwrap();
    let place = bytes.windows(5).position(|window| window == b"/data").unwrap();
    bytes[place + 1] = b'x';
    fs::write(&file, bytes).unwrap();
    let error = BagReader::open(&file).unwrap().next_entry().err().unwrap().to_string();
    assert!(error.contains("bag_0.mcap") && error.contains("CRC"), "{error}");
}
