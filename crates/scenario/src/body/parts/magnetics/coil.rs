//! A coil of any shape, with its housing and its circuit.

use super::{BodyDraft, link_frame, part_pose};
use crate::body::shapes::{ring, z_along};
use crate::checks::{optional, refuse};
use lodestone_input::{AtKey, KeyError};
use lodestone_model::MountedCoil;
use lodestone_model::check::{self, between, direction, length, positive};
use lodestone_physics::contact::{Collider, Shape};
use lodestone_physics::magnetics::circuit::Circuit;
use lodestone_physics::magnetics::{Coil, Strip, StripPath, Winding};
use lodestone_physics::{Pose, Quat, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;
use std::f64::consts::PI;

/// The most straight sides of a coil, counting each turn of a spiral. The cost goes as its square.
const MAX_SIDES: usize = 2000;

/// A coil. Give its outline by one of `radius_m`, `rectangle_m` and `polygon_m`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CoilSpec {
    /// The radius of a circular loop, to the middle of its winding, in m.
    radius_m: Option<f64>,
    /// The sides of a rectangular loop along the coil's y and z, in m.
    rectangle_m: Option<[f64; 2]>,
    /// The corners of any other loop in the order of the current, each as y, z or as x, y, z, in m.
    polygon_m: Option<Vec<Vec<f64>>>,
    /// The number of turns.
    turns: f64,
    /// Lays the turns flat as a spiral, each this far inside the one before, in m.
    pitch_m: Option<f64>,
    /// The width across the outline and the height along the axis of the rectangle that the turns
    /// fill, in m. In a spiral it is the section of each turn.
    section_m: Option<[f64; 2]>,
    /// The radius of a round cross-section that the turns fill, in m. With 0 the coil is a filament.
    #[serde(default)]
    winding_radius_m: f64,
    /// The link that carries the coil. The default is the root.
    link: Option<String>,
    /// The centre of the loop in its link's frame, in m.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    position_m: Vec3,
    /// The axis of the loop, which is the coil's x, in its link's frame.
    #[serde(default = "Vec3::x")]
    #[schemars(with = "[f64; 3]")]
    axis: Vec3,
    /// A further turn of the coil and its axis in the link's frame, as x, y, z, w.
    orientation: Option<[f64; 4]>,
    /// The radius, in m, of a solid tube around the outline. Without one the coil touches nothing.
    housing_radius_m: Option<f64>,
    /// The RMS current of all tones, in A, at which commands are clipped. By default there is no limit.
    max_current_a: Option<f64>,
    /// The coil's circuit. Its resistance and supply always act; its inductance and induction need
    /// `emff.circuits`. Without one, the coil is an ideal current source.
    circuit: Option<CircuitSpec>,
}

/// The electric circuit of a coil.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CircuitSpec {
    /// The resistance of the winding, in Ω.
    resistance_ohm: f64,
    /// The self-inductance with no iron or conductor near, in H. By default it is derived from the
    /// coil's `winding_radius_m` or `section_m`.
    inductance_h: Option<f64>,
    /// The tuning capacitors, in F. Alternating current passes through the one that tunes it best.
    #[serde(default)]
    capacitors_f: Vec<f64>,
    /// The peak voltage of the supply, in V. By default there is no limit.
    max_voltage_v: Option<f64>,
}

impl CoilSpec {
    pub(super) fn add_to(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let frame = link_frame(&self.link, draft)?;
        let coil = self.geometry()?.transformed(&frame.link_from_frame);
        if let Some(tube_radius_m) = self.housing_radius_m {
            let housing = self
                .housing(&coil, tube_radius_m)
                .at_key("housing_radius_m")?;
            draft.body.mechanism.links[frame.link.0]
                .colliders
                .extend(housing);
        }
        draft.body.coils.push(MountedCoil {
            link: frame.link,
            max_current_a: optional("max_current_a", self.max_current_a, |key, amperes| {
                between(key, amperes, 1e-9, 1e6)
            })?,
            circuit: optional("circuit", self.circuit.as_ref(), |key, spec| {
                spec.circuit(&coil).at_key(key)
            })?,
            coil,
        });
        Ok(())
    }

