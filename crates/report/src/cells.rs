//! Formats numbers, text and times for the cells of a table.

/// Returns the shortest text that reads back as the same number.
pub fn number_cell(value: f64) -> String {
    format!("{value:?}")
}

/// Returns text in a form that a spreadsheet will not run as a formula.
pub fn text_cell(text: &str) -> String {
    let is_formula =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    if is_formula {
        format!("'{text}")
    } else {
        text.into()
    }
}

/// Returns a time in seconds as exact text. An `f64` would lose the nanoseconds of a date.
pub fn seconds_text(time_ns: u64) -> String {
    let fraction = format!("{:09}", time_ns % 1_000_000_000);
    let fraction = fraction.trim_end_matches('0');
    format!("{}.{fraction:0<1}", time_ns / 1_000_000_000)
}
