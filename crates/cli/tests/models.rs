//! Tests `accel` and `check` on reference models and on wrong ones.

mod common;

use common::Sandbox;
use serde_json::Value;
use std::fs;

const REFERENCE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../tests/reference/multibody"
);
const ARM: &str = include_str!("../../../tests/reference/multibody/free_flyer.urdf");
const AWKWARD: [&str; 8] = [
    "rotated_inertial",
    "missing_inertial",
    "non_unit_axis",
    "defaults",
    "comments_and_extras",
    "bom_crlf",
    "number_spellings",
    "whitespace",
];

fn reference_file(name: &str) -> String {
    fs::read_to_string(format!("{REFERENCE}/{name}")).unwrap()
}

/// Returns the greatest |difference| / max(1, |expected|) of two JSON values of the same shape.
fn worst_error(computed: &Value, expected: &Value) -> f64 {
    let mut worst = 0.0_f64;
    match (computed, expected) {
        (Value::Object(computed), Value::Object(expected)) => {
            assert_eq!(computed.len(), expected.len());
            for (key, expected) in expected {
                worst = worst.max(worst_error(&computed[key], expected));
            }
        }
        (Value::Array(computed), Value::Array(expected)) => {
            assert_eq!(computed.len(), expected.len());
            for (computed, expected) in computed.iter().zip(expected) {
                worst = worst.max(worst_error(computed, expected));
            }
        }
        _ => {
            let expected = expected.as_f64().unwrap();
            worst = (computed.as_f64().unwrap() - expected).abs() / expected.abs().max(1.0);
        }
    }
    worst
}

#[test]
fn both_formalisms_meet_every_reference_case() {
    let plain = [
        "free_flyer",
        "scara",
        "branching_tree",
        "chain_20",
        "awkward/mimic",
    ];
    let plain = plain.map(|name| (name.to_owned(), name));
    let awkward = AWKWARD.map(|name| (format!("awkward/{name}"), "free_flyer"));
    for (model, cases) in plain.into_iter().chain(awkward) {
        let urdf = reference_file(&format!("{model}.urdf"));
        let cases = reference_file(&format!("{cases}.json"));
        let sandbox = Sandbox::with(&[("m.urdf", &urdf), ("c.json", &cases)]);
        let cases: Value = serde_json::from_str(&cases).unwrap();
        let expected: Value = cases["cases"]
            .as_array()
            .unwrap()
            .iter()
            .map(|case| case["expected"].clone())
            .collect();
        for formalism in ["recursive", "minimal"] {
            let printed = sandbox.ok(&format!("accel m.urdf c.json --formalism {formalism}"));
            let error = worst_error(&printed.parse().unwrap(), &expected);
            println!("{model}, {formalism}: {error:e}");
            assert!(error < 1e-9);
        }
    }
}

#[test]
fn every_awkward_file_is_the_same_robot() {
    let plain = AWKWARD.map(|name| (name, 8));
    for (name, freedoms) in plain.into_iter().chain([("mimic", 7)]) {
        let urdf = reference_file(&format!("awkward/{name}.urdf"));
        let printed = Sandbox::with(&[("m.urdf", &urdf)]).ok("check m.urdf");
        let heading = format!("m.urdf: floating base, {freedoms} degrees of freedom, 26.748000 kg");
        assert!(printed.starts_with(&heading), "{printed}");
    }
}