    /// Returns the coil in the frame of its URDF link.
    pub(super) fn geometry(&self) -> Result<Coil, KeyError> {
        let turns = positive("turns", self.turns)?;
        let outline = self.outline()?;
        let pose = part_pose(self.position_m, self.orientation, self.axis)?;
        if let (StripPath::Circle { radius_m }, None, None) =
            (&outline, self.section_m, self.pitch_m)
        {
            let circle = Coil {
                axis: direction("axis", self.axis)?,
                winding_radius_m: between(
                    "winding_radius_m",
                    self.winding_radius_m,
                    0.0,
                    0.5 * radius_m,
                )?,
                ..Coil::circle(*radius_m, turns)
            };
            return Ok(circle.transformed(&check::pose(self.position_m, self.orientation)?));
        }
        let (section_key, [width_m, height_m]) = self.section()?;
        let is_flat = self
            .polygon_m
            .iter()
            .flatten()
            .all(|corner| corner.len() == 2);
        if !is_flat && (width_m + height_m > 0.0 || self.pitch_m.is_some()) {
            return refuse(
                "polygon_m",
                "a section or a pitch needs a flat outline, given as y, z",
            );
        }
        let paths = self.paths(outline, width_m)?;
        if paths
            .iter()
            .any(|path| path.offset(-0.5 * width_m).is_none())
        {
            return refuse(
                section_key,
                "the winding is too wide for its outline, and would cross itself",
            );
        }
        let share = 1.0 / paths.len() as f64;
        let strips = paths.into_iter().map(|path| Strip {
            path,
            width_m,
            height_m,
            turns: share,
        });
        Ok(Coil::from_winding(Winding::new(strips), turns).transformed(&pose))
    }

    fn outline(&self) -> Result<StripPath, KeyError> {
        match (self.radius_m, self.rectangle_m, &self.polygon_m) {
            (Some(radius_m), None, None) => {
                let radius_m = length("radius_m", radius_m)?;
                Ok(StripPath::Circle { radius_m })
            }
            (None, Some([first_m, second_m]), None) => {
                let sides_m = [
                    length("rectangle_m", first_m)?,
                    length("rectangle_m", second_m)?,
                ];
                Ok(StripPath::rectangle(0, sides_m))
            }
            (None, None, Some(corners)) => polygon(corners).at_key("polygon_m"),
            _ => refuse(
                "",
                "a coil takes one of radius_m, rectangle_m and polygon_m",
            ),
        }
    }

    /// Returns the key that gives the section, and its width and height. Round any outline but a
    /// plain circle, a round section counts as the square of the same area.
    fn section(&self) -> Result<(&'static str, [f64; 2]), KeyError> {
        let Some([width_m, height_m]) = self.section_m else {
            let radius_m = between("winding_radius_m", self.winding_radius_m, 0.0, 1e3)?;
            return Ok(("winding_radius_m", [radius_m * PI.sqrt(); 2]));
        };
        if self.winding_radius_m != 0.0 {
            return refuse("section_m", "give this or winding_radius_m, not both");
        }
        let sides_m = [
            between("section_m", width_m, 0.0, 1e3)?,
            between("section_m", height_m, 0.0, 1e3)?,
        ];
        Ok(("section_m", sides_m))
    }

    /// Returns the outline, or each turn of a spiral as a closed loop.
    fn paths(&self, outline: StripPath, width_m: f64) -> Result<Vec<StripPath>, KeyError> {
        let Some(pitch_m) = self.pitch_m else {
            return Ok(vec![outline]);
        };
        if length("pitch_m", pitch_m)? < width_m {
            return refuse(
                "pitch_m",
                "the turns are wider than this, and would overlap",
            );
        }
        let sides = match &outline {
            StripPath::Circle { .. } => 1,
            StripPath::Polygon { corners, .. } => corners.len(),
        };
        let max_turns = MAX_SIDES / sides;
        if self.turns.fract() != 0.0 || self.turns > max_turns as f64 {
            return refuse(
                "turns",
                format!("this spiral takes a whole number of turns, up to {max_turns}"),
            );
        }
        let turn = |index: u32| {
            let path = outline.offset(-f64::from(index) * pitch_m);
            let has_room = |path: &StripPath| path.offset(-0.5 * pitch_m).is_some();
            path.filter(has_room).ok_or_else(|| {
                KeyError::new(
                    "turns",
                    format!("only {index} turns fit inside the outline at this pitch"),
                )
            })
        };
        (0..self.turns as u32).map(turn).collect()
    }

