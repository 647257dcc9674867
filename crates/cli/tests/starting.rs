//! Tests the commands that help a user to start: `new`, `list`, `schema` and `completions`.

mod common;

use common::{Sandbox, Transcript};
use lodestone_input::{shipped_models, shipped_scenarios, shipped_studies};
use serde_json::Value;

use std::process::Command;

#[test]
fn a_new_scenario_meets_its_expectations_and_names_the_schema_beside_it() {
    let sandbox = Sandbox::empty();
    sandbox.ok("new");
    sandbox.ok("run scenario.yaml --no-record --no-report --out flown");
    let summary = sandbox.summary("flown");
    let expectations = summary["expectations"].as_array().unwrap();
    assert_eq!(expectations.len(), 4);
    for expectation in expectations {
        assert_eq!(expectation["met"], true);
    }

    let text = sandbox.read("scenario.yaml");
    let first_line = text.lines().next().unwrap();
    let schema_file = first_line.strip_prefix("# yaml-language-server: $schema=");
    assert_eq!(sandbox.read(schema_file.unwrap()), sandbox.ok("schema"));

    let bolder = text.replace("# ball:", "ball:").replace("# - {", "- {");
    sandbox.write("bolder.yaml", bolder);
    sandbox.assert_prints("check bolder.yaml", "ball");
}

#[test]
fn new_replaces_nothing_unasked() {
    let sandbox = Sandbox::with(&[("mine.yaml", "mine"), ("scenario.schema.json", "old")]);
    sandbox.assert_refused("new mine", "mine.yaml exists already; --force");
    sandbox.assert_logs("new other.yml", "scenario.schema.json is kept");
    assert_eq!(sandbox.read("mine.yaml"), "mine");
    assert_eq!(sandbox.read("scenario.schema.json"), "old");

    sandbox.ok("new mine.yaml --force");
    assert_eq!(sandbox.read("mine.yaml"), sandbox.read("other.yml"));
    assert_eq!(sandbox.run("new third").stderr, "");

    sandbox.assert_refused("new scenario.schema.json --force", "should end in .yaml");
    sandbox.assert_refused("new .", "is a folder");
    sandbox.assert_refused("new absent/mine.yaml", "cannot write absent/mine.yaml");
}

#[test]
fn a_copy_of_a_shipped_scenario_is_that_scenario() {
    let sandbox = Sandbox::empty();
    sandbox.assert_refused("new --from rendezvus", "rendezvous");
    sandbox.assert_refused("new --from ../models/astrobee", "unknown scenario");
    sandbox.ok("new --from one_newton");
    sandbox.ok("run scenario.yaml --no-record --no-report --out copy");
    sandbox.ok("run one_newton --no-record --no-report --out shipped");
    assert_eq!(
        sandbox.summary("copy")["bodies"],
        sandbox.summary("shipped")["bodies"]
    );
}

#[test]
fn list_describes_all_that_is_shipped() {
    let sandbox = Sandbox::empty();
    let whole_list = sandbox.ok("list");
    for (kind, names) in [
        ("scenarios", shipped_scenarios()),
        ("models", shipped_models()),
        ("studies", shipped_studies()),
    ] {
        let listed = sandbox.ok(&format!("list {kind}"));
        assert_eq!(listed.lines().count(), names.len());
        for (line, name) in listed.lines().zip(names) {
            assert!(
                line.starts_with(name)
                    && line.split_whitespace().count() > 4
                    && whole_list.contains(line),
                "{line}"
            );
        }
    }
}

#[test]
fn each_schema_holds_all_that_it_refers_to() {
    let sandbox = Sandbox::empty();
    for kind in ["scenario", "model", "study"] {
        let text = sandbox.ok(&format!("schema {kind}"));
        let schema: Value = text.parse().unwrap();
        for rest in text.split(r#""$ref": ""#).skip(1) {
            let target = rest.split('"').next().unwrap();
            let pointer = target.strip_prefix('#').unwrap();
            assert!(schema.pointer(pointer).is_some(), "{kind}: {target}");
        }
    }
}

#[test]
fn shells_complete_commands_flags_and_shipped_names() {
    let sandbox = Sandbox::empty();
    let script = sandbox.path("script");
    sandbox.write("script", sandbox.ok("completions bash"));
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
        bash.args(["-c", ask]).arg(&script);
        bash.arg("lodestone").args(typed.split(' '));
        assert_eq!(Transcript::of(&mut bash).stdout.trim(), offered, "{typed}");
    }
    sandbox.assert_prints("completions zsh", "triangle; _files}");
    sandbox.assert_prints("completions fish", "from run' -a 'arm_deploy ");
}
