//! The commands that read bags: their bad input, and bags of earlier releases.

mod common;

use common::Sandbox;
use lodestone_bag::{BagReader, BagWriter, Destination};
use std::fs;

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/released/0.1.0");
const EVERY_TOOL: [&str; 7] = [
    "info BAG",
    "echo clock --bag BAG",
    "export BAG",
    "report BAG -o r.html",
    "plot BAG x -o x.svg",
    "view BAG",
    "rerun BAG",
];

fn with_a_run() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("notes.mcap", "these are my notes, and no bag"),
        ("empty.mcap", ""),
    ]);
    sandbox.ok("run in_home_coils --out run");
    sandbox
}

#[test]
fn a_missing_foreign_or_damaged_file_is_named_by_every_tool() {
    let sandbox = with_a_run();
    let mut bytes = sandbox.bag("run");
    // This byte lies in the compressed records of a chunk past the middle.
    let middle = bytes.len() / 2;
    let to_chunk = bytes[middle..]
        .windows(4)
        .position(|window| window == b"zstd");
    bytes[middle + to_chunk.unwrap() + 1000] ^= 0x10;
    sandbox.write("damaged.mcap", bytes);
    for tool in EVERY_TOOL {
        for (bag, cause) in [
            ("gone", ""),
            ("notes.mcap", "this is not an MCAP file"),
            ("damaged.mcap", "the bag is damaged at byte"),
        ] {
            sandbox.assert_refused(&tool.replace("BAG", bag), &format!("{bag}: {cause}"));
        }
    }
    assert_eq!(
        sandbox.ok("export damaged.mcap --to 2"),
        sandbox.ok("export run --to 2")
    );
    assert!(!sandbox.path("r.html").exists() && !sandbox.path("x.svg").exists());
}

#[test]
fn an_unknown_topic_or_field_is_refused_with_the_nearest() {
    let sandbox = with_a_run();
    for (line, cause) in [
        (
            "echo honey/loc/pos --bag run",
            "did you mean '/honey/loc/pose'?",
        ),
        ("export run --topic /totls", "did you mean '/totals'?"),
        (
            "export run --topic /totals --field kinetic_enrgy",
            "did you mean 'kinetic_energy'?",
        ),
        ("plot run hony.x -o x.svg", "did you mean 'honey.x'?"),
        (
            "plot run /honey/emff/wrench.wrench.forse.x -o x.svg",
            "did you mean 'wrench.force.x'?",
        ),
        ("plot run x -o x.pdf", "must end in .svg or .png"),
        ("export run --from 5 --to 2", "--to 2 is before --from 5"),
        ("export run --rate 0", "a rate above 0"),
        (
            "rerun run --set bodies.honey.mas_kg=3",
            "did you mean 'mass_kg'?",
        ),
    ] {
        sandbox.assert_refused(line, cause);
    }
}

#[test]
fn nothing_that_was_recorded_is_overwritten() {
    let sandbox = with_a_run();
    let before = sandbox.ok("export run");
    sandbox.ok("rerun run --out again");
    sandbox.assert_refused("rerun run --out again", "--force");
    sandbox.ok("rerun run --out again --force");
    sandbox.assert_refused(
        "rerun run/bag --out run --force",
        "the bag to rerun lies in this folder",
    );
    sandbox.assert_refused(
        "export run -o run/bag/bag_0.mcap",
        "the name of a recording",
    );
    sandbox.ok("report run again");
    sandbox.assert_refused("report run again", "--force");
    assert_eq!(sandbox.ok("export run"), before);
}

#[test]
fn export_keeps_a_span_a_rate_and_chosen_fields() {
    let table = with_a_run()
        .ok("export run --topic honey/loc/pose --from 2 --to 4 --rate 1 --field pose.position.z");
    assert_eq!(table, "t,pose.position.z\n2.0,5.0\n3.008,5.0\n4.0,5.0\n");
}

#[test]
fn what_if_gives_the_run_that_those_values_would_have() {
    let sandbox = with_a_run();
    let changes = "--set emff.model=dipole --set bodies.honey.mass_kg=40";
    sandbox.assert_prints(
        &format!("rerun run {changes} --out asked"),
        "different: the states leave the bag's at 0.016 s",
    );
    let direct = sandbox.run(&format!("run in_home_coils {changes} --out direct"));
    direct.assert_exit(1, &[]);
    assert_eq!(sandbox.ok("export asked"), sandbox.ok("export direct"));
    sandbox.assert_prints("rerun asked", "identical");
    sandbox.ok("rerun run --set duration_s=24 --out longer");
    assert_eq!(sandbox.summary("longer")["time_s"], 24.0);
}