    /// Returns the solid tube round the outline of a coil that is in its link's frame.
    fn housing(&self, coil: &Coil, tube_radius_m: f64) -> Result<Vec<Collider>, KeyError> {
        let corners = match self.outline()? {
            StripPath::Polygon { corners, .. } => corners,
            StripPath::Circle { radius_m } => {
                // There is no one rotation from x to −x, but a ring looks the same from both sides.
                let rotation = Quat::rotation_between(&Vec3::x(), &coil.axis).unwrap_or_default();
                let pose = Pose::from_parts(coil.centre_m.into(), rotation);
                return Ok(vec![Collider::new(ring(radius_m, tube_radius_m)?, pose)]);
            }
        };
        let radius_m = between("", tube_radius_m, 1e-6, coil.radius_m)?;
        let point =
            |index: usize| coil.centre_m + coil.axes() * corners[index % corners.len()].position_m;
        let capsule = |side: usize| {
            let [from, to] = [point(side), point(side + 1)];
            let half_length_m = 0.5 * (to - from).norm();
            Collider::new(
                Shape::Capsule {
                    radius_m,
                    half_length_m,
                },
                z_along((from + to) / 2.0, to - from),
            )
        };
        Ok((0..corners.len()).map(capsule).collect())
    }
}

/// Reads a polygon's corners. A corner that repeats the one before, or the first, is left out.
fn polygon(corners: &[Vec<f64>]) -> Result<StripPath, KeyError> {
    if corners.len() > MAX_SIDES {
        return refuse("", format!("a polygon has at most {MAX_SIDES} corners"));
    }
    let mut points = Vec::new();
    for (index, corner) in corners.iter().enumerate() {
        let point = match corner[..] {
            [y, z] if corners[0].len() == 2 => Vec3::new(0.0, y, z),
            [x, y, z] if corners[0].len() == 3 => Vec3::new(x, y, z),
            _ => {
                return refuse(
                    &index.to_string(),
                    "give every corner as y, z, or every one as x, y, z",
                );
            }
        };
        points.push(check::position(&index.to_string(), point)?);
    }
    let is_same = |a: &Vec3, b: &Vec3| (a - b).norm() < 1e-9;
    points.dedup_by(|a, b| is_same(a, b));
    if points.len() > 1 && is_same(&points[0], &points[points.len() - 1]) {
        points.pop();
    }
    let spans_area =
        |pair: &[Vec3]| (pair[0] - points[0]).cross(&(pair[1] - points[0])).norm() > 1e-14;
    if !points.windows(2).any(spans_area) {
        return refuse("", "a polygon needs three corners that are not on one line");
    }
    Ok(StripPath::polygon(&points, Vec3::x()))
}

impl CircuitSpec {
    fn circuit(&self, coil: &Coil) -> Result<Circuit, KeyError> {
        let Some(inductance_h) = self.inductance_h.or_else(|| coil.self_inductance_h()) else {
            let cause =
                "give inductance_h, or the coil's winding_radius_m or section_m to derive it from";
            return refuse("", cause);
        };
        for &farads in &self.capacitors_f {
            between("capacitors_f", farads, 1e-15, 1e3)?;
        }
        Ok(Circuit {
            resistance_ohm: between("resistance_ohm", self.resistance_ohm, 1e-9, 1e9)?,
            inductance_h: between("inductance_h", inductance_h, 1e-12, 1e6)?,
            capacitors_f: self.capacitors_f.clone(),
            max_voltage_v: optional("max_voltage_v", self.max_voltage_v, positive)?,
        })
    }
}
