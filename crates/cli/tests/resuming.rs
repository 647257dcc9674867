//! A sweep goes on only with the inputs that it began with.

#[allow(dead_code)]
mod common;

use common::Shell;

macro_rules! case_file {
    ($name:literal) => {
        (
            $name,
            include_str!(concat!(
                "../../../tests/cases/sweep_resume_mixes_models/",
                $name
            )),
        )
    };
}

const FILES: [(&str, &str); 5] = [
    case_file!("s.yaml"),
    case_file!("st.yaml"),
    case_file!("st3.yaml"),
    case_file!("light.yaml"),
    case_file!("heavy.yaml"),
];

fn edit(shell: &Shell, name: &str, from: &str, to: &str) {
    let path = shell.0.path().join(name);
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.contains(from));
    std::fs::write(path, text.replace(from, to)).unwrap();
}

#[test]
fn a_model_that_a_variable_chooses_may_change_only_in_its_comments() {
    for study in ["st.yaml", "st3.yaml"] {
        let shell = Shell::with(&FILES);
        shell.ok(&format!("sweep {study} --out a --shard 1/3"));
        edit(&shell, "heavy.yaml", "kg: 10", "kg: 10 # weighed");
        shell.assert_fails(
            &format!("sweep {study} --out a --shard 2/3"),
            0,
            "2 of 6 cases to run",
        );
        edit(&shell, "heavy.yaml", "kg: 10", "kg: 50");
        shell.assert_fails(
            &format!("sweep {study} --out a"),
            2,
            "another study, scenario, model",
        );
        shell.ok(&format!("sweep {study} --out a --force"));
        let table = std::fs::read_to_string(shell.0.path().join("a/cases.csv")).unwrap();
        for row in csv::Reader::from_reader(table.as_bytes())
            .records()
            .map(Result::unwrap)
        {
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
        let broken = "{shape: {sphere: 0.1}, mass_kg: -1}";
        let more = [
            ("study.yaml", &*study),
            ("part.urdf", urdf),
            ("part.obj", tetrahedron),
            ("broken.yaml", broken),
        ];
        let shell = Shell::with(&[&FILES[..], &more].concat());
        shell.ok("sweep study.yaml --out a");
        shell.assert_fails("sweep study.yaml --out a", 0, "0 of 2 cases to run");
        edit(&shell, file, from, to);
        shell.assert_fails(
            "sweep study.yaml --out a",
            2,
            "another study, scenario, model",
        );
    }
}
