//! The cost of one evaluation of a chain's equations of motion, against its length, for each formalism.
//!
//! `cargo bench` prints the tables and where the curves cross, and draws them in `target/tmp/chains.svg`.

mod chain;

use lodestone_physics::Vec3;
use lodestone_physics::multibody::{Coupling, Formalism, SpringDamper};
use std::fmt::Write;
use std::time::Instant;

const LENGTHS: [usize; 22] = [
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 20, 30, 50, 100, 200, 500, 1000,
];
/// Beyond this, one evaluation in minimal coordinates takes tens of milliseconds.
const LONGEST_MINIMAL: usize = 200;
const PASSES: usize = 30;
const SERIES: [(&str, &str); 4] = [
    ("recursive", "#0072b2"),
    ("minimal", "#d55e00"),
    ("minimal, no velocity terms", "#e69f00"),
    ("couplings", "#009e73"),
];

/// Microseconds, by length and series.
type Costs = Vec<[Option<f64>; 4]>;

/// The best of several batches.
fn cost_us(links: usize, turns: &[Vec3], series: usize) -> f64 {
    let formalism = [
        Formalism::Recursive,
        Formalism::Minimal,
        Formalism::MinimalWithoutVelocityTerms,
        Formalism::Auto,
    ][series];
    let spring = SpringDamper {
        stiffness: 1e6,
        damping: 100.0,
    };
    let coupling = (series == 3).then_some(Coupling {
        linear: spring,
        angular: spring,
    });
    let (mechanism, state) = chain::chain(links, turns, formalism, coupling);
    let mut evaluate = chain::evaluator(mechanism, state);
    let mut batch = |repeats: u32| {
        let started = Instant::now();
        evaluate(repeats);
        started.elapsed().as_secs_f64() * 1e6 / f64::from(repeats)
    };
    let repeats = (500.0 / batch(2)).ceil() as u32;
    (0..3).map(|_| batch(repeats)).fold(f64::INFINITY, f64::min)
}

fn report(title: &str, costs: &Costs) {
    println!(
        "\n{title}: µs per evaluation\nlinks,{}",
        SERIES.map(|series| series.0.replace(',', "")).join(",")
    );
    for (links, row) in LENGTHS.iter().zip(costs) {
        println!(
            "{links},{}",
            row.map(|cost| cost.map(|cost| format!("{cost:.3}")).unwrap_or_default())
                .join(",")
        );
    }
    let last_lost = costs
        .iter()
        .rposition(|row| row[1].is_some_and(|minimal| Some(minimal) <= row[0]));
    println!(
        "recursive is the faster from {} links on",
        LENGTHS[last_lost.map_or(0, |index| index + 1)]
    );
    let per_link = |index: usize| costs[index][0].unwrap_or_default() * 1e3 / LENGTHS[index] as f64;
    println!(
        "recursive, ns per link: {:.0} at 10, {:.0} at 100, {:.0} at 1000",
        per_link(9),
        per_link(18),
        per_link(21)
    );
}

/// Both axes are logarithmic: 1 to 1000 links, and 0.1 to 10,000 µs.
fn panel(svg: &mut String, left: f64, title: &str, costs: &Costs) -> std::fmt::Result {
    let x = |links: f64| left + 70.0 + 120.0 * links.log10();
    let y = |cost: f64| 290.0 - 62.0 * cost.log10();
    let text = |x: f64, y: f64, style: &str, words: &str| {
        format!(r#"<text x="{x}" y="{y}" {style}>{words}</text>"#)
    };
    for links in [1.0, 10.0, 100.0, 1000.0] {
        write!(
            svg,
            r##"<path d="M{} 42V352" stroke="#ddd"/>{}"##,
            x(links),
            text(
                x(links),
                368.0,
                r#"text-anchor="middle""#,
                &links.to_string()
            )
        )?;
    }
    for cost in [0.1, 1.0, 10.0, 100.0, 1e3, 1e4] {
        write!(
            svg,
            r##"<path d="M{} {}h360" stroke="#ddd"/>{}"##,
            x(1.0),
            y(cost),
            text(
                x(0.9),
                y(cost) + 4.0,
                r#"text-anchor="end""#,
                &cost.to_string()
            )
        )?;
    }
    *svg += &text(
        x(1.0),
        26.0,
        r#"font-weight="bold""#,
        &format!("{title}: µs per evaluation"),
    );
    *svg += &text(x(31.6), 388.0, r#"text-anchor="middle""#, "links");
    for (index, (name, colour)) in SERIES.into_iter().enumerate() {
        let known = LENGTHS.iter().zip(costs).filter_map(|(&links, row)| {
            Some((x(links as f64), y(row[index].filter(|cost| *cost < 1e4)?)))
        });
        let points: String = known.map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
        write!(
            svg,
            r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>"#
        )?;
        *svg += &text(
            x(1.2),
            60.0 + 16.0 * index as f64,
            &format!(r#"fill="{colour}""#),
            name,
        );
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut svg =
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 920 400" font-family="sans-serif" font-size="13">"#
            .to_owned();
    svg += r#"<rect width="920" height="400" fill="white"/>"#;
    for (left, title, turns) in [
        (0.0, "Revolute joints", &[Vec3::y()][..]),
        (460.0, "Cardan joints", &[Vec3::y(), Vec3::z()]),
    ] {
        let cost = |links: usize, series: usize| {
            (links <= LONGEST_MINIMAL || ![1, 2].contains(&series))
                .then(|| cost_us(links, turns, series))
        };
        // The best of many passes over the whole table, since a shared machine's speed drifts.
        let mut costs: Costs = vec![[None; 4]; LENGTHS.len()];
        for (index, series) in (0..PASSES).flat_map(|_| {
            (0..LENGTHS.len()).flat_map(|index| (0..4).map(move |series| (index, series)))
        }) {
            let best = &mut costs[index][series];
            *best = cost(LENGTHS[index], series)
                .into_iter()
                .chain(*best)
                .reduce(f64::min);
        }
        report(title, &costs);
        panel(&mut svg, left, title, &costs)?;
    }
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/chains.svg");
    std::fs::write(path, svg + "</svg>\n")?;
    println!("\ndrawn in {path}");
    Ok(())
}
