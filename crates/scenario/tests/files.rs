//! Scenario, model and parameter files: what they mean, and what is said when they are wrong.

use lodestone_model::{Command, Scenario, WorldCommand};
use lodestone_physics::magnetics::CoilModel;
use lodestone_physics::{Mat3, Vec3};
use lodestone_scenario::ScenarioSource;
use std::fs;

const BALL: &str = "shape: {sphere: 0.1}, mass_kg: 1";
const DUMBBELL: &str = r#"<robot name="dumbbell">
  <joint name="bar" type="fixed"><parent link="left"/><child link="right"/><origin xyz="2 0 0" rpy="0 0 1.5707963267948966"/></joint>
  <link name="left"><inertial><mass value="3"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <link name="right"><inertial><mass value="1"/><inertia ixx="1" iyy="2" izz="2" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><sphere radius="0.1"/></geometry></collision>
    <collision><geometry><cylinder radius="0.1" length="1"/></geometry></collision></link>
</robot>"#;

/// A scenario that was refused, with the message that a user would see.
#[derive(Debug)]
struct Refusal {
    message: String,
}

/// Writes `files` to a new folder, and loads the first as the scenario. A file that is called
/// `params.yaml` is given as parameters.
fn load(files: &[(&str, &[u8])], settings: &[&str]) -> Result<Scenario, Refusal> {
    let folder = tempfile::tempdir().unwrap();
    let mut source = ScenarioSource::default();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        source.scenario.get_or_insert(path.display().to_string());
        if *name == "params.yaml" {
            source.params.push(path);
        }
    }
    source.settings = settings.iter().map(ToString::to_string).collect();
    let folder_prefix = format!("{}/", folder.path().display());
    source.load().map_err(|error| Refusal {
        message: error.to_string().replace(&folder_prefix, ""),
    })
}

fn scenario(text: &str) -> Result<Scenario, Refusal> {
    with_settings(text, &[])
}

fn with_settings(text: &str, settings: &[&str]) -> Result<Scenario, Refusal> {
    load(&[("s.yaml", text.as_bytes())], settings)
}

fn with_urdf(urdf: &str) -> Result<Scenario, Refusal> {
    let text = b"bodies: {a: {model: d.urdf}}";
    load(&[("s.yaml", text), ("d.urdf", urdf.as_bytes())], &[])
}

#[track_caller]
fn assert_refused(result: Result<Scenario, Refusal>, start: &str, cause: &str) {
    let message = result.expect_err(cause).message;
    assert!(
        message.starts_with(start) && message.contains(cause) && !message.contains('\n'),
        "{message}"
    );
}

#[test]
fn a_wrong_body_key_is_named_with_its_line() {
    let cases = [
        ("positon_m: [0, 0, 0]", "did you mean 'position_m'?"),
        ("magnetometer: {noise: 1}", "did you mean 'noise_t'?"),
        ("mass_kg: -2", "mass must be positive, got -2 kg"),
        ("mass_kg: heavy", "expected a number"),
        ("mass_kg: .nan", "NaN is not a finite number"),
        ("velocity_m_s: [0, .inf, 0]", "inf is not a finite number"),
        ("position_m: [1, 2]", "length 3"),
        ("position_m: [1e9, 0, 0]", "within ±1000000 m"),
        (
            "inertia_kg_m2: [[1, 0, 0], [0, 1, 0], [0, 0, 3]]",
            "no body can have this inertia",
        ),
        (
            "inertia_kg_m2: [[1, 2, 0], [2, 1, 0], [0, 0, 1]]",
            "no body can have this inertia",
        ),
        ("orientation: [0, 0, 0, 0]", "zero quaternion"),
        ("coil_current_a: [1, 2]", "has 1 coil(s), but 2"),
        ("material: pad", "unknown material 'pad'"),
        ("propulsion: idel", "did you mean 'idle'?"),
        ("flight_mode: fast", "unknown flight mode 'fast'"),
        ("shape: {sphere: 1}", "not both"),
        ("mobility: {gains: {pos_kp: -1}}", "must not be negative"),
        (
            "fans: {modules: {0: {nozzles: {2: {exhaust: [0, 0, 0]}}}}}",
            "has no direction",
        ),
        ("fans: {modules: []}", "cannot give every force and torque"),
        ("coils: {0: {link: arm}}", "unknown link 'arm'"),
    ];
    for (line, cause) in cases {
        let text = format!("bodies:\n  honey:\n    model: astrobee_rings\n    {line}\n");
        assert_refused(scenario(&text), "s.yaml:4: ", cause);
    }
}

