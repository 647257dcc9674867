//! `sweep` and `fit`.

#[allow(dead_code)]
mod common;

use common::Shell;
use std::collections::HashMap;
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

fn with_study(rest: &str) -> Shell {
    Shell::with(&[
        ("bounce.yaml", BOUNCE),
        ("study.yaml", &format!("scenario: bounce.yaml\n{rest}\n")),
    ])
}

fn read(shell: &Shell, path: &str) -> String {
    std::fs::read_to_string(shell.0.path().join(path)).unwrap()
}

fn cases(shell: &Shell, folder: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(read(shell, &format!("{folder}/cases.csv")).as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

fn numbers(cases: &[HashMap<String, String>], column: &str) -> Vec<f64> {
    cases
        .iter()
        .map(|case| case[column].parse().unwrap())
        .collect()
}

#[test]
fn a_grid_gives_each_combination_its_columns_and_the_report_their_margins() {
    let shell = with_study(&format!(
        "variables: {{{MASSES}, k: {{path: materials.pad.stiffness, range: {{from: 1.0e5, to: 9.0e5, count: 3}}}}}}
columns:
  peak_n: {{field: load_n, take: max, allowable: 400}}
  least_m_s: {{field: ball.vx, take: min}}
  last_m_s: {{field: /ball/loc/truth/twist.twist.linear.x, take: final}}
  wall_m: {{field: /gazebo/model_states.pose.wall.orientation.w, take: rms}}"
    ));
    let printed = shell.ok("sweep study.yaml --out o");
    // Wilson's interval for 6 of 6.
    assert!(printed.contains("100.0%   (61.0 to 100.0%)"), "{printed}");
    let all = cases(&shell, "o");
    assert_eq!(numbers(&all, "k"), [1e5, 5e5, 9e5, 1e5, 5e5, 9e5]);
    for case in all.chunks(1) {
        let [mass, k, peak, sensed, least, last, one] = [
            "bodies.ball.mass_kg",
            "k",
            "peak_n",
            "wall/foot.force_n",
            "least_m_s",
            "last_m_s",
            "wall_m",
        ]
        .map(|own| numbers(case, own)[0]);
        assert!(
            [peak, sensed]
                .iter()
                .all(|own| (own / (0.1 * (k * mass).sqrt()) - 1.0).abs() < 1e-3),
            "{case:?}"
        );
        assert!(
            least == -0.1 && (last - 0.1).abs() < 1e-5 && one == 1.0,
            "{case:?}"
        );
    }
    assert!(read(&shell, "o/report.html").contains("<td>400<td>2<td>-0.33"));
}

#[test]
fn draws_follow_their_laws_and_threads_and_shards_change_nothing() {
    let shell = with_study(
        "draws: 400
variables: {y: {path: bodies.ball.position_m.1, uniform: [-0.2, 0.4]}, z: {path: bodies.ball.position_m.2, normal: [0.1, 0.05]}}",
    );
    shell.ok("sweep study.yaml --out one --threads 1");
    shell.ok("sweep study.yaml --out many --threads 5");
    assert!(
        !shell
            .ok("sweep study.yaml --out shards --shard 2/3")
            .contains("cases.csv")
    );
    shell.ok("sweep study.yaml --out shards --shard 0/3");
    assert!(
        shell
            .ok("sweep study.yaml --out shards --shard 1/3")
            .contains("cases.csv")
    );
    for file in ["cases.csv", "report.html"] {
        assert!(
            ["many", "shards"]
                .iter()
                .all(|own| read(&shell, &format!("{own}/{file}"))
                    == read(&shell, &format!("one/{file}")))
        );
    }
    for (column, mean, sigma) in [("y", 0.1, 0.6 / 12_f64.sqrt()), ("z", 0.1, 0.05)] {
        let scaled = Vec::from_iter(
            numbers(&cases(&shell, "one"), column)
                .iter()
                .map(|own| (own - mean) / sigma),
        );
        let [first, second] =
            [1, 2].map(|power| scaled.iter().map(|own| own.powi(power)).sum::<f64>() / 400.0);
        assert!(
            first.abs() < 0.15 && (second - 1.0).abs() < 0.2,
            "{column}: {first}, {second}"
        );
    }
    shell.ok("sweep study.yaml --out other --set seed=2");
    assert_ne!(
        read(&shell, "other/cases.csv"),
        read(&shell, "one/cases.csv")
    );
}

#[test]
fn starts_in_contact_are_screened_classes_are_reduced_and_a_case_is_backed_up_to_its_safe_start() {
    let drawn = "draws: 2000\nscreen: {}\nvariables: {x: {path: bodies.ball.position_m.0, uniform: [0.14, 0.18]}}";
    let shell = with_study(&format!(
        "{drawn}\nsigma_classes: true\nback_up: {{until: x_m >= 0.2}}\nset: {{duration_s: 1}}\ncolumns: {{first_m: {{field: x_m, take: max}}}}"
    ));
    let printed = shell.ok("sweep study.yaml --out o");
    let clear: f64 = printed
        .split(" clear")
        .next()
        .unwrap()
        .rsplit(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    // Three quarters are clear. Their σ is 8.7 mm, and they lie up to 20 mm from the centre.
    assert!(
        (clear - 1500.0).abs() < 60.0 && printed.contains("3 sigma classes"),
        "{printed}"
    );
    let all = cases(&shell, "o");
    assert!(numbers(&all, "x").iter().all(|own| *own >= 0.15));
    assert!(
        numbers(&all, "first_m")
            .iter()
            .all(|own| (0.2..0.2017).contains(own))
    );
    shell.ok("sweep study.yaml --out blocked --set bodies.ball.velocity_m_s.0=0.1");
    assert!(
        cases(&shell, "blocked")
            .iter()
            .all(|case| case["stopped_by"] == "back_up_contact")
    );
}

#[test]
fn a_case_that_fails_has_its_reason_and_the_facility_names_what_it_cannot_run() {
    let shell = with_study(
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
    shell.ok("sweep study.yaml --out o");
    let all = cases(&shell, "o");
    assert_eq!(
        Vec::from_iter(all[..3].iter().map(|case| &case["facility.beyond"])),
        ["", "force", "rate"]
    );
    for (case, cause) in all[3..].iter().zip(["would overlap", "max_substeps"]) {
        assert!(
            case["outcome"] == "failed" && case["reason"].contains(cause),
            "{case:?}"
        );
        assert_eq!(case["wall/foot.force_n"], "");
    }

    let shell = with_study(
        "set: {tick_s: 0.001, facility: {on_sensor: wall, on_table: ball, sensor: {max_force_n: 20}}}
variables: {bodies.ball.mass_kg: {grid: [400]}}
columns: {peak_n: {field: load_n, take: max}}",
    );
    shell.assert_fails("sweep study.yaml --out o", 1, "every case failed");
    let stopped = &cases(&shell, "o")[0];
    assert_eq!(
        ["facility.beyond", "peak_n"].map(|own| stopped[own].as_str()),
        ["force", ""]
    );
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
        let shell = with_study(&rest);
        let ran = shell.run("sweep study.yaml --out o");
        assert!(
            ran.code == 2 && ran.err.contains("study.yaml") && ran.err.contains(cause),
            "{rest}: {}",
            ran.err
        );
        assert!(!shell.0.path().join("o").exists());
    }
    let shell = with_study(&format!("variables: {{{MASSES}}}"));
    shell.ok("sweep study.yaml --out o");
    shell.assert_fails("sweep study.yaml --out o", 0, "0 of 2 cases to run");
    shell.assert_fails("sweep study.yaml --out o --set every=2", 2, "another study");
    std::fs::write(
        shell.0.path().join("bounce.yaml"),
        BOUNCE.replace("1.0e5", "2.0e5"),
    )
    .unwrap();
    shell.assert_fails("sweep study.yaml --out o", 2, "another study");
    let own = |name: &str| shell.0.path().join(name);
    std::fs::remove_file(own("o/study.json")).unwrap();
    shell.assert_fails("sweep study.yaml --out o", 2, "another study");
    ["o/cases.csv", "o/report.html"]
        .iter()
        .for_each(|name| std::fs::remove_file(own(name)).unwrap());
    shell.assert_fails("sweep study.yaml --out o", 2, "another study");
    std::fs::write(own("o/parts/my-notes.jsonl"), "kept").unwrap();
    shell.assert_fails("sweep study.yaml --out o --force", 0, "2 of 2 cases to run");
    assert_eq!(read(&shell, "o/parts/my-notes.jsonl"), "kept");
    shell.assert_fails(
        "sweep study.yaml --out p --set every=2",
        0,
        "some never come",
    );
}

#[test]
fn every_shipped_study_runs() {
    for name in ["hubble_berthing", "iss_dock", "rings_dock"] {
        let shell = Shell::with(&[]);
        shell.ok(&format!("sweep {name} --out o --set draws=2"));
        assert!(
            cases(&shell, "o")
                .iter()
                .all(|case| ["full", "docked"].contains(&case["outcome"].as_str())),
            "{name}"
        );
    }
    let shell = Shell::with(&[]);
    shell.ok("sweep berthing --out o --set every=7");
    assert!(cases(&shell, "o").iter().all(|case| {
        let number = |column: &str| case[column].parse::<f64>().unwrap();
        case["outcome"] == "berthed"
            && number("lips_held") == 4.0
            && number("crank_rad") > 4.7
            && number("gap_m") < 0.002
    }));
}

const SLIDE: &str = include_str!("../../../examples/fit_slide.yaml");
const TRUTH: [f64; 3] = [2.2e6, 1.6, 0.21];

/// With noise of 1 N RMS, as a lab might save it: a title, units, semicolons, decimal commas, gaps and uneven times.
fn measure(shell: &Shell, name: &str, topic: &str, settings: &str) {
    let [stiffness, exponent, friction] = TRUTH;
    let material = format!(
        "materials.wall={{\"stiffness\":{stiffness},\"exponent\":{exponent},\"friction\":{friction}}}"
    );
    shell.ok(&format!(
        "run slide.yaml --out {name} --no-report --set {material} {settings}"
    ));
    let table = shell.ok(&format!(
        "export {name} --topic {topic} --field wrench.force.x,wrench.force.y"
    ));
    let (mut text, mut seed) = (
        "Run of 3 May\r\n\r\nTime;Fx;Fy\r\ns;N;N\r\n".to_owned(),
        1_u64,
    );
    let mut noise = || {
        seed = seed
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        ((seed >> 11) as f64 / (1_u64 << 53) as f64 - 0.5) * 12_f64.sqrt()
    };
    for (index, line) in table
        .lines()
        .skip(1)
        .enumerate()
        .filter(|own| own.0 % 7 != 3)
    {
        let cells = Vec::from_iter(line.split(',').map(|own| own.parse::<f64>().unwrap()));
        let along = if index % 11 == 5 {
            String::new()
        } else {
            (cells[2] + noise()).to_string()
        };
        write!(text, "{};{};{along}\r\n", cells[0], cells[1] + noise()).unwrap();
    }
    std::fs::write(
        shell.0.path().join(format!("{name}.csv")),
        text.replace('.', ","),
    )
    .unwrap();
}

fn fit_file(topic: &str, factors: [f64; 3], set: &str) -> String {
    let [stiffness, exponent, friction] = [0, 1, 2].map(|own| TRUTH[own] * factors[own]);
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

/// Each value is within 2% and four of its stated uncertainties.
#[track_caller]
fn assert_recovered(shell: &Shell, fit: &str) {
    std::fs::write(shell.0.path().join("fit.yaml"), fit).unwrap();
    println!("{}", shell.ok("fit fit.yaml --out f --force"));
    let found: serde_json::Value = serde_json::from_str(&read(shell, "f/fit.json")).unwrap();
    for (own, truth) in found["parameters"].as_object().unwrap().values().zip(TRUTH) {
        let error = (own["value"].as_f64().unwrap() - truth).abs();
        assert!(
            error < 0.02 * truth && error < 4.0 * own["uncertainty"].as_f64().unwrap(),
            "{own}"
        );
    }
    assert!(read(shell, "f/overlay-4.svg").contains("tuned"));
}

#[test]
fn a_fit_recovers_stiffness_exponent_and_friction_from_noisy_loads_and_a_factor_of_three_away() {
    let (shell, topic) = (
        Shell::with(&[("slide.yaml", SLIDE)]),
        "/wall/contact/sensors/foot",
    );
    measure(&shell, "slow", topic, "--set seed=1");
    measure(
        &shell,
        "fast",
        topic,
        "--set bodies.slider.velocity_m_s.0=-0.05",
    );
    for factors in [
        [3.0, 3.0, 1.0 / 3.0],
        [1.0 / 3.0, 3.0, 3.0],
        [3.0, 1.0 / 3.0, 3.0],
    ] {
        assert_recovered(&shell, &fit_file(topic, factors, ""));
    }
    let measured = read(&shell, "slow.csv");
    for (text, cause) in [
        (measured.replacen("0,02;", "0,02;oops", 1), "slow.csv:8: Fx"),
        (
            measured.replacen("0,02;", "0,001;", 1),
            "slow.csv:8: Time: times must not fall",
        ),
        (measured.replacen("Fy", "Fz", 1), "missing column 'fy'"),
    ] {
        std::fs::write(shell.0.path().join("slow.csv"), text).unwrap();
        shell.assert_fails("fit fit.yaml", 2, cause);
    }
}

#[test]
fn with_the_facility_in_the_loop_it_recovers_them_from_what_the_facility_measured() {
    let (shell, topic) = (Shell::with(&[("slide.yaml", SLIDE)]), "/facility/measured");
    let facility =
        r#"{"on_sensor":"wall","on_table":"slider","sensor":{"noise_n":0,"noise_n_m":0}}"#;
    measure(&shell, "slow", topic, &format!("--set facility={facility}"));
    measure(
        &shell,
        "fast",
        topic,
        &format!("--set facility={facility} --set bodies.slider.velocity_m_s.0=-0.05"),
    );
    assert_recovered(
        &shell,
        &fit_file(
            topic,
            [3.0, 1.0 / 3.0, 3.0],
            &format!("facility: {facility}"),
        ),
    );
}

#[test]
fn a_fit_takes_a_loggers_times_and_units_and_says_when_the_scenario_cannot_match() {
    let fit = "scenario: bounce.yaml
set: {stop: {early: x_m < 0.159}, bodies.ball.position_m.0: 0.5}
parameters: {bodies.ball.velocity_m_s.0: {start: -0.1}}
tests: [{data: a.csv, columns: {x: ball.x}, time_zero: 1.7e12, scale: {t: 0.001, x: 0.001}}]";
    let table = |millimetres: fn(f64) -> f64| {
        let rows = (-5..30)
            .map(|own| f64::from(own) * 16.0)
            .map(|ms| format!("{},{}\n", 1.7e12 + ms, millimetres(ms)));
        format!(
            "\"#\",t,x\n,1e-3 s,mm\n{}",
            rows.map(|row| format!("1,{row}")).collect::<String>()
        )
    };
    let shell = Shell::with(&[
        ("bounce.yaml", BOUNCE),
        ("fit.yaml", fit),
        ("a.csv", &table(|ms| 500.0 - 0.25 * ms)),
    ]);
    let printed = shell.ok("fit fit.yaml --out f");
    assert!(
        printed.contains("= -0.25") && printed.contains("100.0% of the variance"),
        "{printed}"
    );
    shell.assert_fails(
        "fit fit.yaml --set tests.0.time_zero=0",
        2,
        "give `time_zero` or `scale`",
    );
    shell.assert_fails("fit fit.yaml --out a.csv", 2, "cannot keep results here");
    std::fs::write(
        shell.0.path().join("a.csv"),
        table(|ms| 500.0 + 50.0 * (ms / 40.0).sin()),
    )
    .unwrap();
    shell.assert_fails("fit fit.yaml --out g", 1, "does not match the data");
    assert!(read(&shell, "g/report.html").contains("the errors are not noise"));
}
