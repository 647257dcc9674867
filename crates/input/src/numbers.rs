//! Numbers as people type them on a command line, and angles that seem to be in the wrong unit.

use std::f64::consts::TAU;

/// One or more numbers. Text that could be either one or two, such as `0,5`, is refused.
pub fn parse_numbers(text: &str) -> Result<Vec<f64>, String> {
    let text = text.trim();
    let numbers = parse_vector(text)?;
    if numbers.len() == 2 && text.replace(',', ".").parse::<f64>().is_ok() {
        return Err(ambiguous(text));
    }
    Ok(numbers)
}

/// Finite numbers apart by spaces or commas, where a single one would not do, so that `0,5` can only be two.
pub fn parse_vector(text: &str) -> Result<Vec<f64>, String> {
    let list = text.trim().trim_start_matches('[').trim_end_matches(']');
    // With spaces about, "1,5" may be a decimal comma, so it is not split.
    let has_spaces = list.contains(char::is_whitespace);
    let is_separator = |letter: char| letter.is_whitespace() || letter == ',' && !has_spaces;
    let words = list
        .split(is_separator)
        .map(|word| word.trim_end_matches(','));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    // Nobody starts a number as the last ones of "1,000" and "0,05" start.
    let has_leading_zero = |word: &&str| matches!(word.as_bytes(), [b'0', b'0'..=b'9', ..]);
    if !has_spaces && words.iter().skip(1).any(has_leading_zero) {
        return Err(ambiguous(list));
    }
    words.into_iter().map(parse_number).collect()
}

fn parse_number(word: &str) -> Result<f64, String> {
    match word.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value),
        _ if word.contains(',') => Err(ambiguous(word)),
        _ => Err(format!("'{word}' is not a finite number")),
    }
}

/// The words for text that may be one number with a comma in it, or two numbers.
pub fn ambiguous(text: &str) -> String {
    format!(
        "'{text}' is ambiguous: write a fraction with a point and no other mark, and put a space between two numbers"
    )
}

/// Whether an angle that is read as radians was more likely meant as degrees.
///
/// Real joints go a little beyond a turn, and a limit in the thousands is a way to write that there is none.
pub fn looks_like_degrees(angle_rad: f64) -> bool {
    let size = angle_rad.abs();
    let least = if size.fract() == 0.0 { TAU } else { 2.1 * TAU };
    size > least && size <= 720.0
}

/// The words for an angle that [`looks_like_degrees`].
pub fn degrees_warning(what: &str, angle_rad: f64) -> String {
    let turns = angle_rad.abs() / TAU;
    let meant_rad = angle_rad.to_radians();
    format!(
        "{what} is {angle_rad} rad, or {turns:.1} turns, which looks like degrees; {angle_rad}° is {meant_rad:.4} rad"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_read_with_spaces_or_commas() {
        for text in ["0 5", "0, 5", "[0,5]", "0.0,5", "0,5.0"] {
            assert_eq!(parse_numbers(text), Ok(vec![0.0, 5.0]), "{text}");
        }
        assert_eq!(parse_numbers("100,200,300"), Ok(vec![100.0, 200.0, 300.0]));
        assert_eq!(parse_numbers("1,-5"), Ok(vec![1.0, -5.0]));
    }

    #[test]
    fn what_could_be_one_number_is_refused() {
        for text in [
            "0,5",
            "-1,25",
            "1,5e-3",
            "0,5 0,5 0",
            "1,000",
            "1,000.5",
            "1,000,000",
            "0,05,0",
        ] {
            assert!(
                parse_numbers(text).unwrap_err().contains("is ambiguous"),
                "{text}"
            );
        }
    }

    #[test]
    fn degrees_are_told_from_the_limits_of_real_joints() {
        assert!(
            [90.0, -170.0, 10.0, 22.5, 360.0]
                .into_iter()
                .all(looks_like_degrees)
        );
        assert!(
            ![3.0, TAU, 6.981, 12.57, 1e3, 1e16]
                .into_iter()
                .any(looks_like_degrees)
        );
    }
}
