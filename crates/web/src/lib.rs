//! What the report and the 3D view share: their browser libraries.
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
