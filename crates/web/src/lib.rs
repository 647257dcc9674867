//! What the report and the 3D view share: their browser libraries.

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
