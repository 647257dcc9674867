//! `new`, `list`, `schema` and `completions`.

mod common;

use common::Shell;
use lodestone_input::{shipped_models, shipped_scenarios, shipped_studies};
use serde_json::Value;
use std::fs;
use std::process::Command;

fn read(shell: &Shell, name: &str) -> String {
    fs::read_to_string(shell.0.path().join(name)).unwrap()
}

#[test]
fn a_new_scenario_meets_its_expectations_and_names_the_schema_beside_it() {
    let shell = Shell::with(&[]);
    shell.ok("new");
    shell.ok("run scenario.yaml --no-record --no-report --out flown");
    let summary = shell.summary("flown");
    let expectations = summary["expectations"].as_array().unwrap();
    assert!(expectations.len() == 4 && expectations.iter().all(|own| own["met"] == true));

    let text = read(&shell, "scenario.yaml");
    let named = text
        .lines()
        .next()
        .unwrap()
        .strip_prefix("# yaml-language-server: $schema=")
        .unwrap();
    assert_eq!(read(&shell, named), shell.ok("schema"));

    let bolder = text.replace("# ball:", "ball:").replace("# - {", "- {");
    fs::write(shell.0.path().join("bolder.yaml"), bolder).unwrap();
    assert!(shell.ok("check bolder.yaml").contains("ball"));
}

#[test]
fn new_replaces_nothing_unasked() {
    let shell = Shell::with(&[("mine.yaml", "mine"), ("scenario.schema.json", "old")]);
    shell.assert_fails("new mine", 2, "mine.yaml exists already; --force");
    assert!(
        shell
            .run("new other.yml")
            .err
            .contains("scenario.schema.json is kept")
    );
    assert_eq!(
        [
            read(&shell, "mine.yaml"),
            read(&shell, "scenario.schema.json")
        ],
        ["mine", "old"]
    );

    shell.ok("new mine.yaml --force");
    assert_eq!(read(&shell, "mine.yaml"), read(&shell, "other.yml"));
    assert_eq!(shell.run("new third").err, "");

    shell.assert_fails("new scenario.schema.json --force", 2, "should end in .yaml");
    shell.assert_fails("new .", 2, "is a folder");
    shell.assert_fails("new absent/mine.yaml", 2, "cannot write absent/mine.yaml");
}

#[test]
fn a_copy_of_a_shipped_scenario_is_that_scenario() {
    let shell = Shell::with(&[]);
    shell.assert_fails("new --from rendezvus", 2, "rendezvous");
    shell.assert_fails("new --from ../models/astrobee", 2, "unknown scenario");
    shell.ok("new --from one_newton");
    shell.ok("run scenario.yaml --no-record --no-report --out copy");
    shell.ok("run one_newton --no-record --no-report --out shipped");
    assert_eq!(
        shell.summary("copy")["bodies"],
        shell.summary("shipped")["bodies"]
    );
}

#[test]
fn list_describes_all_that_is_shipped() {
    let shell = Shell::with(&[]);
    let all = shell.ok("list");
    for (kind, names) in [
        ("scenarios", shipped_scenarios()),
        ("models", shipped_models()),
        ("studies", shipped_studies()),
    ] {
        let listed = shell.ok(&format!("list {kind}"));
        assert_eq!(listed.lines().count(), names.len());
        for (line, name) in listed.lines().zip(names) {
            assert!(
                line.starts_with(name) && line.split_whitespace().count() > 4 && all.contains(line),
                "{line}"
            );
        }
    }
}

#[test]
fn each_schema_holds_all_that_it_refers_to() {
    let shell = Shell::with(&[]);
    for kind in ["scenario", "model", "study"] {
        let text = shell.ok(&format!("schema {kind}"));
        let schema: Value = text.parse().unwrap();
        for rest in text.split(r#""$ref": ""#).skip(1) {
            let target = rest.split('"').next().unwrap();
            assert!(
                target
                    .strip_prefix('#')
                    .and_then(|path| schema.pointer(path))
                    .is_some(),
                "{kind}: {target}"
            );
        }
    }
}

#[test]
fn shells_complete_commands_flags_and_shipped_names() {
    let shell = Shell::with(&[]);
    let script = shell.0.path().join("script");
    fs::write(&script, shell.ok("completions bash")).unwrap();
    let ask = r#"source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _lodestone "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        ("sw", "sweep"),
        ("run rend", "rendezvous"),
        ("up iss_sw", "iss_swap"),
        ("run rendezvous --no-rec", "--no-record"),
        ("sweep soft", "soft_capture"),
        ("spawn honey --model emff", "emff_sat"),
        ("new --from tri", "triangle"),
    ] {
        let mut bash = Command::new("bash");
        let output = bash
            .args(["-c", ask])
            .arg(&script)
            .arg("lodestone")
            .args(typed.split(' '))
            .output()
            .unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout).trim(),
            offered,
            "{typed}"
        );
    }
    assert!(shell.ok("completions zsh").contains("triangle; _files}"));
    assert!(
        shell
            .ok("completions fish")
            .contains("from run' -a 'arm_deploy ")
    );
}
