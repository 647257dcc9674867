//! Reads the formats that others define: URDF, xacro, meshes, ROS parameter files, and NASA's plans and zones.

mod angles;
mod archive;
mod collada;
mod geometry;
mod mesh;
mod package;
pub mod params;
mod plan;
mod plan_command;
pub mod urdf;
mod urdf_lint;
mod urdf_xml;
mod xacro;
mod xml;
pub mod zones;

pub use angles::angles_in_degrees;
pub use archive::ReadFiles;
pub use plan::{Plan, plan_text};
pub use plan_command::Equipment;
pub use xacro::{is_xacro, use_python_for_xacro};

use lodestone_input::{InputError, Layer, Layers, Source};

/// For NASA's formats, in which unknown keys are passed over.
fn parse_json<T: serde::de::DeserializeOwned>(
    source: &Source,
    text: &str,
) -> Result<T, InputError> {
    if text.trim().is_empty() {
        return Err(InputError::new(source, "the file is empty"));
    }
    let tree: serde_json::Value = serde_json::from_str(text).map_err(|cause| {
        InputError::new(
            format!("{source}:{}", cause.line()),
            format!("this is not JSON: {cause}"),
        )
    })?;
    Layers(vec![Layer::of_tree(source, text.into(), tree)?]).parse()
}
