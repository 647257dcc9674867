//! Tests `sweep` against closed forms, and `fit` on data whose true values are known.

mod common;

use common::{CsvRow, Sandbox, number};

use std::fmt::Write;

/// A ball on a linear spring of a wall: its peak force is v·√(k·m).
const BOUNCE: &str = "duration_s: 0.3
materials: {pad: {stiffness: 1.0e5, exponent: 1}}
bodies:
  wall: {shape: {box: [0.2, 2, 2]}, fixed: true, material: pad, load_sensors: {foot: {}}}
  ball: {shape: {sphere: 0.05}, mass_kg: 10, material: pad, position_m: [0.16, 0, 0], velocity_m_s: [-0.1, 0, 0]}
signals:
  x_m: {body: ball, measure: x_m}
  load_n: {body: wall, sensor: foot, measure: sensor_force_n}
outcomes: {bounced: x_m > 0.15, missed: true}
";
const MASSES: &str = "bodies.ball.mass_kg: {grid: [10, 40]}";

fn with_study(rest: &str) -> Sandbox {
    Sandbox::with(&[
        ("bounce.yaml", BOUNCE),
        ("study.yaml", &format!("scenario: bounce.yaml\n{rest}\n")),
    ])
}

fn numbers(cases: &[CsvRow], column: &str) -> Vec<f64> {
    cases.iter().map(|case| number(case, column)).collect()
}

#[test]
fn a_grid_gives_each_combination_its_columns_and_the_report_their_margins() {
    let sandbox = with_study(&format!(
        "variables: {{{MASSES}, k: {{path: materials.pad.stiffness, range: {{from: 1.0e5, to: 9.0e5, count: 3}}}}}}
columns:
  peak_n: {{field: load_n, take: max, allowable: 400}}
  least_m_s: {{field: ball.vx, take: min}}
  last_m_s: {{field: /ball/loc/truth/twist.twist.linear.x, take: final}}
  wall_m: {{field: /gazebo/model_states.pose.wall.orientation.w, take: rms}}"
    ));
    let printed = sandbox.ok("sweep study.yaml --out o");
    // Wilson's interval for 6 of 6.
    assert!(printed.contains("100.0%   (61.0 to 100.0%)"), "{printed}");
    let cases = sandbox.cases("o");
    assert_eq!(numbers(&cases, "k"), [1e5, 5e5, 9e5, 1e5, 5e5, 9e5]);
    for case in &cases {
        let peak_n = 0.1 * (number(case, "k") * number(case, "bodies.ball.mass_kg")).sqrt();
        for column in ["peak_n", "wall/foot.force_n"] {
            let error = number(case, column) / peak_n - 1.0;
            assert!(error.abs() < 1e-3, "{case:?}");
        }
        assert_eq!(number(case, "least_m_s"), -0.1);
        assert!((number(case, "last_m_s") - 0.1).abs() < 1e-5, "{case:?}");
        assert_eq!(number(case, "wall_m"), 1.0);
    }
    assert!(
        sandbox
            .read("o/report.html")
            .contains("<td>400<td>2<td>-0.33")
    );
}

