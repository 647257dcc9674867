//! What the report and the 3D view share: their browser libraries, and text that stays text.
//!
//! A library is empty if the build could not reach the npm registry.

macro_rules! unpacked {
    ($path:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $path))
    };
}

/// three.js, by the names under which its files import each other.
pub static THREE: [(&str, &str); 3] = [
    ("three.core.js", unpacked!("three/three.core.js")),
    ("three.module.js", unpacked!("three/three.module.js")),
    ("OrbitControls.js", unpacked!("three/OrbitControls.js")),
];

pub static UPLOT_SCRIPT: &str = unpacked!("uplot/uPlot.iife.min.js");
pub static UPLOT_STYLE: &str = unpacked!("uplot/uPlot.min.css");
pub static UPLOT_LICENCE: &str = unpacked!("uplot/LICENSE");

pub const HOW_TO_GET_LIBRARIES: &str =
    "this program was built without its browser libraries; build it again where the npm registry can be reached";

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
    text.replace(|letter: char| letter.is_control() || "\u{fffe}\u{ffff}".contains(letter), " ")
}
