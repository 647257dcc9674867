//! Text and numbers as people save and type them are read rightly, or refused with the cause.

#[allow(dead_code)]
mod common;

use common::Shell;
use std::fs;
use std::path::Path;

const COIL_HEADER: &str =
    "label,radius_a,turns_a,current_a,radius_b,turns_b,current_b,x,y,z,nx,ny,nz";
const COIL_ROW: &str = "a,0.35,1000,13.7,0.35,100,-13.7,1.5,0.125,0,1,0,0";

/// A shell in a copy of one of `tests/cases`.
fn in_case(name: &str) -> Shell {
    let shell = Shell::with(&[]);
    for file in Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../tests/cases")
        .join(name)
        .read_dir()
        .unwrap()
    {
        let file = file.unwrap();
        fs::copy(file.path(), shell.0.path().join(file.file_name())).unwrap();
    }
    shell
}

/// A shell with one file, in which each `~` is the byte of an en dash in Windows-1252.
fn with_windows_dash(name: &str, text: &str) -> Shell {
    let shell = Shell::with(&[]);
    let bytes: Vec<u8> = text
        .bytes()
        .map(|byte| if byte == b'~' { 0x96 } else { byte })
        .collect();
    fs::write(shell.0.path().join(name), bytes).unwrap();
    shell
}

fn coils(table: &str) -> String {
    Shell::with(&[("t.csv", table)]).ok("coils t.csv")
}

fn fitted_mass_kg(shell: &Shell) -> f64 {
    shell.ok("fit fit.yaml --out o --force");
    let fit: serde_json::Value =
        serde_json::from_slice(&fs::read(shell.0.path().join("o/fit.json")).unwrap()).unwrap();
    fit["parameters"]["m"]["value"].as_f64().unwrap()
}

#[test]
fn a_windows_dash_in_a_number_is_refused_with_its_line() {
    let scenario = "# A dash ~ in a comment does no harm.\nbodies:\n  a: {model: astrobee, position_m: [~1, 0, 0]}\n";
    let table = format!("{COIL_HEADER}\n{}\n", COIL_ROW.replace('-', "~"));
    let urdf = "<robot name='r'><link name='l'>\n<inertial><origin xyz='0 ~1 0'/></inertial></link></robot>";
    for (command, name, text, place) in [
        ("check", "s.yaml", scenario, "s.yaml:3"),
        ("coils", "t.csv", &table, "t.csv:2"),
        ("check", "r.urdf", urdf, "line 2"),
    ] {
        let ran = with_windows_dash(name, text).run(&format!("{command} {name}"));
        assert!(
            ran.code == 2 && ran.err.contains(place) && ran.err.contains("not UTF-8"),
            "{}",
            ran.err
        );
    }
}

#[test]
fn a_decimal_comma_on_a_command_line_is_refused() {
    in_case("teleop_decimal_comma").assert_fails("run s.yaml --no-record", 2, "'0,5' is ambiguous");
    for option in ["--current 13,7", "--turns 1,000"] {
        Shell::with(&[]).assert_fails(&format!("coils --at 1,0,0 {option}"), 2, "is ambiguous");
    }
}

#[test]
fn a_decimal_comma_in_a_studys_grid_is_refused() {
    let study = "scenario: one_newton\nvariables:\n  duration_s: {grid: [0,5, 1,5]}";
    Shell::with(&[("study.yaml", study)]).assert_fails(
        "sweep study.yaml",
        2,
        "study.yaml:3: '0,5' is ambiguous",
    );
}

#[test]
fn a_mark_that_may_group_thousands_is_refused() {
    let shell = in_case("coils_thousands");
    shell.assert_fails(
        "coils semicolons.csv",
        2,
        "semicolons.csv:2: turns_a: \"1.000\" is ambiguous",
    );
    shell.assert_fails(
        "coils tabs.tsv",
        2,
        "tabs.tsv:2: turns_a: \"1,000\" is ambiguous",
    );
}

#[test]
fn a_table_reads_the_same_with_other_marks_with_units_and_with_totals() {
    let clean = format!("{COIL_HEADER}\n{COIL_ROW}\n");
    let german = clean.replace(',', ";").replace('.', ",");
    let in_other_units = "a,350,1000,13.7,35,100,-13700,1.5,0.125,0,1,0,0";
    let expected = coils(&clean);
    for table in [
        german.replace("1,5", "1,500"),
        german.replace("1000", "1.000,0"),
        german.replace("1000", "1\u{202f}000"),
        clean.replace("1000", "\"1,000.00\""),
        clean.replace('\n', "\r"),
        format!("{clean}Total:{}\nAverage{0}\n", &COIL_ROW[1..]),
        format!("{COIL_HEADER}\nTOTAL,,1000\n{COIL_ROW}\n"),
    ] {
        assert_eq!(coils(&table), expected, "{table}");
    }
    let force = |printed: &str| {
        printed
            .lines()
            .nth(1)
            .unwrap()
            .split(',')
            .nth(13)
            .unwrap()
            .parse::<f64>()
            .unwrap()
    };
    let headings = COIL_HEADER
        .replace("radius_a", "Radius A (mm)")
        .replace("radius_b", "radius_b [cm]");
    for table in [
        format!("{COIL_HEADER}\n,mm,1,A,cm,-,mA,m,m,m,,,\n{in_other_units}\n"),
        format!("{COIL_HEADER}\n# ,mm,1,A,cm,-,mA,m,m,m,,,\n{in_other_units}\n"),
        format!(",mm,1,A,cm,-,mA,m,m,m,,,\n{COIL_HEADER}\n{in_other_units}\n"),
        format!(
            "{}\n{in_other_units}\n",
            headings.replace("current_b", "current_b (mA)")
        ),
    ] {
        assert!(
            (force(&coils(&table)) / force(&expected) - 1.0).abs() < 1e-12,
            "{table}"
        );
    }
}

