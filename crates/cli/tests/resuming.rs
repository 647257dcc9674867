//! A sweep goes on only with the inputs that it began with.

mod common;

use common::Sandbox;

const CASE: &str = "sweep_resume_mixes_models";
const REFUSAL: &str = "another study, scenario, model";

fn edit(sandbox: &Sandbox, name: &str, from: &str, to: &str) {
    let text = sandbox.read(name);
    assert!(text.contains(from));
    sandbox.write(name, text.replace(from, to));
}

#[test]
fn a_model_that_a_variable_chooses_may_change_only_in_its_comments() {
    for study in ["st.yaml", "st3.yaml"] {
        let sandbox = Sandbox::with_case(CASE);
        sandbox.ok(&format!("sweep {study} --out a --shard 1/3"));
        edit(&sandbox, "heavy.yaml", "kg: 10", "kg: 10 # weighed");
        sandbox.assert_logs(
            &format!("sweep {study} --out a --shard 2/3"),
            "2 of 6 cases to run",
        );
        edit(&sandbox, "heavy.yaml", "kg: 10", "kg: 50");
        sandbox.assert_refused(&format!("sweep {study} --out a"), REFUSAL);
        sandbox.ok(&format!("sweep {study} --out a --force"));
        let table = sandbox.read("a/cases.csv");
        for row in csv::Reader::from_reader(table.as_bytes()).records() {
            let row = row.unwrap();
            // One newton for one second.
            let mass_kg = if row[2].starts_with("heavy") {
                50.0
            } else {
                1.0
            };
            assert!(
                (row[6].parse::<f64>().unwrap() - 0.5 / mass_kg).abs() < 1e-12,
                "{row:?}"
            );
        }
    }
}

#[test]
fn every_file_that_only_some_cases_read_is_noticed() {
    let tetrahedron =
        "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nv 0 0 0.1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    let urdf = r#"<robot name="r"><link name="l">
        <inertial><mass value="2"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
        <collision><geometry><mesh filename="part.obj"/></geometry></collision></link></robot>"#;
    for (variables, file, from, to) in [
        (
            "bodies.b.model: {grid: [light.yaml, part.urdf]}",
            "part.obj",
            "v 0 0 0.1",
            "v 0 0 0.2",
        ),
        (
            "bodies.b.model: {grid: [light.yaml, part.urdf]}",
            "part.urdf",
            "value=\"2\"",
            "value=\"3\"",
        ),
        // The first case with this model sets its mass, and the second does not.
        (
            "bodies.b.model: {grid: [heavy.yaml]}, mass: {choices: {set: {bodies.b.mass_kg: 3}, kept: {}}}",
            "heavy.yaml",
            "kg: 10",
            "kg: 50",
        ),
        // A case that failed for a broken model is out of date once that is mended.
        (
            "bodies.b.model: {grid: [light.yaml, broken.yaml]}",
            "broken.yaml",
            "-1",
            "1",
        ),
    ] {
        let study = format!("scenario: s.yaml\nvariables: {{{variables}}}");
        let sandbox = Sandbox::with_case(CASE);
        sandbox.write("study.yaml", study);
        sandbox.write("part.urdf", urdf);
        sandbox.write("part.obj", tetrahedron);
        sandbox.write("broken.yaml", "{shape: {sphere: 0.1}, mass_kg: -1}");
        sandbox.ok("sweep study.yaml --out a");
        sandbox.assert_logs("sweep study.yaml --out a", "0 of 2 cases to run");
        edit(&sandbox, file, from, to);
        sandbox.assert_refused("sweep study.yaml --out a", REFUSAL);
    }
}