#[test]
fn draws_follow_their_laws_and_threads_and_shards_change_nothing() {
    let sandbox = with_study(
        "draws: 400
variables: {y: {path: bodies.ball.position_m.1, uniform: [-0.2, 0.4]}, z: {path: bodies.ball.position_m.2, normal: [0.1, 0.05]}}",
    );
    sandbox.ok("sweep study.yaml --out one --threads 1");
    sandbox.ok("sweep study.yaml --out many --threads 5");
    let printed = sandbox.ok("sweep study.yaml --out shards --shard 2/3");
    assert!(!printed.contains("cases.csv"));
    sandbox.ok("sweep study.yaml --out shards --shard 0/3");
    sandbox.assert_prints("sweep study.yaml --out shards --shard 1/3", "cases.csv");
    for file in ["cases.csv", "report.html"] {
        let expected = sandbox.read(&format!("one/{file}"));
        assert!(sandbox.read(&format!("many/{file}")) == expected);
        assert!(sandbox.read(&format!("shards/{file}")) == expected);
    }
    for (column, mean, sigma) in [("y", 0.1, 0.6 / 12_f64.sqrt()), ("z", 0.1, 0.05)] {
        let values = numbers(&sandbox.cases("one"), column);
        let z_scores = || values.iter().map(|value| (value - mean) / sigma);
        let moment = |power| z_scores().map(|z| z.powi(power)).sum::<f64>() / 400.0;
        let [first, second] = [1, 2].map(moment);
        assert!(
            first.abs() < 0.15 && (second - 1.0).abs() < 0.2,
            "{column}: {first}, {second}"
        );
    }
    sandbox.ok("sweep study.yaml --out other --set seed=2");
    assert_ne!(
        sandbox.read("other/cases.csv"),
        sandbox.read("one/cases.csv")
    );
}

#[test]
fn starts_in_contact_are_screened_classes_are_reduced_and_a_case_is_backed_up_to_its_safe_start() {
    let drawn = "draws: 2000\nscreen: {}\nvariables: {x: {path: bodies.ball.position_m.0, uniform: [0.14, 0.18]}}";
    let sandbox = with_study(&format!(
        "{drawn}\nsigma_classes: true\nback_up: {{until: x_m >= 0.2}}\nset: {{duration_s: 1}}\ncolumns: {{first_m: {{field: x_m, take: max}}}}"
    ));
    let printed = sandbox.ok("sweep study.yaml --out o");
    let (before, _) = printed.split_once(" clear").unwrap();
    let clear: f64 = before.rsplit(' ').next().unwrap().parse().unwrap();
    // Three quarters are clear. Their σ is 8.7 mm, and they lie up to 20 mm from the centre.
    assert!(
        (clear - 1500.0).abs() < 60.0 && printed.contains("3 sigma classes"),
        "{printed}"
    );
    let cases = sandbox.cases("o");
    for case in &cases {
        assert!(number(case, "x") >= 0.15);
        assert!((0.2..0.2017).contains(&number(case, "first_m")));
    }
    sandbox.ok("sweep study.yaml --out blocked --set bodies.ball.velocity_m_s.0=0.1");
    for case in sandbox.cases("blocked") {
        assert_eq!(case["stopped_by"], "back_up_contact");
    }
}

#[test]
fn a_case_that_fails_has_its_reason_and_the_facility_names_what_it_cannot_run() {
    let sandbox = with_study(
        "set: {facility: {on_sensor: wall, on_table: ball, part: watch, sensor: {max_force_n: 300}, legs: {max_rate_m_s: 0.2}}}
variables:
  way:
    choices:
      plain: {}
      heavy: {bodies.ball.mass_kg: 1000}
      fast: {bodies.ball.velocity_m_s.0: -0.25}
      inside: {bodies.ball.position_m.0: 0.12}
      stiff: {contact.max_substeps: 2}",
    );
    sandbox.ok("sweep study.yaml --out o");
    let cases = sandbox.cases("o");
    assert_eq!(
        Vec::from_iter(cases[..3].iter().map(|case| &case["facility.beyond"])),
        ["", "force", "rate"]
    );
    for (case, cause) in cases[3..].iter().zip(["would overlap", "max_substeps"]) {
        assert!(
            case["outcome"] == "failed" && case["reason"].contains(cause),
            "{case:?}"
        );
        assert_eq!(case["wall/foot.force_n"], "");
    }

    let sandbox = with_study(
        "set: {tick_s: 0.001, facility: {on_sensor: wall, on_table: ball, sensor: {max_force_n: 20}}}
variables: {bodies.ball.mass_kg: {grid: [400]}}
columns: {peak_n: {field: load_n, take: max}}",
    );
    sandbox.assert_fails("sweep study.yaml --out o", "every case failed");
    let stopped = &sandbox.cases("o")[0];
    assert_eq!(stopped["facility.beyond"], "force");
    assert_eq!(stopped["peak_n"], "");
}

