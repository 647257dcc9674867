//! Input beyond each limit of `docs/limits.md` is refused by name, under a cap on memory.

mod common;

use common::{PROGRAM, Sandbox, Transcript};
use std::process::Command;

/// Asserts that `line` is refused with `cause`, in a process that has at most 1 GB of memory.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, line: &str, cause: &str) {
    let mut capped = Command::new("sh");
    capped.args(["-c", r#"ulimit -v 1000000 && exec "$0" "$@""#, PROGRAM]);
    capped.args(line.split(' ')).current_dir(sandbox.path(""));
    Transcript::of(&mut capped).assert_exit(2, &[cause]);
}

/// Asserts that `command` refuses a file with this `name` and `contents`.
#[track_caller]
fn assert_file_refused(command: &str, name: &str, contents: impl AsRef<[u8]>, cause: &str) {
    let sandbox = Sandbox::empty();
    sandbox.write(name, contents);
    assert_refused(&sandbox, &format!("{command} {name}"), cause);
}

#[track_caller]
fn assert_scenario_refused(text: &str, cause: &str) {
    assert_file_refused("check", "a.yaml", text, cause);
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
        assert_refused(&Sandbox::empty(), line, "/dev/zero");
    }
}

#[test]
fn nesting_by_brackets_by_dashes_or_by_dots() {
    assert_scenario_refused(&format!("bodies: {}", "[".repeat(1_000_000)), "200 deep");
    assert_scenario_refused(&format!("bodies: {}", "[']',".repeat(500_000)), "200 deep");
    assert_scenario_refused(&format!("script:\n{}1", "- ".repeat(1_000_000)), "a.yaml");
    let line = format!("run one_newton --set {}b=1", "a.".repeat(50_000));
    assert_refused(&Sandbox::empty(), &line, "expected keys joined by dots");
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
    let sandbox = Sandbox::with(&[
        ("a.yaml", "bodies: {b: {model: m.yaml}}"),
        ("m.yaml", "model: m.yaml"),
    ]);
    assert_refused(&sandbox, "check a.yaml", "m.yaml");
    let deep = format!("<robot>{}</robot>", "<a>".repeat(500_000));
    assert_file_refused("check", "a.urdf", deep, "a.urdf");
}

#[test]
fn xml_that_is_too_deep_or_too_wide() {
    let attributes = lines(300_000, |number| format!("a{number}=''"));
    let wide = format!("<robot {attributes}/>");
    assert_file_refused("check", "a.urdf", wide, "200 attributes");
    let long = format!("<robot>{}</robot>", "<a/>".repeat(1_000_000));
    assert_file_refused("check", "a.xacro", long, "elements");
    let urdf = "<robot name='r'><link name='l'><collision><geometry><mesh filename='a.dae'/></geometry></collision></link></robot>";
    let sandbox = Sandbox::with(&[("a.urdf", urdf), ("a.dae", &"<node>".repeat(1_000_000))]);
    assert_refused(&sandbox, "check a.urdf", "100 levels");
}

#[test]
fn too_many_bodies_draws_or_cases() {
    let robot =
        |number: usize| format!("  b{number}: {{model: astrobee, position_m: [{number}, 0, 0]}}");
    assert_scenario_refused(
        &format!("bodies:\n{}", lines(20_000, robot)),
        "at most 2000 bodies",
    );
    assert_refused(
        &Sandbox::empty(),
        "sweep iss_dock --set draws=1000000000000",
        "10000000",
    );
    let axis = |number: usize| {
        format!("  bodies.honey.position_m.{number}: {{range: {{from: 0, to: 1, count: 100000}}}}")
    };
    let study = format!("scenario: one_newton\nvariables:\n{}", lines(3, axis));
    assert_file_refused("sweep", "s.yaml", study, "1000000");
}

#[test]
fn a_length_in_a_bag_that_the_file_does_not_bear_out() {
    let record = |opcode: u8, length: u64, body: &[u8]| {
        let magic = &b"\x89MCAP0\r\n"[..];
        [magic, &[opcode], &length.to_le_bytes(), body].concat()
    };
    let endless_chunk = record(6, u64::MAX / 2, &[0; 100]);
    assert_file_refused("info", "a.mcap", endless_chunk, "limit");
    // An empty chunk, which claims that it unpacks to a gigabyte.
    let chunk = [&[0; 16][..], &(1_u64 << 30).to_le_bytes(), &[0; 16]].concat();
    let empty_chunk = record(6, chunk.len() as u64, &chunk);
    assert_file_refused("info", "a.mcap", empty_chunk, "stated size");
    // A schema whose name claims four gigabytes.
    let schema = record(3, 8, &[1, 0, 255, 255, 255, 255, 0, 0]);
    assert_file_refused("info", "a.mcap", schema, "a.mcap");
}
