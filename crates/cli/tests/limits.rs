//! Input beyond each limit of `docs/limits.md` is refused by name, under a cap on memory.

use std::fs;
use std::process::Command;

#[track_caller]
fn assert_refused(files: &[(&str, &[u8])], line: &str, cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    files
        .iter()
        .for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let mut capped = Command::new("sh");
    capped.args([
        "-c",
        r#"ulimit -v 1000000 && exec "$0" "$@""#,
        env!("CARGO_BIN_EXE_lodestone"),
    ]);
    let output = capped
        .args(line.split(' '))
        .current_dir(&folder)
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2) && said.contains(cause),
        "{line} ended with {}: {said:.500}",
        output.status
    );
}

#[track_caller]
fn assert_scenario_refused(text: &str, cause: &str) {
    assert_refused(&[("a.yaml", text.as_bytes())], "check a.yaml", cause);
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn a_file_that_is_too_large_or_endless() {
    assert_scenario_refused(&"# comment\n".repeat(500_000), "limit of 4 MiB");
    for line in [
        "run /dev/zero",
        "sweep /dev/zero",
        "run one_newton --params /dev/zero",
        "fit /dev/zero",
    ] {
        assert_refused(&[], line, "/dev/zero");
    }
}

#[test]
fn nesting_by_brackets_by_dashes_or_by_dots() {
    assert_scenario_refused(&format!("bodies: {}", "[".repeat(1_000_000)), "200 deep");
    assert_scenario_refused(&format!("bodies: {}", "[']',".repeat(500_000)), "200 deep");
    assert_scenario_refused(&format!("script:\n{}1", "- ".repeat(1_000_000)), "a.yaml");
    assert_refused(
        &[],
        &format!("run one_newton --set {}b=1", "a.".repeat(50_000)),
        "expected keys joined by dots",
    );
}

#[test]
fn aliases_that_multiply_or_repeat_something_large() {
    let tenfold = |level: usize| {
        format!(
            "a{}: &a{0} [{}]",
            level + 1,
            format!("*a{level},").repeat(10)
        )
    };
    assert_scenario_refused(&format!("a0: &a0 1\n{}", lines(12, tenfold)), "limit");
    let repeats = "*a,".repeat(50_000);
    assert_scenario_refused(
        &format!("a: &a [{}]\nb: [{repeats}]", "1,".repeat(50_000)),
        "aliases",
    );
    assert_scenario_refused(
        &format!("a: &a {}\nb: [{repeats}]", "x".repeat(1_000_000)),
        "aliases",
    );
}

#[test]
fn includes_without_end() {
    assert_scenario_refused("scenario: a.yaml", "over 8 scenarios");
    assert_refused(
        &[
            ("a.yaml", b"bodies: {b: {model: m.yaml}}"),
            ("m.yaml", b"model: m.yaml"),
        ],
        "check a.yaml",
        "m.yaml",
    );
    assert_refused(
        &[(
            "a.urdf",
            format!("<robot>{}</robot>", "<a>".repeat(500_000)).as_bytes(),
        )],
        "check a.urdf",
        "a.urdf",
    );
}

#[test]
fn xml_that_is_too_deep_or_too_wide() {
    let attributes = lines(300_000, |number| format!("a{number}=''"));
    assert_refused(
        &[("a.urdf", format!("<robot {attributes}/>").as_bytes())],
        "check a.urdf",
        "200 attributes",
    );
    assert_refused(
        &[(
            "a.xacro",
            format!("<robot>{}</robot>", "<a/>".repeat(1_000_000)).as_bytes(),
        )],
        "check a.xacro",
        "elements",
    );
    let urdf = "<robot name='r'><link name='l'><visual><geometry><mesh filename='a.dae'/></geometry></visual></link></robot>";
    let files = [
        ("a.urdf", urdf.as_bytes()),
        ("a.dae", &b"<node>".repeat(1_000_000)),
    ];
    // A mesh that is only drawn stops nothing, so the link's lack of mass does.
    assert_refused(&files, "check a.urdf", "mass");
}

#[test]
fn too_many_bodies_draws_or_cases() {
    let robot =
        |number: usize| format!("  b{number}: {{model: astrobee, position_m: [{number}, 0, 0]}}");
    assert_scenario_refused(
        &format!("bodies:\n{}", lines(20_000, robot)),
        "at most 2000 bodies",
    );
    assert_refused(&[], "sweep iss_dock --set draws=1000000000000", "10000000");
    let axis = |number: usize| {
        format!("  bodies.honey.position_m.{number}: {{range: {{from: 0, to: 1, count: 100000}}}}")
    };
    let study = format!("scenario: one_newton\nvariables:\n{}", lines(3, axis));
    assert_refused(&[("s.yaml", study.as_bytes())], "sweep s.yaml", "1000000");
}

#[test]
fn a_length_in_a_bag_that_the_file_does_not_bear_out() {
    let record = |opcode: u8, length: u64, body: &[u8]| {
        [
            &b"\x89MCAP0\r\n"[..],
            &[opcode],
            &length.to_le_bytes(),
            body,
        ]
        .concat()
    };
    assert_refused(
        &[("a.mcap", &record(6, u64::MAX / 2, &[0; 100]))],
        "info a.mcap",
        "limit",
    );
    // An empty chunk, which claims that it unpacks to a gigabyte.
    let chunk = [&[0; 16][..], &(1_u64 << 30).to_le_bytes(), &[0; 16]].concat();
    assert_refused(
        &[("a.mcap", &record(6, chunk.len() as u64, &chunk))],
        "info a.mcap",
        "stated size",
    );
    // A schema whose name claims four gigabytes.
    assert_refused(
        &[("a.mcap", &record(3, 8, &[1, 0, 255, 255, 255, 255, 0, 0]))],
        "info a.mcap",
        "a.mcap",
    );
}