#[test]
fn a_wrong_or_changed_study_is_refused_before_anything_runs() {
    for (rest, cause) in [
        (
            "variables: {bodies.ball.mas_kg: {grid: [1]}}".into(),
            "did you mean 'mass_kg'",
        ),
        (
            "variables: {bodies.bal.mass_kg: {grid: [1]}}".into(),
            "variables.bodies.bal.mass_kg",
        ),
        ("variables: {seed: {grid: []}}".into(), "it is empty"),
        (
            "draws: 5\nvariables: {tick_s: {uniform: [0.02, 0.01]}}".into(),
            "from 0.02 to 0.01",
        ),
        (
            "draws: 5\nvariables: {tick_s: {normal: [0.02, 0]}}".into(),
            "above 0",
        ),
        (
            "variables: {tick_s: {range: {from: 0.01, to: 0.01, count: 2}}}".into(),
            "from 0.01 to 0.01",
        ),
        (
            "variables: {tick_s: {uniform: [0.01, 0.02]}}".into(),
            "need `draws`",
        ),
        (
            "variables: {a: {seeds: 2000}, duration_s: {range: {from: 1, to: 2, count: 2000}}}"
                .into(),
            "at most 1000000 cases",
        ),
        (
            format!(
                "variables: {{{MASSES}, a: {{choices: {{b: {{bodies.ball: {{mass_kg: 3}}}}}}}}}}"
            ),
            "would replace bodies.ball.mass_kg",
        ),
        (
            "variables: {a: {choices: {b: {}, c: {bodies.bal.mass_kg: 3}}}}".into(),
            "did you mean 'ball'",
        ),
        (
            format!("variables: {{{MASSES}}}\ncolums: {{}}"),
            "did you mean 'columns'",
        ),
        (
            format!("variables: {{{MASSES}}}\ncolumns: {{a: {{field: lod_n, take: max}}}}"),
            "did you mean 'load_n'",
        ),
        (
            format!(
                "variables: {{{MASSES}}}\ncolumns: {{a: {{field: /clock.clock.secs, take: max}}}}"
            ),
            "numeric field",
        ),
        (
            format!("variables: {{{MASSES}}}\nback_up: {{until: y_m > 1}}"),
            "unknown signal 'y_m'",
        ),
        (
            format!("variables: {{{MASSES}}}\nset: {{duration_s: null}}"),
            "never ends",
        ),
    ] {
        let sandbox = with_study(&rest);
        let output = sandbox.run("sweep study.yaml --out o");
        output.assert_exit(2, &["study.yaml", cause]);
        assert!(!sandbox.path("o").exists());
    }
    let sandbox = with_study(&format!("variables: {{{MASSES}}}"));
    sandbox.ok("sweep study.yaml --out o");
    sandbox.assert_logs("sweep study.yaml --out o", "0 of 2 cases to run");
    sandbox.assert_refused("sweep study.yaml --out o --set every=2", "another study");
    sandbox.write("bounce.yaml", BOUNCE.replace("1.0e5", "2.0e5"));
    sandbox.assert_refused("sweep study.yaml --out o", "another study");

    std::fs::remove_file(sandbox.path("o/study.json")).unwrap();
    sandbox.assert_refused("sweep study.yaml --out o", "another study");
    for name in ["o/cases.csv", "o/report.html"] {
        std::fs::remove_file(sandbox.path(name)).unwrap();
    }
    sandbox.assert_refused("sweep study.yaml --out o", "another study");
    sandbox.write("o/parts/my-notes.jsonl", "kept");
    sandbox.assert_logs("sweep study.yaml --out o --force", "2 of 2 cases to run");
    assert_eq!(sandbox.read("o/parts/my-notes.jsonl"), "kept");
    sandbox.assert_logs("sweep study.yaml --out p --set every=2", "some never come");
}