#[test]
fn a_wrong_model_is_refused_by_the_name_of_its_link_or_joint() {
    let add = |text: &str| ARM.replace("</robot>", &format!("{text}</robot>"));
    let hinge = |parent: &str, child: &str| {
        format!(
            r#"<joint name="extra" type="continuous"><parent link="{parent}"/><child link="{child}"/></joint>"#
        )
    };
    let mesh = r#"<link name="forearm"><collision><geometry><mesh filename="package://absent/arm.stl"/></geometry></collision>"#;
    let cases = [
        (add(&hinge("forearm", "body")), "form a cycle", "'body'"),
        (
            add(&hinge("body", "forearm")),
            "makes a cycle",
            "joint 'extra'",
        ),
        (
            add(&hinge("forearm", "hand")),
            "no link 'hand'",
            "joint 'extra'",
        ),
        (
            add(&(hinge("forearm", "hand") + r#"<link name="hand"/>"#)),
            "no mass or inertia",
            "link 'hand'",
        ),
        (
            ARM.replace(r#"xyz="0 1 0""#, r#"xyz="0 0 0""#),
            "axis is zero",
            "joint 'elbow'",
        ),
        (
            ARM.replace(r#"<link name="forearm">"#, mesh),
            "absent",
            "link 'forearm'",
        ),
    ];
    for (urdf, cause, culprit) in cases {
        let sandbox = Sandbox::with(&[("m.urdf", &urdf)]);
        sandbox
            .run("check m.urdf")
            .assert_exit(2, &[cause, culprit]);
    }
}

#[test]
fn a_wrong_key_beside_the_urdf_is_refused_with_its_line() {
    let cases = [
        ("joints: {elbo: {damping: 1}}", "did you mean 'elbow'?"),
        (
            "joints: {elbow: {second_axis: [1, 0, 0]}}",
            "goes with `type: cardan`",
        ),
        (
            "joints: {elbow: {position: 2}, el*: {limits: [-1, 1]}}",
            "must be between -1.0 and 1.0",
        ),
        (
            "joints: {elbow: {position: 4}}",
            "must be between -3.1 and 3.1",
        ),
        (
            "joints: {elbow: {type: cardan, second_axis: [0, 1, 0]}}",
            "square to the URDF's axis",
        ),
        (
            "subsystems: {forearm: recursive}",
            "give joint 'elbow' a `coupling`",
        ),
        (
            "loops: {pin: {type: ball, from: {link: body, position_m: [9, 0, 0]}, to: {link: forearm, position_m: [0, 0, 0]}}}",
            "cannot be closed",
        ),
        (
            "gears: {g: {joints: {elbow: 1}, capacity: 1, engaged_by: brake}}",
            "unknown input 'brake'",
        ),
        (
            "flexible: {body: {modes: [{frequency_hz: 1, shapes: {forearm: [1, 0, 0, 0, 0, 0]}}]}}",
            "by a fixed joint",
        ),
    ];
    for (line, cause) in cases {
        let sandbox = Sandbox::with(&[
            ("m.urdf", ARM),
            ("m.yaml", &format!("version: 1\n{line}\n")),
        ]);
        sandbox
            .run("check m.urdf")
            .assert_exit(2, &[cause, "m.yaml:2: "]);
    }
}

#[test]
fn a_coupling_too_stiff_for_the_tick_is_refused_with_a_tick_that_does() {
    let scenario = "{duration_s: 1.0e-4, bodies: {a: {model: m.urdf, formalism: couplings, coupling: {stiffness: 1.0e+14}}}}";
    let sandbox = Sandbox::with(&[("m.urdf", ARM), ("s.yaml", scenario)]);
    let refused = sandbox.run("run s.yaml --out o");
    assert_eq!((refused.code, refused.stdout.as_str()), (2, ""));
    let tick_s = refused.stderr.trim().rsplit("tick_s: ").next().unwrap();
    sandbox.ok(&format!("run s.yaml --out o --set tick_s={tick_s}"));
    assert_eq!(sandbox.summary("o")["status"], "done");
}

#[test]
fn a_jointed_run_that_diverges_names_the_body_and_the_time_and_keeps_its_bag() {
    let scenario = "{duration_s: 2, bodies: {a: {model: chain}}, script: [{at_s: 0.8, joints: {a: {joint_5: {effort: 1.0e+9}}}}]}";
    let sandbox = Sandbox::with(&[("s.yaml", scenario)]);
    sandbox.assert_fails("run s.yaml --out o", "at 0.8 s: the motion of a diverged");
    assert_eq!(
        sandbox
            .ok("export o --topic a/joint_states")
            .lines()
            .count(),
        1 + 51
    );
}

#[test]
fn check_shows_the_cars_subsystems_redundant_constraints_and_what_is_suspect() {
    let heavy =
        "{shape: {sphere: 0.01}, mass_kg: 0.1, inertia_kg_m2: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}";
    let sandbox = Sandbox::with(&[("m.yaml", heavy)]);
    let car = sandbox.ok("check car_step_steer");
    for line in [
        "minimal coordinates, 17 bodies, 24 DOF",
        "recursive, 8 bodies, 17 DOF",
        "recursive, 6 bodies, 13 DOF",
        "sub-steps       1 in a tick of 0.001 s",
    ] {
        assert!(car.contains(line), "{car}");
    }
    sandbox.assert_prints("check four_bar", "5 on 3 coordinates, 3 of them redundant");
    sandbox.assert_prints(
        "check chain_cardan --set xacro_args.links=12",
        "fixed base, 24 degrees of freedom",
    );
    sandbox.assert_prints("check m.yaml", "its shapes reach only 0.010 m");
}

#[test]
fn a_wrong_case_is_refused_by_its_place() {
    for (case, cause) in [
        (
            r#"{"joints": {"elbo": {}}}"#,
            "cases.0: unknown joint 'elbo'",
        ),
        (
            r#"{"joints": {"elbow": {"efort": 1}}}"#,
            "did you mean 'effort'?",
        ),
    ] {
        let cases =
            format!(r#"{{"floating_base": false, "gravity": [0, 0, 0], "cases": [{case}]}}"#);
        Sandbox::with(&[("m.urdf", ARM), ("c.json", &cases)])
            .assert_refused("accel m.urdf c.json", cause);
    }
}

#[test]
fn a_robot_with_a_mesh_in_its_package_loads_and_lands_on_the_floor() {
    let robot = r#"<robot name="r"><link name="base">
        <inertial><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
        <collision><geometry><mesh filename="package://bot/part.obj" scale="0.1 0.1 0.1"/></geometry></collision></link></robot>"#;
    let scenario = "{duration_s: 2, world: road, bodies: {floor: {shape: {box: [2, 2, 0.2]}, fixed: true},
        bot: {model: r.urdf, position_m: [0, 0, 0.25]}}, expect: [{body: bot, measure: z_m, equals: 0.1, within: 0.001}]}";
    let mesh = "v -1 -1 -1\nv 1 -1 -1\nv 0 1 1\nf 1 2 3\n";
    let sandbox = Sandbox::with(&[
        ("package.xml", "<package><name>bot</name></package>"),
        ("part.obj", mesh),
        ("r.urdf", robot),
        ("s.yaml", scenario),
    ]);
    // The one triangle lands on its edge, and falls flat.
    sandbox.ok("run s.yaml --no-record");
}
