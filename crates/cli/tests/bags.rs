//! The commands that read bags: their bad input, and bags of earlier releases.

mod common;

use common::Shell;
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

fn with_a_run() -> Shell {
    let shell = Shell::with(&[
        ("notes.mcap", "these are my notes, and no bag"),
        ("empty.mcap", ""),
    ]);
    shell.ok("run in_home_coils --out run");
    shell
}

#[test]
fn a_missing_foreign_or_damaged_file_is_named_by_every_tool() {
    let shell = with_a_run();
    let mut bytes = fs::read(shell.0.path().join("run/bag/bag_0.mcap")).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 0x10;
    fs::write(shell.0.path().join("damaged.mcap"), bytes).unwrap();
    for tool in EVERY_TOOL {
        shell.assert_fails(&tool.replace("BAG", "gone"), 2, "gone: ");
        shell.assert_fails(
            &tool.replace("BAG", "notes.mcap"),
            2,
            "notes.mcap: this is not an MCAP file",
        );
        shell.assert_fails(
            &tool.replace("BAG", "damaged.mcap"),
            2,
            "damaged.mcap: the bag is damaged at byte",
        );
    }
    assert_eq!(
        shell.ok("export damaged.mcap --to 2"),
        shell.ok("export run --to 2")
    );
    assert!(
        ["r.html", "x.svg"]
            .iter()
            .all(|name| !shell.0.path().join(name).exists())
    );
}

#[test]
fn an_unknown_topic_or_field_is_refused_with_the_nearest() {
    let shell = with_a_run();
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
        shell.assert_fails(line, 2, cause);
    }
}

#[test]
fn nothing_that_was_recorded_is_overwritten() {
    let shell = with_a_run();
    let before = shell.ok("export run");
    shell.ok("rerun run --out again");
    shell.assert_fails("rerun run --out again", 2, "--force");
    shell.ok("rerun run --out again --force");
    shell.assert_fails(
        "rerun run/bag --out run --force",
        2,
        "the bag to rerun lies in this folder",
    );
    shell.assert_fails(
        "export run -o run/bag/bag_0.mcap",
        2,
        "the name of a recording",
    );
    shell.ok("report run again");
    shell.assert_fails("report run again", 2, "--force");
    assert_eq!(shell.ok("export run"), before);
}

#[test]
fn export_keeps_a_span_a_rate_and_chosen_fields() {
    let table = with_a_run()
        .ok("export run --topic honey/loc/pose --from 2 --to 4 --rate 1 --field pose.position.z");
    assert_eq!(table, "t,pose.position.z\n2.0,5.0\n3.008,5.0\n4.0,5.0\n");
}

#[test]
fn what_if_gives_the_run_that_those_values_would_have() {
    let shell = with_a_run();
    let changes = "--set emff.model=dipole --set bodies.honey.mass_kg=40";
    assert!(
        shell
            .ok(&format!("rerun run {changes} --out asked"))
            .contains("different: the states leave the bag's at 0.016 s")
    );
    assert_eq!(
        shell
            .run(&format!("run in_home_coils {changes} --out direct"))
            .code,
        1
    );
    assert_eq!(shell.ok("export asked"), shell.ok("export direct"));
    assert!(shell.ok("rerun asked").contains("identical"));
    shell.ok("rerun run --set duration_s=24 --out longer");
    assert_eq!(shell.summary("longer")["time_s"], 24.0);
}

#[test]
fn a_rerun_notices_one_changed_bit() {
    let shell = with_a_run();
    let mut reader = lodestone_bag::BagReader::open(&shell.0.path().join("run")).unwrap();
    let mut writer = lodestone_bag::BagWriter::create(&lodestone_bag::Destination::new(
        shell.0.path().join("edited"),
        None,
    ))
    .unwrap();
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
    let ran = shell.run("rerun edited");
    assert!(
        ran.code == 1
            && ran
                .out
                .contains("different: the states leave the bag's at 8 s"),
        "{}",
        ran.out
    );
}