#[test]
fn every_shipped_study_runs() {
    for name in ["hubble_berthing", "iss_dock", "rings_dock"] {
        let sandbox = Sandbox::empty();
        sandbox.ok(&format!("sweep {name} --out o --set draws=2"));
        for case in sandbox.cases("o") {
            let outcome = case["outcome"].as_str();
            assert!(["full", "docked"].contains(&outcome), "{name}: {outcome}");
        }
    }
    let sandbox = Sandbox::empty();
    sandbox.ok("sweep berthing --out o --set every=7");
    for case in sandbox.cases("o") {
        assert_eq!(case["outcome"], "berthed");
        assert_eq!(number(&case, "lips_held"), 4.0);
        assert!(number(&case, "crank_rad") > 4.7);
        assert!(number(&case, "gap_m") < 0.002);
    }
}

const SLIDE: &str = include_str!("../../../examples/fit_slide.yaml");
/// The stiffness, exponent and friction of the wall from which the measurements are made.
const TRUTH: [f64; 3] = [2.2e6, 1.6, 0.21];

/// Simulates a test, and writes its loads to `NAME.csv` with noise of 1 N RMS, as a lab might save
/// them: with a title, units, semicolons, decimal commas, gaps and uneven times.
fn measure(sandbox: &Sandbox, name: &str, topic: &str, settings: &str) {
    let [stiffness, exponent, friction] = TRUTH;
    let material = format!(
        "materials.wall={{\"stiffness\":{stiffness},\"exponent\":{exponent},\"friction\":{friction}}}"
    );
    sandbox.ok(&format!(
        "run slide.yaml --out {name} --no-report --set {material} {settings}"
    ));
    let table = sandbox.ok(&format!(
        "export {name} --topic {topic} --field wrench.force.x,wrench.force.y"
    ));
    let mut text = "Run of 3 May\r\n\r\nTime;Fx;Fy\r\ns;N;N\r\n".to_owned();
    let mut seed = 1_u64;
    let mut noise = || {
        seed = seed
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        ((seed >> 11) as f64 / (1_u64 << 53) as f64 - 0.5) * 12_f64.sqrt()
    };
    for (index, line) in table.lines().skip(1).enumerate() {
        if index % 7 == 3 {
            continue;
        }
        let cells: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        let along = if index % 11 == 5 {
            String::new()
        } else {
            (cells[2] + noise()).to_string()
        };
        write!(text, "{};{};{along}\r\n", cells[0], cells[1] + noise()).unwrap();
    }
    sandbox.write(&format!("{name}.csv"), text.replace('.', ","));
}

/// Returns the text of a fit that starts from the true values times `factors`.
fn fit_file(topic: &str, factors: [f64; 3], set: &str) -> String {
    let [stiffness, exponent, friction] = [0, 1, 2].map(|index| TRUTH[index] * factors[index]);
    let columns =
        format!("time: Time, columns: {{Fx: {topic}.wrench.force.x, Fy: {topic}.wrench.force.y}}");
    format!(
        "scenario: slide.yaml
set: {{{set}}}
parameters:
  materials.wall.stiffness: {{start: {stiffness}}}
  materials.wall.exponent: {{start: {exponent}}}
  materials.wall.friction: {{start: {friction}}}
tests:
  - {{data: slow.csv, {columns}}}
  - {{data: fast.csv, set: {{bodies.slider.velocity_m_s.0: -0.05}}, {columns}}}
"
    )
}

/// Runs `fit`, and asserts that each value is within 2% of the truth and within four of its stated
/// uncertainties.
#[track_caller]
fn assert_recovered(sandbox: &Sandbox, fit: &str) {
    sandbox.write("fit.yaml", fit);
    println!("{}", sandbox.ok("fit fit.yaml --out f --force"));
    let found = sandbox.json("f/fit.json");
    for (estimate, truth) in found["parameters"].as_object().unwrap().values().zip(TRUTH) {
        let error = (estimate["value"].as_f64().unwrap() - truth).abs();
        let sigma = estimate["uncertainty"].as_f64().unwrap();
        assert!(error < 0.02 * truth && error < 4.0 * sigma, "{estimate}");
    }
    assert!(sandbox.read("f/overlay-4.svg").contains("tuned"));
}