#[test]
fn a_rerun_notices_one_changed_bit() {
    let sandbox = with_a_run();
    let mut reader = BagReader::open(&sandbox.path("run")).unwrap();
    let edited = Destination::new(sandbox.path("edited"), None);
    let mut writer = BagWriter::create(&edited).unwrap();
    while let Some(entry) = reader.next_entry().unwrap() {
        let mut payload = entry.payload.to_vec();
        if entry.topic.name == "/gazebo/model_states" && entry.time_ns == 8_000_000_000 {
            let lowest = payload.len() - 8;
            payload[lowest] ^= 1;
        }
        let topic = writer.topic(entry.topic).unwrap();
        writer.write(topic, entry.time_ns, &payload);
    }
    writer.finish(None).unwrap();
    let output = sandbox.run("rerun edited");
    output.assert_exit(1, &[]);
    let verdict = "different: the states leave the bag's at 8 s";
    assert!(output.stdout.contains(verdict), "{output:?}");
}

#[test]
fn what_the_first_release_stored_opens_whole() {
    let sandbox = Sandbox::empty();
    std::os::unix::fs::symlink(RELEASED, sandbox.path("old")).unwrap();
    sandbox.ok("run old/first.yaml --out new");
    // Its arithmetic was in another order, so the last digits differ.
    let [old, new] = ["old/run", "new"].map(|run| {
        // The first release kept no warnings.
        let summary = sandbox.summary(run).to_string();
        sandbox.ok(&format!("export {run}")) + &summary.replace(",\"warnings\":[]", "")
    });
    let separators = [',', '\n', '[', ']', ':', '}'];
    let old: Vec<&str> = old.split(separators).collect();
    let new: Vec<&str> = new.split(separators).collect();
    let is_near = |(a, b): (&&str, &&str)| {
        a == b || (a.parse::<f64>().unwrap() - b.parse::<f64>().unwrap()).abs() < 1e-12
    };
    assert!(old.len() == new.len() && old.iter().zip(&new).all(is_near));
    sandbox.assert_prints(
        "rerun old/run",
        "the same to rounding: every pose of all 6 ticks",
    );
    sandbox.assert_prints("rerun old/run --set emff.model=dipole", "different");
    sandbox.assert_prints("info old/run", "honey, bumble");
    sandbox.ok("report old/run -o old.html");
    assert!(sandbox.read("old.html").contains("status done"));
    let overlay = lodestone_record::poses::Overlay::of(&sandbox.path("old/run"));
    lodestone_view::Replay::open(&overlay).unwrap();
}

#[test]
fn a_mistake_in_a_figures_file_is_placed() {
    let sandbox = with_a_run();
    for (curve, cause) in [
        ("{field: honey.q}", "f.yaml: figures.0.curves.0"),
        ("{field: x, run: rum}", "did you mean 'run'?"),
        ("{label: a}", "give a `field`"),
        ("{feild: x}", "feild"),
    ] {
        let figures = format!("figures: [{{title: t, curves: [{curve}]}}]");
        sandbox.write("f.yaml", figures);
        sandbox.assert_refused("report run --figures f.yaml -o f.html", cause);
    }
}

#[test]
fn what_if_says_when_a_value_will_not_hold_and_where_a_scripted_body_lies() {
    let script =
        "[{at_s: 0.1, set: {emff.model: exact}}, {at_s: 0.1, spawn: {b: {model: astrobee}}}]";
    let sandbox = Sandbox::with(&[("s.yaml", &format!("{{duration_s: 0.2, script: {script}}}"))]);
    sandbox.ok("run s.yaml --out run");
    sandbox.assert_logs(
        r#"rerun run --set emff={"model":"dipole"}"#,
        "emff.model holds only until",
    );
    sandbox.assert_refused(
        "rerun run --set bodies.b.mass_kg=3",
        "script.LINE.spawn.NAME",
    );
    sandbox.assert_prints("rerun run --set script=[]", "b is missing from the rerun");
    sandbox.assert_prints("rerun run --set duration_s=null", "identical");
}

#[test]
fn a_folder_of_unrelated_bags_is_not_taken_for_a_split_one() {
    let sandbox = with_a_run();
    for name in ["run/bag/a.mcap", "run/bag/b.mcap"] {
        sandbox.write(name, sandbox.bag("run"));
    }
    sandbox.assert_logs("info run", "a.mcap is left out");
    fs::remove_file(sandbox.path("run/bag/metadata.yaml")).unwrap();
    sandbox.assert_refused("info run", "not the parts of one bag");
}
