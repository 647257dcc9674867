//! The browser libraries that the report and the 3D view embed. The build script fetches them.

macro_rules! unpacked {
    ($path:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $path))
    };
}

/// The files of three.js, each as the name under which the others import it and its text.
pub static THREE: [(&str, &str); 3] = [
    ("three.core.js", unpacked!("three/three.core.js")),
    ("three.module.js", unpacked!("three/three.module.js")),
    ("OrbitControls.js", unpacked!("three/OrbitControls.js")),
];

/// The minified script of uPlot, which draws the report's charts.
pub static UPLOT_SCRIPT: &str = unpacked!("uplot/uPlot.iife.min.js");
/// The style sheet of uPlot.
pub static UPLOT_STYLE: &str = unpacked!("uplot/uPlot.min.css");
/// The licence of uPlot, which goes with every copy of its script.
pub static UPLOT_LICENCE: &str = unpacked!("uplot/LICENSE");
