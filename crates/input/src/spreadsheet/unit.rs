//! Converts the units that a table names into factors to SI.

use std::f64::consts::{PI, TAU};

/// Units that take a prefix.
const METRIC_UNITS: [&str; 17] = [
    "m", "s", "N", "Nm", "Ns", "Nms", "A", "V", "W", "J", "T", "H", "Hz", "Pa", "rad", "ohm", "Ω",
];
const PREFIXES: [(&str, f64); 9] = [
    ("n", 1e-9),
    ("u", 1e-6),
    ("µ", 1e-6),
    ("μ", 1e-6),
    ("m", 1e-3),
    ("c", 1e-2),
    ("k", 1e3),
    ("M", 1e6),
    ("", 1.0),
];
/// The other units, by their spellings in lower case. A bare `g` is left out, since it may be a
/// mass or an acceleration.
const OTHER_UNITS: [(&[&str], f64); 15] = [
    (
        &[
            "1", "kg", "turns", "sec", "secs", "second", "seconds", "meter", "meters", "metre",
            "metres",
        ],
        1.0,
    ),
    (
        &[
            "newton", "newtons", "amp", "amps", "ampere", "amperes", "volt", "volts", "radian",
            "radians",
        ],
        1.0,
    ),
    (
        &["msec", "milliseconds", "millimeters", "millimetres"],
        1e-3,
    ),
    (&["min", "minutes"], 60.0),
    (&["h", "hr", "hours"], 3600.0),
    (&["deg", "degree", "degrees", "°", "º"], PI / 180.0),
    (&["dps"], PI / 180.0),
    (&["rev"], TAU),
    (&["rpm"], TAU / 60.0),
    (&["in", "inch", "inches"], 0.0254),
    (&["ft", "feet"], 0.3048),
    (&["lbf"], 4.448_221_615_260_5),
    (&["lbm"], 0.453_592_37),
    (&["kgf"], 9.806_65),
    (&["gauss"], 1e-4),
];

/// Returns the factor that converts a unit to SI, or `None` if the unit is unknown. It may be a
/// product or a quotient, such as `mm`, `deg/s`, `N·m` or `m/s^2`.
pub fn unit_in_si(unit: &str) -> Option<f64> {
    let mut factor = 1.0;
    for (index, part) in unit.split('/').enumerate() {
        let mut terms = part
            .split([' ', '*', '·', '⋅', '.', '(', ')'])
            .filter(|term| !term.is_empty())
            .peekable();
        terms.peek()?;
        let product: f64 = terms.map(term_in_si).product::<Option<f64>>()?;
        factor = if index == 0 {
            product
        } else {
            factor / product
        };
    }
    Some(factor)
}

/// Returns the factor of a symbol with its power, or of two that a hyphen joins, as in `in-lbf`.
fn term_in_si(term: &str) -> Option<f64> {
    if let Some(factor) = symbol_in_si(term) {
        return Some(factor);
    }
    let term = term
        .replace('²', "2")
        .replace('³', "3")
        .replace('¹', "1")
        .replace('⁻', "-")
        .replace('^', "");
    let (symbol, rest) =
        term.split_at(term.find(|letter: char| letter == '-' || letter.is_ascii_digit())?);
    let factor = symbol_in_si(symbol)?;
    match rest.parse() {
        Ok(power) => Some(factor.powi(power)),
        Err(_) => Some(factor * symbol_in_si(rest.strip_prefix('-')?)?),
    }
}

fn symbol_in_si(symbol: &str) -> Option<f64> {
    for (prefix, factor) in PREFIXES {
        if symbol
            .strip_prefix(prefix)
            .is_some_and(|unit| METRIC_UNITS.contains(&unit))
        {
            return Some(factor);
        }
    }
    let lower_case = symbol.to_lowercase();
    let (_, factor) = OTHER_UNITS
        .iter()
        .find(|(names, _)| names.contains(&&*lower_case))?;
    Some(*factor)
}

/// Splits a heading such as `x (mm)` or `x [mm]` into its name and its unit.
pub fn split_heading(heading: &str) -> Option<(&str, &str)> {
    let (name, unit) = heading
        .trim_matches([' ', '"'])
        .strip_suffix([')', ']'])?
        .split_once(['(', '['])?;
    // In `position[2]` the number is an index.
    let is_index = unit.bytes().all(|byte| byte.is_ascii_digit());
    (!is_index).then(|| (name.trim_end_matches([' ', '_']), unit.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_converted_to_si() {
        for (unit, expected) in [
            ("m", 1.0),
            ("mm", 1e-3),
            ("ms", 1e-3),
            ("m s^-1", 1.0),
            ("mm/s²", 1e-3),
            ("cm2", 1e-4),
            ("km/h", 1.0 / 3.6),
            ("Nm", 1.0),
            ("nm", 1e-9),
            ("kN·m", 1e3),
            ("N/mm", 1e3),
            ("in-lbf", 0.112_984_829),
            ("Deg/s", 0.017_453_292_52),
            ("RPM", 0.104_719_755_1),
            ("1/min", 1.0 / 60.0),
        ] {
            assert!(
                (unit_in_si(unit).unwrap() / expected - 1.0).abs() < 1e-8,
                "{unit}"
            );
        }
        for unit in ["g", "lb", "counts", "%", "°C", "m/", "\u{fffd}m", "MM"] {
            assert_eq!(unit_in_si(unit), None, "{unit}");
        }
    }
}