#[test]
fn a_wrong_scenario_line_is_named() {
    let cases = [
        ("duraton_s: 1".into(), "did you mean 'duration_s'?"),
        ("duration_s: -1".into(), "must be between"),
        ("tick_s: 0".into(), "must be between"),
        ("version: 2".into(), "this is format 2"),
        ("world: mars".into(), "unknown world 'mars'"),
        ("emff: {model: exakt}".into(), "did you mean 'exact'?"),
        (
            "materials: {pad: {exponent: 1}}".into(),
            "missing key `stiffness`",
        ),
        (format!("  honey: {{{BALL}}}"), "duplicate name 'honey'"),
        (format!("  a/b: {{{BALL}}}"), "cannot name a body"),
        (format!("  a__b: {{{BALL}}}"), "cannot name a body"),
        (
            format!("script: [{{spawn: {{ball: {{{BALL}}}}}}}]"),
            "would overlap 'honey'",
        ),
        (
            "script: [{joints: {honey: {elbow: {position: 1}}}}]".into(),
            "unknown joint 'elbow'",
        ),
        (format!("  ball: {{{BALL}}}"), "would overlap 'honey'"),
        ("  ball: {shape: {sphere: 0.1}}".into(), "needs mass_kg"),
        ("  ball:".into(), "needs a model or a shape"),
        ("  b: {model: astrobe}".into(), "did you mean 'astrobee'?"),
        (
            "  b: {model: astrobee_rings, position_m: [0, 0.5, 0], collide: false}".into(),
            "wires cross",
        ),
        (
            "script: [{teleop: '-ns queen -stop'}]".into(),
            "unknown robot 'queen'",
        ),
        (
            "script: [{teleop: '-move -pos \"1 nan\"'}]".into(),
            "'nan' is not a finite number",
        ),
        (
            "script: [{teleop: '-move -att \"1 0 0 0\"'}]".into(),
            "has no direction",
        ),
        ("script: [{teleop: '-move -pos 1 2 3'}]".into(), "in quotes"),
        (
            "script: [{teleop: '-stop -idle'}]".into(),
            "cannot be given together",
        ),
        (
            "script: [{teleop: '-mvoe -pos 1'}]".into(),
            "did you mean '-move'?",
        ),
        ("script: [{at_s: 1}]".into(), "exactly one of"),
        ("script: [{set: {tick_s: 1}}]".into(), "only values under"),
        (
            "script: [{set: {mobility.modes.quiet: null}}]".into(),
            "unknown flight mode 'quiet'",
        ),
        (
            format!("script: [{{spawn: {{honey: {{{BALL}}}}}}}]"),
            "duplicate name",
        ),
        (
            "expect: [{body: honey, measure: x, at_most: 1}]".into(),
            "did you mean 'x_m'?",
        ),
        (
            "expect: [{body: honey, measure: x_m}]".into(),
            "give equals with within",
        ),
        ("\tseed: 1".into(), "spaces, not tabs"),
    ];
    for (line, cause) in cases {
        let text = format!("bodies:\n  honey: {{model: astrobee_rings}}\n{line}\n");
        assert_refused(scenario(&text), "s.yaml:3: ", cause);
    }
}

