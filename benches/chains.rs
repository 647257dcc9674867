//! The cost of one evaluation of a chain's equations of motion, against the chain's length, for
//! each formalism.
//!
//! `cargo bench` prints the tables and where the curves cross, and draws them in
//! `target/tmp/chains.svg`.

mod chain;

use lodestone_physics::Vec3;
use lodestone_physics::multibody::{Formalism, JointCoupling, SpringDamper};
use std::fmt::Write;
use std::time::Instant;

const LENGTHS: [usize; 22] = [
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 20, 30, 50, 100, 200, 500, 1000,
];
/// Beyond this, one evaluation in minimal coordinates takes tens of milliseconds.
const LONGEST_MINIMAL: usize = 200;
const PASSES: usize = 30;

/// One curve of the plot: a way to evaluate the equations of motion.
struct Method {
    name: &'static str,
    colour: &'static str,
    formalism: Formalism,
    has_couplings: bool,
}

const METHODS: [Method; 4] = [
    Method {
        name: "recursive",
        colour: "#0072b2",
        formalism: Formalism::Recursive,
        has_couplings: false,
    },
    Method {
        name: "minimal",
        colour: "#d55e00",
        formalism: Formalism::Minimal,
        has_couplings: false,
    },
    Method {
        name: "minimal, no velocity terms",
        colour: "#e69f00",
        formalism: Formalism::MinimalWithoutVelocityTerms,
        has_couplings: false,
    },
    Method {
        name: "couplings",
        colour: "#009e73",
        formalism: Formalism::Auto,
        has_couplings: true,
    },
];

/// Microseconds for one evaluation, by length and method. `None` was not measured.
type CostTable = [[Option<f64>; METHODS.len()]; LENGTHS.len()];

/// Returns the best of many passes over the whole table, since a shared machine's speed drifts.
fn measure(joint_axes: &[Vec3]) -> CostTable {
    let mut costs = CostTable::default();
    for _ in 0..PASSES {
        for (links, row) in LENGTHS.into_iter().zip(&mut costs) {
            for (method, best_us) in METHODS.iter().zip(row) {
                let is_linear = method.has_couplings || method.formalism == Formalism::Recursive;
                if is_linear || links <= LONGEST_MINIMAL {
                    let cost_us = cost_us(links, joint_axes, method);
                    *best_us = Some(cost_us.min(best_us.unwrap_or(f64::INFINITY)));
                }
            }
        }
    }
    costs
}

/// Returns the cost of one evaluation in the best of several batches.
fn cost_us(links: usize, joint_axes: &[Vec3], method: &Method) -> f64 {
    let spring = SpringDamper {
        stiffness: 1e6,
        damping: 100.0,
    };
    let coupling = method.has_couplings.then_some(JointCoupling {
        linear: spring,
        angular: spring,
    });
    let (mechanism, state) = chain::chain(links, joint_axes, method.formalism, coupling);
    let mut evaluate = chain::evaluator(mechanism, state);
    let mut batch = |repeats: u32| {
        let started = Instant::now();
        evaluate(repeats);
        started.elapsed().as_secs_f64() * 1e6 / f64::from(repeats)
    };
    let repeats = (500.0 / batch(2)).ceil() as u32;
    (0..3).map(|_| batch(repeats)).fold(f64::INFINITY, f64::min)
}

fn print_table(title: &str, costs: &CostTable) {
    let names = METHODS.map(|method| method.name.replace(',', ""));
    println!("\n{title}: µs per evaluation\nlinks,{}", names.join(","));
    for (links, row) in LENGTHS.iter().zip(costs) {
        let cells = row.map(|cost| cost.map(|cost| format!("{cost:.3}")).unwrap_or_default());
        println!("{links},{}", cells.join(","));
    }
    let last_loss = costs
        .iter()
        .rposition(|[recursive, minimal, ..]| minimal.is_some() && minimal <= recursive);
    let crossover = LENGTHS[last_loss.map_or(0, |index| index + 1)];
    println!("recursive is the faster from {crossover} links on");
    let per_link = |index: usize| costs[index][0].unwrap_or_default() * 1e3 / LENGTHS[index] as f64;
    println!(
        "recursive, ns per link: {:.0} at 10, {:.0} at 100, {:.0} at 1000",
        per_link(9),
        per_link(18),
        per_link(21)
    );
}

/// Draws one plot. Both axes are logarithmic: 1 to 1000 links, and 0.1 to 10,000 µs.
fn draw_panel(svg: &mut String, left: f64, title: &str, costs: &CostTable) -> std::fmt::Result {
    let x = |links: f64| left + 70.0 + 120.0 * links.log10();
    let y = |cost: f64| 290.0 - 62.0 * cost.log10();
    let text = |x: f64, y: f64, style: &str, words: &str| {
        format!(r#"<text x="{x}" y="{y}" {style}>{words}</text>"#)
    };
    let centred = r#"text-anchor="middle""#;
    for links in [1.0, 10.0, 100.0, 1000.0] {
        write!(svg, r##"<path d="M{} 42V352" stroke="#ddd"/>"##, x(links))?;
        *svg += &text(x(links), 368.0, centred, &links.to_string());
    }
    for cost in [0.1, 1.0, 10.0, 100.0, 1e3, 1e4] {
        let row = y(cost);
        write!(svg, r##"<path d="M{} {row}h360" stroke="#ddd"/>"##, x(1.0))?;
        *svg += &text(x(0.9), row + 4.0, r#"text-anchor="end""#, &cost.to_string());
    }
    let heading = format!("{title}: µs per evaluation");
    *svg += &text(x(1.0), 26.0, r#"font-weight="bold""#, &heading);
    *svg += &text(x(31.6), 388.0, centred, "links");
    for (index, Method { name, colour, .. }) in METHODS.into_iter().enumerate() {
        *svg += r#"<polyline points=""#;
        for (&links, row) in LENGTHS.iter().zip(costs) {
            if let Some(cost) = row[index].filter(|cost| *cost < 1e4) {
                write!(svg, "{:.1},{:.1} ", x(links as f64), y(cost))?;
            }
        }
        write!(svg, r#"" fill="none" stroke="{colour}" stroke-width="2"/>"#)?;
        let legend_y = 60.0 + 16.0 * index as f64;
        *svg += &text(x(1.2), legend_y, &format!(r#"fill="{colour}""#), name);
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut svg = String::from(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 920 400""#);
    svg += r#" font-family="sans-serif" font-size="13">"#;
    svg += r#"<rect width="920" height="400" fill="white"/>"#;
    for (left, title, joint_axes) in [
        (0.0, "Revolute joints", &[Vec3::y()][..]),
        (460.0, "Cardan joints", &[Vec3::y(), Vec3::z()]),
    ] {
        let costs = measure(joint_axes);
        print_table(title, &costs);
        draw_panel(&mut svg, left, title, &costs)?;
    }
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/chains.svg");
    std::fs::write(path, svg + "</svg>\n")?;
    println!("\ndrawn in {path}");
    Ok(())
}
