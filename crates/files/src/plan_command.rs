//! The commands at the stations of NASA's plan files.

use lodestone_flight::{ArmAction, DockAction, PlanSetting, PlanStep, Planner};
use lodestone_input::{Fault, Under, unknown};
use lodestone_model::check;
use serde::Deserialize;
use serde_json::Value;

/// Every command that some revision of NASA's plan loader knows.
const NAMES: [&str; 35] = [
    "armPanAndTilt",
    "clearData",
    "customGuestScience",
    "dock",
    "downloadData",
    "enableAstrobeeIntercomms",
    "genericCommand",
    "gripperControl",
    "guestScience",
    "idlePropulsion",
    "initializeBias",
    "pausePlan",
    "payloadOff",
    "payloadOn",
    "perch",
    "powerOffItem",
    "powerOnItem",
    "setCamera",
    "setCameraRecording",
    "setCameraStreaming",
    "setCheckObstacles",
    "setCheckZones",
    "setFlashlightBrightness",
    "setHolonomicMode",
    "setPlanner",
    "setTelemetryRate",
    "startGuestScience",
    "startRecording",
    "stationKeep",
    "stopGuestScience",
    "stopRecording",
    "switchLocalization",
    "undock",
    "unperch",
    "wait",
];

/// What the robot and its world have, of the things that commands need.
#[derive(Clone, Copy)]
pub struct Equipment {
    pub has_dock: bool,
    pub has_arm: bool,
    pub has_filter: bool,
}

/// A command has those of the fields that its type needs.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PlanCommand {
    pub r#type: String,
    duration: Option<f64>,
    berth: Option<u8>,
    /// In degrees, as is the tilt.
    pan: Option<f64>,
    tilt: Option<f64>,
    /// For the arm, the joints to move. Other commands use it for other things.
    which: Option<Value>,
    open: Option<bool>,
    check_zones: Option<bool>,
    check_obstacles: Option<bool>,
    enable_holonomic: Option<bool>,
    planner: Option<String>,
}

pub enum Meaning {
    Step(PlanStep),
    /// The words say where it has no meaning, as in "in a world with no dock".
    Skipped(&'static str),
}

impl PlanCommand {
    /// As in NASA's loader, the name's case does not count, and an unknown name is an error.
    pub fn meaning(&self, equipment: Equipment) -> Result<Meaning, Fault> {
        let Some(name) = NAMES
            .into_iter()
            .find(|name| name.eq_ignore_ascii_case(&self.r#type))
        else {
            return Err(Fault::new("type", unknown("command", &self.r#type, NAMES)));
        };
        let step = match name {
            "dock" | "undock" if !equipment.has_dock => {
                return Ok(Meaning::Skipped("in a world with no dock"));
            }
            "armPanAndTilt" | "gripperControl" if !equipment.has_arm => {
                return Ok(Meaning::Skipped("for a robot with no arm"));
            }
            "initializeBias" if !equipment.has_filter => {
                return Ok(Meaning::Skipped("with `navigation: truth`"));
            }
            "wait" | "stationKeep" => PlanStep::Wait(check::time(
                "duration",
                self.needs("duration", self.duration)?,
            )?),
            "dock" => PlanStep::Dock(DockAction::Dock {
                berth: self.needs("berth", self.berth)?,
                from_afar: true,
            }),
            "undock" => PlanStep::Dock(DockAction::Undock),
            "armPanAndTilt" => PlanStep::Arm(self.arm_move()?),
            "gripperControl" => {
                PlanStep::Arm(ArmAction::Gripper(if self.needs("open", self.open)? {
                    100.0
                } else {
                    0.0
                }))
            }
            "idlePropulsion" => PlanStep::Idle,
            "initializeBias" => PlanStep::EstimateBias,
            "setCheckZones" => PlanStep::Set(PlanSetting::Validate(
                self.needs("checkZones", self.check_zones)?,
            )),
            "setCheckObstacles" => PlanStep::Set(PlanSetting::CheckCollisions(
                self.needs("checkObstacles", self.check_obstacles)?,
            )),
            "setHolonomicMode" => PlanStep::Set(PlanSetting::FaceForward(
                !self.needs("enableHolonomic", self.enable_holonomic)?,
            )),
            "setPlanner" => PlanStep::Set(PlanSetting::Planner(self.planner()?)),
            _ => return Ok(Meaning::Skipped("here")),
        };
        Ok(Meaning::Step(step))
    }

    fn needs<T>(&self, key: &str, value: Option<T>) -> Result<T, Fault> {
        value.ok_or_else(|| Fault::new("", format!("a {} needs its `{key}`", self.r#type)))
    }

    fn arm_move(&self) -> Result<ArmAction, Fault> {
        let which = self.needs("which", self.which.as_ref().and_then(Value::as_str))?;
        let (pans, tilts) = match which.to_lowercase().as_str() {
            "pan" => (true, false),
            "tilt" => (false, true),
            "both" => (true, true),
            _ => {
                return Err(Fault::new(
                    "which",
                    unknown("value", which, ["Pan", "Tilt", "Both"]),
                ));
            }
        };
        let pan = pans.then(|| self.needs("pan", self.pan)).transpose()?;
        let tilt = tilts.then(|| self.needs("tilt", self.tilt)).transpose()?;
        match (ArmAction::Move { pan, tilt }).checked() {
            ArmAction::Invalid { reason, .. } => Err(Fault::new("", reason)),
            action => Ok(action),
        }
    }

    fn planner(&self) -> Result<Planner, Fault> {
        let name = self.needs("planner", self.planner.as_ref())?;
        serde_json::from_value(name.to_lowercase().into())
            .map_err(|_| unknown("planner", name, ["trapezoidal", "qp"]))
            .under("planner")
    }
}