#[test]
fn files_beyond_the_limits_are_refused() {
    assert_refused(scenario(""), "s.yaml: ", "empty");
    assert_refused(scenario(&"[".repeat(100_000)), "s.yaml: ", "nested");
    assert_refused(
        scenario(&"# padding\n".repeat(500_000)),
        "s.yaml: ",
        "limit of 4 MiB",
    );
    let looped = load(
        &[
            ("s.yaml", b"bodies: {a: {model: m.yaml}}"),
            ("m.yaml", b"model: m.yaml"),
        ],
        &[],
    );
    assert_refused(looped, "m.yaml:1: ", "without end");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "# Größe\nseed: 4\nbodies:\n  a: {shape: {sphere: 1}, mass_kg: 4}\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        text.replace('4', "4.0").into_bytes(),
        text.replace('4', "4e0").into_bytes(),
        text.chars().map(|letter| letter as u8).collect(),
        utf16,
    ];
    let clean = scenario(text).unwrap().world;
    for bytes in forms {
        let mut world = load(&[("s.yaml", &bytes)], &[]).unwrap().world;
        // The origin holds the file's text, which does differ.
        world.origin = clean.origin.clone();
        assert_eq!(world, clean);
    }
}

#[test]
fn fixed_links_merge_by_the_parallel_axis_rule() {
    let files: [(&str, &[u8]); 3] = [
        ("s.yaml", b"bodies: {a: {model: d.urdf}}"),
        ("d.urdf", DUMBBELL.as_bytes()),
        ("d.yaml", b"coils: [{radius_m: 0.2, turns: 5, link: right}]"),
    ];
    let loaded = load(&files, &[]).unwrap();
    let body = &loaded.world.bodies[0];
    let mass = body.mechanism.root().mass;
    assert_eq!((mass.mass_kg, mass.com_m), (4.0, Vec3::new(0.5, 0.0, 0.0)));
    assert!((mass.inertia_kg_m2 - Mat3::from_diagonal(&Vec3::new(3.0, 5.0, 6.0))).norm() < 1e-12);
    assert_eq!(body.coils[0].coil.centre_m, Vec3::new(2.0, 0.0, 0.0));
    assert!((body.coils[0].coil.axis - Vec3::y()).norm() < 1e-12);
    assert!(loaded.warnings.is_empty(), "{:?}", loaded.warnings);
}

#[test]
fn what_urdfdom_lets_pass_changes_nothing() {
    let root_mass = |loaded: &Scenario| loaded.world.bodies[0].mechanism.root().mass;
    let plain_mass = root_mass(&with_urdf(DUMBBELL).unwrap());
    for (before, added, warning) in [
        (
            "</robot>",
            r#"<gazebo><sensor:camera a:b='"'/></gazebo><material name="m"><texture/><color/></material>"#,
            "",
        ),
        (
            "</joint>",
            r#"<origin xyz="9 9 9"/><axis/><drake:gear value="2"/>"#,
            "",
        ),
        (
            "<collision><geometry><cyl",
            r#"<inertial><mass value="7"/></inertial>"#,
            "",
        ),
        (
            "<collision><geometry><cyl",
            "<visual><geometry><box/></geometry></visual>",
            "will not be drawn",
        ),
        (
            "<collision><geometry><cyl",
            r#"<collision><geometry><sphere radius="0"/></geometry></collision>"#,
            "no size",
        ),
    ] {
        let loaded = with_urdf(&DUMBBELL.replace(before, &format!("{added}{before}"))).unwrap();
        assert_eq!(root_mass(&loaded), plain_mass, "{added}");
        let warnings = loaded.warnings.join("\n");
        assert!(
            warnings.contains(warning) && warnings.is_empty() == warning.is_empty(),
            "{added}: {warnings}"
        );
    }
}

