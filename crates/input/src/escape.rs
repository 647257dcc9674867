//! Text that stays text, in a page, in XML or on a terminal.

/// For HTML or XML, between tags or quotes.
pub fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\'' => out.push_str("&#39;"),
            _ => out.push(letter),
        }
    }
    out
}

/// Text from a file, without the control characters that would act on a terminal or spoil XML.
pub fn printable(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() || "\u{fffe}\u{ffff}".contains(letter),
        " ",
    )
}