#[test]
fn what_the_first_release_stored_opens_whole() {
    let shell = Shell::with(&[]);
    std::os::unix::fs::symlink(RELEASED, shell.0.path().join("old")).unwrap();
    shell.ok("run old/first.yaml --out new");
    // Its arithmetic was in another order, so the last digits differ.
    let [old, new] = ["old/run", "new"].map(|run| {
        // The first release kept no warnings.
        shell.ok(&format!("export {run}"))
            + &shell
                .summary(run)
                .to_string()
                .replace(",\"warnings\":[]", "")
    });
    let [old, new] =
        [&old, &new].map(|own| Vec::from_iter(own.split([',', '\n', '[', ']', ':', '}'])));
    let is_near = |(a, b): (&&str, &&str)| {
        a == b || (a.parse::<f64>().unwrap() - b.parse::<f64>().unwrap()).abs() < 1e-12
    };
    assert!(old.len() == new.len() && old.iter().zip(&new).all(is_near));
    assert!(
        shell
            .ok("rerun old/run")
            .contains("the same to rounding: every pose of all 6 ticks")
    );
    assert!(
        shell
            .ok("rerun old/run --set emff.model=dipole")
            .contains("different")
    );
    assert!(shell.ok("info old/run").contains("honey, bumble"));
    shell.ok("report old/run -o old.html");
    assert!(
        fs::read_to_string(shell.0.path().join("old.html"))
            .unwrap()
            .contains("status done")
    );
    lodestone_view::Replay::open(&shell.0.path().join("old/run")).unwrap();
}

#[test]
fn a_mistake_in_a_figures_file_is_placed() {
    let shell = with_a_run();
    for (curve, cause) in [
        ("{field: honey.q}", "f.yaml: figures.0.curves.0"),
        ("{field: x, run: rum}", "did you mean 'run'?"),
        ("{label: a}", "give a `field`"),
        ("{feild: x}", "feild"),
    ] {
        fs::write(
            shell.0.path().join("f.yaml"),
            format!("figures: [{{title: t, curves: [{curve}]}}]"),
        )
        .unwrap();
        shell.assert_fails("report run --figures f.yaml -o f.html", 2, cause);
    }
}

#[test]
fn what_if_says_when_a_value_will_not_hold_and_where_a_scripted_body_lies() {
    let script =
        "[{at_s: 0.1, set: {emff.model: exact}}, {at_s: 0.1, spawn: {b: {model: astrobee}}}]";
    let shell = Shell::with(&[("s.yaml", &format!("{{duration_s: 0.2, script: {script}}}"))]);
    shell.ok("run s.yaml --out run");
    shell.assert_fails(
        r#"rerun run --set emff={"model":"dipole"}"#,
        0,
        "emff.model holds only until",
    );
    shell.assert_fails(
        "rerun run --set bodies.b.mass_kg=3",
        2,
        "script.LINE.spawn.NAME",
    );
    assert!(
        shell
            .ok("rerun run --set script=[]")
            .contains("b is missing from the rerun")
    );
    assert!(
        shell
            .ok("rerun run --set duration_s=null")
            .contains("identical")
    );
}

#[test]
fn a_folder_of_unrelated_bags_is_not_taken_for_a_split_one() {
    let shell = with_a_run();
    for name in ["run/bag/a.mcap", "run/bag/b.mcap"] {
        fs::copy(
            shell.0.path().join("run/bag/bag_0.mcap"),
            shell.0.path().join(name),
        )
        .unwrap();
    }
    let listed = shell.run("info run");
    assert!(
        listed.code == 0 && listed.err.contains("a.mcap is left out"),
        "{}",
        listed.err
    );
    fs::remove_file(shell.0.path().join("run/bag/metadata.yaml")).unwrap();
    shell.assert_fails("info run", 2, "not the parts of one bag");
}
