//! Text and numbers as people save and type them are read rightly, or refused with the cause.

mod common;

use common::{Sandbox, Transcript, csv_rows, number};

const COIL_HEADER: &str =
    "label,radius_a,turns_a,current_a,radius_b,turns_b,current_b,x,y,z,nx,ny,nz";
const COIL_ROW: &str = "a,0.35,1000,13.7,0.35,100,-13.7,1.5,0.125,0,1,0,0";

/// Returns a sandbox with one file, in which each `~` is the byte of an en dash in Windows-1252.
fn with_windows_dash(name: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    let bytes: Vec<u8> = text
        .bytes()
        .map(|byte| if byte == b'~' { 0x96 } else { byte })
        .collect();
    sandbox.write(name, bytes);
    sandbox
}

fn coils(table: &str) -> String {
    Sandbox::with(&[("t.csv", table)]).ok("coils t.csv")
}

fn fitted_mass_kg(sandbox: &Sandbox) -> f64 {
    sandbox.ok("fit fit.yaml --out o --force");
    let fit = sandbox.json("o/fit.json");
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
        let output = with_windows_dash(name, text).run(&format!("{command} {name}"));
        output.assert_exit(2, &[place, "not UTF-8"]);
    }
}

#[test]
fn a_decimal_comma_on_a_command_line_is_refused() {
    Sandbox::with_case("teleop_decimal_comma")
        .assert_refused("run s.yaml --no-record", "'0,5' is ambiguous");
    for option in ["--current 13,7", "--turns 1,000"] {
        Sandbox::empty().assert_refused(&format!("coils --at 1,0,0 {option}"), "is ambiguous");
    }
}

#[test]
fn a_decimal_comma_in_a_studys_grid_is_refused() {
    let study = "scenario: one_newton\nvariables:\n  duration_s: {grid: [0,5, 1,5]}";
    Sandbox::with(&[("study.yaml", study)])
        .assert_refused("sweep study.yaml", "study.yaml:3: '0,5' is ambiguous");
}

#[test]
fn a_mark_that_may_group_thousands_is_refused() {
    let sandbox = Sandbox::with_case("coils_thousands");
    sandbox.assert_refused(
        "coils semicolons.csv",
        "semicolons.csv:2: turns_a: \"1.000\" is ambiguous",
    );
    sandbox.assert_refused(
        "coils tabs.tsv",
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
    let force = |printed: &str| number(&csv_rows(printed)[0], "fx");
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
    let sandbox = Sandbox::with_case("fit_ignores_units_row");

    let [data, fit] = ["m.csv", "fit.yaml"].map(|name| sandbox.read(name));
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
        sandbox.write("m.csv", data.replace("t,x\ns,mm", top));
        sandbox.write("fit.yaml", fit.replace("columns: {x: b.x}", test));
        assert!(
            (fitted_mass_kg(&sandbox) - 3.0).abs() < 1e-3,
            "{top} with {test}"
        );
    }
    sandbox.write("m.csv", data.replace("mm", "counts"));
    sandbox.assert_refused(
        "fit fit.yaml --out other",
        "m.csv:2: x: unknown unit 'counts'",
    );
}

#[test]
fn check_names_angles_that_look_like_degrees() {
    let sandbox = Sandbox::with_case("degrees_as_radians");
    let printed = sandbox.ok("check deg.urdf");
    for words in [
        "joint 'elbow': rpy in <origin> is 90 rad",
        "a limit of joint 'shoulder' is -170 rad",
    ] {
        assert!(printed.contains(words), "{printed}");
    }
    sandbox.assert_prints("check s.yaml", "the angle of -att is 90 rad");
    let output = sandbox.run("run s.yaml --no-record --set duration_s=0.1");
    assert!(output.stderr.contains("looks like degrees"), "{output:?}");
    let scenario = "bodies: {a: {model: typo.urdf, joints: {wrist: {position: 45}}}}\n\
                    script: [{joints: {a: {wrist: {position: 30}}}}]\n\
                    expect: [{body: a, measure: yaw_rad, at_most: 10}]";
    sandbox.write("joints.yaml", scenario);
    let printed = sandbox.ok("check joints.yaml");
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
    let sandbox = Sandbox::with_case("degrees_as_radians");
    let typo = "line 48: joint 'elbow': <orgin> is passed over; did you mean <origin>?";
    sandbox.assert_prints("check typo.urdf", typo);
    let sound = sandbox.read("typo.urdf").replace("orgin", "origin");
    let check = |text: String| Sandbox::with(&[("r.urdf", &text)]).ok("check r.urdf");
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
    Sandbox::with_case("formula_minus_power").ok("run s.yaml --no-record");
}

#[test]
fn with_no_python_shipped_xacro_loads_and_a_users_says_what_to_install() {
    let sandbox = Sandbox::with_case("xacro_local_scope");
    sandbox.assert_prints("check chain --set xacro_args.links=7", "7.000000 kg");
    sandbox.assert_refused(
        "check chain --set xacro_args.link=7",
        "did you mean 'links'?",
    );
    let mut check = sandbox.command("check r.urdf.xacro");
    check.env("PATH", sandbox.path(""));
    Transcript::of(&mut check).assert_exit(2, &["pip install xacro"]);
}
