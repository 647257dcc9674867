//! A body's key `manipulator`, and a script's.

use lodestone_flight::{Manipulator, ManipulatorMode, ManipulatorOrder};
use lodestone_input::{Fault, Under, unknown};
use lodestone_model::{Command, Frame, PlantCommand, check, find_axis, find_frame};
use lodestone_physics::step::Axes;
use lodestone_physics::{Mechanism, Vec3};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ManipulatorSpec {
    joints: Vec<String>,
    tip: String,
    brakes: Option<String>,
    max_speed_m_s: f64,
    max_rate_rad_s: f64,
    max_lag_rad: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OrderSpec {
    body: String,
    mode: Option<ManipulatorMode>,
    velocity_m_s: Option<Vec3>,
    rate_rad_s: Option<Vec3>,
    axes: Option<Axes>,
    for_s: Option<f64>,
}

impl ManipulatorSpec {
    pub fn build(&self, frames: &[Frame], mechanism: &Mechanism) -> Result<Manipulator, Fault> {
        if !(1..=20).contains(&self.joints.len()) {
            return Err(Fault::new(
                "joints",
                "a manipulator has from 1 to 20 joints",
            ));
        }
        let tip = &frames[find_frame(frames, &self.tip).under("tip")?];
        let inputs = || mechanism.linkage.inputs.iter().map(String::as_str);
        let input = |name: &String| {
            inputs()
                .position(|own| own == name)
                .ok_or_else(|| unknown("input", name, inputs()))
        };
        Ok(Manipulator {
            axes: self
                .joints
                .iter()
                .map(|name| find_axis(mechanism, name))
                .collect::<Result<_, _>>()
                .under("joints")?,
            tip: (tip.link, tip.link_from_frame),
            brakes: self
                .brakes
                .as_ref()
                .map(input)
                .transpose()
                .under("brakes")?,
            max_speed_m_s: check::positive("max_speed_m_s", self.max_speed_m_s)?,
            max_rate_rad_s: check::positive("max_rate_rad_s", self.max_rate_rad_s)?,
            max_lag_rad: check::positive("max_lag_rad", self.max_lag_rad.unwrap_or(0.1))?,
        })
    }
}

impl OrderSpec {
    pub fn command(&self) -> Result<Command, Fault> {
        let order = match (self.mode, self.velocity_m_s.or(self.rate_rad_s)) {
            (Some(mode), None) if self.axes.is_none() && self.for_s.is_none() => {
                ManipulatorOrder::Mode(mode)
            }
            (None, Some(_)) => ManipulatorOrder::Move {
                velocity_m_s: self.velocity_m_s.unwrap_or_default(),
                rate_rad_s: self.rate_rad_s.unwrap_or_default(),
                axes: self.axes.unwrap_or_default(),
                for_s: self
                    .for_s
                    .map(|seconds| check::time("for_s", seconds))
                    .transpose()?,
            },
            _ => {
                return Err(Fault::new(
                    "",
                    "give a `mode` alone; or velocity_m_s, rate_rad_s or both",
                ));
            }
        };
        Ok(Command::plant(
            self.body.clone(),
            PlantCommand::Manipulate(order),
        ))
    }
}
