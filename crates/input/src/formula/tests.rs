//! What formulas evaluate to, and which are refused.

use super::*;
use std::f64::consts::{FRAC_PI_4, PI};

const NAMES: [&str; 5] = ["x", "order", "info", "missing", "notch"];
const VALUES: [f64; 5] = [3.0, 4.0, -2.0, f64::NAN, 5.0];

fn evaluate(text: &str) -> Result<f64, FormulaError> {
    Ok(Formula::parse(text, NAMES.into_iter())?.value(|index| VALUES[index]))
}

#[track_caller]
fn assert_values(cases: &[(&str, f64)]) {
    for &(text, expected) in cases {
        let value = evaluate(text).unwrap();
        assert!(
            (value - expected).abs() <= 1e-15 * expected.abs(),
            "{text} gave {value}, not {expected}"
        );
    }
}

#[test]
fn operators_bind_as_in_mathematics() {
    assert_values(&[
        ("-x^2", -9.0),
        ("-3^2", -9.0),
        ("-x**2", -9.0),
        ("(-x)^2", 9.0),
        ("info^2", 4.0),
        ("2 * -x^2", -18.0),
        ("18 / -x^2", -2.0),
        ("1 - -x^2", 10.0),
        ("2^-1", 0.5),
        ("2^-info^2", 0.0625),
        ("2^3^2", 512.0),
        ("10 - 3 - 2", 5.0),
        ("12 / 2 * 3", 18.0),
        ("2 * 7 % 4", 2.0),
        ("1e-3*x + .5 + 2.", 2.503),
        ("1e-20 + 0 * x", 1e-20),
    ]);
}

#[test]
fn conditions_give_one_or_zero() {
    assert_values(&[
        ("0 < x < 2", 0.0),
        ("-5 < info <= -2", 1.0),
        ("0.1 + 0.2 == 0.3", 1.0),
        ("1e-16 == 0", 0.0),
        ("x != 3", 0.0),
        ("x > 1 or order > 9 and info > 0", 1.0),
        ("x > 1 && order > 9 || false", 0.0),
        ("not x > 5 and notch == 5", 1.0),
        ("!(x > 5) + !x", 1.0),
        ("missing < 1 or missing >= 1", 0.0),
    ]);
    let formula = Formula::parse("missing and x", NAMES.into_iter()).unwrap();
    assert!(!formula.holds(|index| VALUES[index]));
}

#[test]
fn functions_have_their_usual_values() {
    assert_values(&[
        ("sqrt(x^2 + order^2)", 5.0),
        ("hypot(x, order)", 5.0),
        ("hypot(x, order, 12)", 13.0),
        ("exp(-x^2)", 1.234_098_040_866_795_6e-4),
        ("ln(x)", 1.098_612_288_668_109_8),
        ("log(x)", 1.098_612_288_668_109_8),
        ("log10(1000)", 3.0),
        ("atan2(1, -1)", 3.0 * FRAC_PI_4),
        ("max(min(x, order, 7), info)", 3.0),
        ("pi + pi()", 2.0 * PI),
        ("sign(0) + sign(info)", -1.0),
    ]);
    assert!(evaluate("max(missing, 1)").unwrap().is_nan());
    assert!(evaluate("min(1, missing)").unwrap().is_nan());
}

#[test]
fn mistakes_are_refused_with_their_cause() {
    for (text, cause) in [
        ("x <", "ends too soon"),
        ("x < 5m", "from \"m\" on"),
        ("x < 0,5", "from \",5\" on"),
        ("x = 3", "from \"= 3\" on"),
        ("\u{2013}x", "makes no sense"),
        ("oder + 1", "unknown signal 'oder'; did you mean 'order'?"),
        ("sqr(x)", "unknown function 'sqr'; did you mean 'sqrt'?"),
        ("x(2)", "unknown function 'x'"),
        ("log(2, x)", "log() takes one number, got 2"),
        ("atan2(x)", "atan2() takes two numbers, got 1"),
        (&"(".repeat(100), "nested too deep"),
        (&"1^".repeat(2000), "too long"),
        (&"1+".repeat(3000), "too long"),
    ] {
        let error = evaluate(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn the_longest_formulas_fit_on_the_stack() {
    assert_eq!(evaluate(&("1^".repeat(MAX_POWERS) + "1")), Ok(1.0));
    assert_eq!(evaluate(&("1+".repeat(2000) + "1")), Ok(2001.0));
    assert_eq!(evaluate(&("-".repeat(4000) + "1")), Ok(1.0));
    assert!(evaluate(&("abs(".repeat(32) + "1 +")).is_err());
}