#[test]
fn a_cylinder_with_round_ends_is_a_capsule() {
    let mechanism = |shape: &str| {
        let loaded = with_urdf(&DUMBBELL.replace("<cylinder", shape)).unwrap();
        loaded.world.bodies[0].mechanism.clone()
    };
    assert_eq!(mechanism("<cylinder ends='round'"), mechanism("<capsule"));
    assert_ne!(mechanism("<cylinder"), mechanism("<capsule"));
}

#[test]
fn a_wrong_urdf_names_its_link_or_joint() {
    let cases = [
        (
            "value=\"3\"",
            "value=\"-3\"",
            "d.urdf:3: link 'left'",
            "mass must be positive",
        ),
        (
            "izz=\"2\"",
            "izz=\"inf\"",
            "d.urdf:4: link 'right'",
            "must be finite",
        ),
        (
            "child link=\"right\"",
            "child link=\"rihgt\"",
            "d.urdf:2: joint 'bar'",
            "no link 'rihgt'",
        ),
        (
            "xyz=\"2 0 0\"",
            "xyz=\"nan 0 0\"",
            "d.urdf:2: joint 'bar'",
            "must be a number",
        ),
        ("</robot>", "", "d.urdf", "not valid URDF"),
    ];
    for (right, wrong, start, cause) in cases {
        assert_refused(with_urdf(&DUMBBELL.replace(right, wrong)), start, cause);
    }
}

#[test]
fn settings_override_the_scenario_which_overrides_models_and_parameters() {
    let params =
        b"/**: {ros__parameters: {gains.pos_kp: 2, gains: {vel_kd: 3}, use_sim_time: true}}
/a/mobility: {ros__parameters: {gains: {vel_kd: 4}}}
emff: {ros__parameters: {model: dipole, tolerance: 1.0e-3, coil_current_a: {b: [5]}}}";
    let text = b"{emff: {tolerance: 1.0e-5}, bodies: {a: {model: astrobee}, b: {model: astrobee_rings, position_m: [2, 0, 0]}}}";
    let settings = [
        "bodies.b.coils.0.turns=7",
        "bodies.b.position_m.1=3",
        "bodies.a.velocity_m_s.2=1",
        "emff.model=exact",
    ];
    let world = load(&[("s.yaml", text), ("params.yaml", params)], &settings)
        .unwrap()
        .world;
    let [a, b] = &world.bodies[..] else { panic!() };
    let gains = [a, b].map(|body| {
        let gains = &body.vehicle().unwrap().params.gains;
        [gains.pos_kp, gains.vel_kd]
    });
    assert_eq!(gains, [[2.0, 4.0], [2.0, 3.0]]);
    assert_eq!(world.settings.emff.model, CoilModel::Exact);
    assert_eq!(world.settings.emff.tolerance, 1e-5);
    assert_eq!(a.start.state.velocity_world, Vec3::z());
    assert_eq!(b.start.state.position(), Vec3::new(2.0, 3.0, 0.0));
    assert_eq!(b.coils[0].coil.turns, 7.0);
    assert_eq!(b.coils[0].coil.radius_m, 0.35);
    assert_eq!(b.start.coil_drive[0].current_a(), 5.0);
}

#[test]
fn a_wrong_setting_or_parameter_is_blamed_and_not_the_scenario() {
    let text: &[u8] = b"bodies: {a: {model: astrobee, mass_kg: 5}}";
    for (setting, cause) in [
        ("bodies.a.mass_kg=-1", "must be positive"),
        ("bodies.a.mas_kg=1", "did you mean 'mass_kg'?"),
        ("bodies.a.position_m.7=1", "has 3 item(s)"),
        ("bodies.b.mass_kg=1", "needs a model or a shape"),
        ("seed", "expected path=value"),
    ] {
        assert_refused(
            load(&[("s.yaml", text)], &[setting]),
            &format!("--set {setting}: "),
            cause,
        );
    }
    let params = b"/**:\n  ros__parameters:\n    gains:\n      pos_pk: 1\n";
    assert_refused(
        load(&[("s.yaml", text), ("params.yaml", params)], &[]),
        "params.yaml:4: ",
        "did you mean 'pos_kp'?",
    );
}