#[test]
fn a_fit_recovers_stiffness_exponent_and_friction_from_noisy_loads_and_a_factor_of_three_away() {
    let sandbox = Sandbox::with(&[("slide.yaml", SLIDE)]);
    let topic = "/wall/contact/sensors/foot";
    measure(&sandbox, "slow", topic, "--set seed=1");
    measure(
        &sandbox,
        "fast",
        topic,
        "--set bodies.slider.velocity_m_s.0=-0.05",
    );
    for factors in [
        [3.0, 3.0, 1.0 / 3.0],
        [1.0 / 3.0, 3.0, 3.0],
        [3.0, 1.0 / 3.0, 3.0],
    ] {
        assert_recovered(&sandbox, &fit_file(topic, factors, ""));
    }
    let measured = sandbox.read("slow.csv");
    for (text, cause) in [
        (measured.replacen("0,02;", "0,02;oops", 1), "slow.csv:8: Fx"),
        (
            measured.replacen("0,02;", "0,001;", 1),
            "slow.csv:8: Time: times must not fall",
        ),
        (measured.replacen("Fy", "Fz", 1), "missing column 'fy'"),
    ] {
        sandbox.write("slow.csv", text);
        sandbox.assert_refused("fit fit.yaml", cause);
    }
}

#[test]
fn with_the_facility_in_the_loop_it_recovers_them_from_what_the_facility_measured() {
    let sandbox = Sandbox::with(&[("slide.yaml", SLIDE)]);
    let topic = "/facility/measured";
    let facility =
        r#"{"on_sensor":"wall","on_table":"slider","sensor":{"noise_n":0,"noise_n_m":0}}"#;
    measure(
        &sandbox,
        "slow",
        topic,
        &format!("--set facility={facility}"),
    );
    measure(
        &sandbox,
        "fast",
        topic,
        &format!("--set facility={facility} --set bodies.slider.velocity_m_s.0=-0.05"),
    );
    let set = format!("facility: {facility}");
    assert_recovered(&sandbox, &fit_file(topic, [3.0, 1.0 / 3.0, 3.0], &set));
}

#[test]
fn a_fit_takes_a_loggers_times_and_units_and_says_when_the_scenario_cannot_match() {
    let fit = "scenario: bounce.yaml
set: {stop: {early: x_m < 0.159}, bodies.ball.position_m.0: 0.5}
parameters: {bodies.ball.velocity_m_s.0: {start: -0.1}}
tests: [{data: a.csv, columns: {x: ball.x}, time_zero: 1.7e12, scale: {t: 0.001, x: 0.001}}]";
    let table = |millimetres: fn(f64) -> f64| {
        let mut text = "\"#\",t,x\n,1e-3 s,mm\n".to_owned();
        for tick in -5..30 {
            let ms = f64::from(tick) * 16.0;
            writeln!(text, "1,{},{}", 1.7e12 + ms, millimetres(ms)).unwrap();
        }
        text
    };
    let sandbox = Sandbox::with(&[
        ("bounce.yaml", BOUNCE),
        ("fit.yaml", fit),
        ("a.csv", &table(|ms| 500.0 - 0.25 * ms)),
    ]);
    let printed = sandbox.ok("fit fit.yaml --out f");
    assert!(
        printed.contains("= -0.25") && printed.contains("100.0% of the variance"),
        "{printed}"
    );
    sandbox.assert_refused(
        "fit fit.yaml --set tests.0.time_zero=0",
        "give `time_zero` or `scale`",
    );
    sandbox.assert_refused("fit fit.yaml --out a.csv", "cannot keep results here");
    sandbox.write("a.csv", table(|ms| 500.0 + 50.0 * (ms / 40.0).sin()));
    sandbox.assert_fails("fit fit.yaml --out g", "does not match the data");
    assert!(
        sandbox
            .read("g/report.html")
            .contains("the errors are not noise")
    );
}