#[test]
fn a_fit_takes_the_units_of_its_table() {
    let shell = in_case("fit_ignores_units_row");
    let path = |name: &str| shell.0.path().join(name);
    let [data, fit] = ["m.csv", "fit.yaml"].map(|name| fs::read_to_string(path(name)).unwrap());
    for (top, test) in [
        ("t,x\ns,mm", "columns: {x: b.x}"),
        ("t (s),x [mm]", "columns: {x: b.x}"),
        ("t,x_mm", "columns: {x_mm: b.x}"),
        ("t,x\ns,mm", "columns: {x: b.x}, scale: {x: 0.001}"),
        ("t,x\ns,counts", "columns: {x: b.x}, scale: {x: 0.001}"),
        (
            "t,x\ns,mm",
            "columns: {x: x_mm}, set: {signals: {x: {body: b, measure: x_m}, x_mm: 1000 * x}}",
        ),
    ] {
        fs::write(path("m.csv"), data.replace("t,x\ns,mm", top)).unwrap();
        fs::write(path("fit.yaml"), fit.replace("columns: {x: b.x}", test)).unwrap();
        assert!(
            (fitted_mass_kg(&shell) - 3.0).abs() < 1e-3,
            "{top} with {test}"
        );
    }
    fs::write(path("m.csv"), data.replace("mm", "counts")).unwrap();
    shell.assert_fails(
        "fit fit.yaml --out other",
        2,
        "m.csv:2: x: unknown unit 'counts'",
    );
}

#[test]
fn check_names_angles_that_look_like_degrees() {
    let shell = in_case("degrees_as_radians");
    let printed = shell.ok("check deg.urdf");
    for words in [
        "joint 'elbow': rpy in <origin> is 90 rad",
        "a limit of joint 'shoulder' is -170 rad",
    ] {
        assert!(printed.contains(words), "{printed}");
    }
    assert!(
        shell
            .ok("check s.yaml")
            .contains("the angle of -att is 90 rad")
    );
    assert!(
        shell
            .run("run s.yaml --no-record --set duration_s=0.1")
            .err
            .contains("looks like degrees")
    );
    let scenario = "bodies: {a: {model: typo.urdf, joints: {wrist: {position: 45}}}}\n\
                    script: [{joints: {a: {wrist: {position: 30}}}}]\n\
                    expect: [{body: a, measure: yaw_rad, at_most: 10}]";
    fs::write(shell.0.path().join("joints.yaml"), scenario).unwrap();
    let printed = shell.ok("check joints.yaml");
    for words in [
        "start of joint 'wrist' is 45",
        "goal of joint 'wrist' is 30",
        "joints.yaml:3: expect.0.at_most",
    ] {
        assert!(printed.contains(words), "{printed}");
    }
}

#[test]
fn check_names_misspelt_and_misplaced_parts_of_a_urdf() {
    let shell = in_case("degrees_as_radians");
    let typo = "line 48: joint 'elbow': <orgin> is passed over; did you mean <origin>?";
    assert!(shell.ok("check typo.urdf").contains(typo));
    let sound = fs::read_to_string(shell.0.path().join("typo.urdf"))
        .unwrap()
        .replace("orgin", "origin");
    let check = |text: String| Shell::with(&[("r.urdf", &text)]).ok("check r.urdf");
    for (right, wrong, words) in [
        (
            "upper=",
            "uper=",
            "uper in <limit> is passed over; did you mean upper?",
        ),
        ("<origin xyz", "<origin pos", "pos in <origin>"),
        ("<axis ", "<Axis ", "did you mean <axis>?"),
        ("<axis xyz", "<axis xzy", "<axis> has no xyz"),
        (
            "<inertial>",
            "<origin xyz='0 0 1'/><inertial>",
            "<origin> does not belong in <link>",
        ),
    ] {
        let printed = check(sound.replace(right, wrong));
        assert!(printed.contains(words), "{printed}");
    }
    let with_other_tools =
        sound.replace("</robot>", "<gazebo><mas/></gazebo><transmission/></robot>");
    assert!(check(with_other_tools).contains("suspect: nothing"));
}

#[test]
fn a_minus_sign_applies_after_a_power() {
    in_case("formula_minus_power").ok("run s.yaml --no-record");
}

#[test]
fn with_no_python_shipped_xacro_loads_and_a_users_says_what_to_install() {
    let shell = in_case("xacro_local_scope");
    assert!(
        shell
            .ok("check chain --set xacro_args.links=7")
            .contains("7.000000 kg")
    );
    shell.assert_fails(
        "check chain --set xacro_args.link=7",
        2,
        "did you mean 'links'?",
    );
    let mut check = std::process::Command::new(env!("CARGO_BIN_EXE_lodestone"));
    check
        .args(["check", "r.urdf.xacro"])
        .current_dir(&shell.0)
        .env_clear()
        .env("PATH", shell.0.path());
    let output = check.output().unwrap();
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("pip install xacro")
    );
}
