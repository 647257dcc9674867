//! Numbers, text and times as a table holds them.

/// The shortest text that reads back as the same number.
pub fn number_cell(value: f64) -> String {
    format!("{value:?}")
}

/// Text that a spreadsheet will not run as a formula.
pub fn text_cell(text: &str) -> String {
    let is_formula =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    if is_formula {
        format!("'{text}")
    } else {
        text.into()
    }
}

/// Exact, where a double would lose the nanoseconds of a date.
pub fn seconds_text(time_ns: u64) -> String {
    let fraction = format!("{:09}", time_ns % 1_000_000_000);
    format!(
        "{}.{:0<1}",
        time_ns / 1_000_000_000,
        fraction.trim_end_matches('0')
    )
}
