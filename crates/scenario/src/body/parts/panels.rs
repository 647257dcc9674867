//! Flat panels, which feel air and sunlight and may carry solar cells.

use super::{BodyDraft, Part};
use crate::checks::refuse;
use lodestone_input::{AtKey, KeyError};
use lodestone_model::check::{between, direction};
use lodestone_physics::Vec3;
use lodestone_physics::orbit::Panel;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_PANELS: usize = 200;

/// The flat surfaces of a body.
#[derive(Deserialize, JsonSchema)]
pub struct PanelKeys {
    /// Flat plates on which air and sunlight act, by how they face. Solar panels are among them.
    panels: Vec<PanelSpec>,
}

/// A thin, flat plate. Air and light act on whichever side they meet.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PanelSpec {
    /// The area of one side, in m².
    area_m2: f64,
    /// The direction that the side with the solar cells faces, in its link's frame.
    #[serde(default = "Vec3::x")]
    #[schemars(with = "[f64; 3]")]
    normal: Vec3,
    /// The share of the light on that side that charges the body's `battery`. The default is none.
    #[serde(default)]
    efficiency: f64,
    /// The drag coefficient, which multiplies the area that faces the flow. The default is 2.2.
    drag_coefficient: Option<f64>,
    /// The share of the light that it reflects, as a mirror does. The default is none.
    #[serde(default)]
    reflectance: f64,
    /// The link that carries the panel. The default is the root.
    link: Option<String>,
    /// The panel's centre in its link's frame, in m.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    position_m: Vec3,
    /// A further turn of the panel and its normal in the link's frame, as x, y, z, w.
    orientation: Option<[f64; 4]>,
}

impl Part for PanelKeys {
    fn defaults() -> Value {
        json!({"panels": []})
    }

    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        if self.panels.len() > MAX_PANELS {
            return refuse("panels", format!("a body has at most {MAX_PANELS} panels"));
        }
        for (index, spec) in self.panels.iter().enumerate() {
            let panel = spec.panel(draft).at_key(&format!("panels.{index}"))?;
            draft.body.panels.push(panel);
        }
        Ok(())
    }

    fn refuse_unused_keys(&self, draft: &BodyDraft) -> Result<(), KeyError> {
        match self.panels.iter().position(|panel| panel.efficiency > 0.0) {
            Some(index) if draft.body.battery.is_none() => {
                let cause = "solar cells charge a `battery`, and this body has none";
                refuse(&format!("panels.{index}.efficiency"), cause)
            }
            _ => Ok(()),
        }
    }
}

impl PanelSpec {
    fn panel(&self, draft: &BodyDraft) -> Result<Panel, KeyError> {
        let mount = draft.mount(
            draft.frame_index(&self.link)?,
            self.position_m,
            self.orientation,
        )?;
        Ok(Panel {
            link: mount.link,
            centre_m: mount.link_from_frame.translation.vector,
            normal: mount.link_from_frame.rotation * direction("normal", self.normal)?,
            area_m2: between("area_m2", self.area_m2, 1e-9, 1e8)?,
            drag_coefficient: between(
                "drag_coefficient",
                self.drag_coefficient.unwrap_or(2.2),
                0.0,
                10.0,
            )?,
            reflectance: between("reflectance", self.reflectance, 0.0, 1.0)?,
            efficiency: between("efficiency", self.efficiency, 0.0, 1.0)?,
        })
    }
}