#[test]
fn a_refused_change_leaves_the_world_as_it_was() {
    let mut world = scenario("bodies: {a: {model: astrobee}}").unwrap().world;
    let before = world.clone();
    let changes = vec![
        ("emff.model".into(), "dipole".into()),
        ("mobility.modes.quiet.gear".into(), "9".into()),
    ];
    let error = world
        .apply(&Command::World(WorldCommand::Set(changes)))
        .unwrap_err();
    assert!(error.to_string().contains("the fans have 3 gears"));
    assert_eq!(world, before);
}

#[test]
fn times_round_up_to_a_whole_tick() {
    let last_tick = |seconds: &str| {
        scenario(&format!("duration_s: {seconds}"))
            .unwrap()
            .last_tick
            .unwrap()
    };
    assert_eq!(
        ["0", "0.001", "0.048", "0.0481", "15"].map(last_tick),
        [0, 1, 3, 4, 938]
    );
}

#[test]
fn a_malformed_plan_or_zone_file_is_refused_at_its_place() {
    let row = "[0, 1, 2, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0]";
    let plan = format!(r#"{{"sequence": [{{"type": "Segment", "waypoints": [{row}]}}]}}"#);
    let zones = r#"{"safe": false, "sequence": [[9, 9, 9, 8, 8, 8]]}"#;
    let with_files = |plan: &str, zones: &str| {
        let text = b"{zone_files: [z.json], bodies: {a: {model: astrobee}}, script: [{teleop: -exec p.fplan}]}";
        load(
            &[
                ("s.yaml", text),
                ("p.fplan", plan.as_bytes()),
                ("z.json", zones.as_bytes()),
            ],
            &[],
        )
    };
    with_files(
        &format!("\u{feff}{plan}\r\n"),
        &format!("\u{feff}{zones}\r\n"),
    )
    .unwrap();
    for (right, wrong, cause) in [
        (
            "0, 1, 0, 0",
            "0, 0, 0, 0",
            "p.fplan: sequence.0.waypoints.0: ",
        ),
        ("[0, 1,", "[1,", "length 19"),
        ("[0, 1,", "[-1, 1,", "times must not fall"),
        ("Segment", "Segmant", "did you mean 'Segment'?"),
        ("]}]}", "", "p.fplan"),
    ] {
        assert_refused(
            with_files(&plan.replace(right, wrong), zones),
            "s.yaml:1: ",
            cause,
        );
    }
    for (right, wrong, cause) in [
        (", 8]", "]", "length 5"),
        ("[9,", "[1e99,", "sequence.0"),
        ("safe", "save", "`safe`"),
    ] {
        assert_refused(
            with_files(&plan, &zones.replace(right, wrong)),
            "z.json",
            cause,
        );
    }
}

#[test]
fn a_script_that_is_set_takes_nothing_from_the_lines_that_it_replaces() {
    let text = format!(
        "bodies: {{a: {{{BALL}}}}}\nscript: [{{at_s: 2, push: {{body: a, force_n: [1, 0, 0]}}}}]"
    );
    let script = with_settings(&text, &["script=[{delete: a}]"])
        .unwrap()
        .script;
    assert!(script.len() == 1 && script[0].tick == 0);
}

#[test]
fn an_index_with_a_leading_zero_reaches_its_script_line() {
    let text = format!("bodies: {{a: {{{BALL}}}}}\nscript: [{{at_s: 1, delete: a}}]");
    assert_eq!(
        with_settings(&text, &["script.00.at_s=0.16"])
            .unwrap()
            .script[0]
            .tick,
        10
    );
    assert_refused(
        with_settings(&text, &["script.01.at_s=2"]),
        "--set script.01",
        "exactly one",
    );
}
