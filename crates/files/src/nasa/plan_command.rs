//! Translates the commands at the stations of NASA's plans into the steps that a robot takes.

use lodestone_flight::{ArmAction, DockAction, PerchAction, PlanSetting, PlanStep, Planner};
use lodestone_input::{KeyError, UnknownName};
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
    /// Whether the world has a dock.
    pub has_dock: bool,
    /// Whether the world has a handrail.
    pub has_handrail: bool,
    /// Whether the robot has a perching arm.
    pub has_arm: bool,
    /// Whether the robot navigates by its filter, and not by the true state.
    pub has_filter: bool,
}

/// A command as a plan gives it. It has only the fields that its type needs.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PlanCommand {
    /// The command's name, in any case.
    pub r#type: String,
    duration: Option<f64>,
    berth: Option<u8>,
    /// The arm's pan, in degrees.
    pan: Option<f64>,
    /// The arm's tilt, in degrees.
    tilt: Option<f64>,
    /// For the arm, the joints to move. Other commands use it for other things.
    which: Option<Value>,
    open: Option<bool>,
    check_zones: Option<bool>,
    check_obstacles: Option<bool>,
    enable_holonomic: Option<bool>,
    planner: Option<String>,
}

/// What a plan's command comes to in this simulator.
pub enum CommandEffect {
    /// The robot takes this step.
    Step(PlanStep),
    /// The command is skipped. The text says where it has no meaning: "in a world with no dock".
    Skipped(&'static str),
}

impl PlanCommand {
    /// Translates the command. As in NASA's loader, case is ignored and an unknown name is an
    /// error.
    pub fn effect(&self, equipment: Equipment) -> Result<CommandEffect, KeyError> {
        use CommandEffect::Skipped;
        let is_this = |name: &&str| name.eq_ignore_ascii_case(&self.r#type);
        let Some(name) = NAMES.into_iter().find(is_this) else {
            let cause = UnknownName::new("command", &self.r#type, NAMES);
            return Err(KeyError::new("type", cause));
        };
        let step = match name {
            "dock" | "undock" if !equipment.has_dock => {
                return Ok(Skipped("in a world with no dock"));
            }
            "armPanAndTilt" | "gripperControl" | "perch" | "unperch" if !equipment.has_arm => {
                return Ok(Skipped("for a robot with no arm"));
            }
            "perch" | "unperch" if !equipment.has_handrail => {
                return Ok(Skipped("in a world with no handrail"));
            }
            "initializeBias" if !equipment.has_filter => {
                return Ok(Skipped("with `navigation: truth`"));
            }
            "wait" | "stationKeep" => {
                let duration_s = self.required("duration", self.duration)?;
                PlanStep::Wait(check::time("duration", duration_s)?)
            }
            "dock" => PlanStep::Dock(DockAction::Dock {
                berth: self.required("berth", self.berth)?,
                from_afar: true,
            }),
            "undock" => PlanStep::Dock(DockAction::Undock),
            "perch" => PlanStep::Perch(PerchAction::Perch),
            "unperch" => PlanStep::Perch(PerchAction::Unperch),
            "armPanAndTilt" => PlanStep::Arm(self.arm_move()?),
            "gripperControl" => {
                let opens = self.required("open", self.open)?;
                PlanStep::Arm(ArmAction::Gripper(if opens { 100.0 } else { 0.0 }))
            }
            "idlePropulsion" => PlanStep::Idle,
            "initializeBias" => PlanStep::EstimateBias,
            "setCheckZones" => {
                let checks = self.required("checkZones", self.check_zones)?;
                PlanStep::Set(PlanSetting::Validate(checks))
            }
            "setCheckObstacles" => {
                let checks = self.required("checkObstacles", self.check_obstacles)?;
                PlanStep::Set(PlanSetting::CheckCollisions(checks))
            }
            "setHolonomicMode" => {
                let is_holonomic = self.required("enableHolonomic", self.enable_holonomic)?;
                PlanStep::Set(PlanSetting::FaceForward(!is_holonomic))
            }
            "setPlanner" => PlanStep::Set(PlanSetting::Planner(self.planner()?)),
            _ => return Ok(Skipped("here")),
        };
        Ok(CommandEffect::Step(step))
    }

    fn required<T>(&self, key: &str, value: Option<T>) -> Result<T, KeyError> {
        value.ok_or_else(|| KeyError::new("", format!("a {} needs its `{key}`", self.r#type)))
    }

    fn arm_move(&self) -> Result<ArmAction, KeyError> {
        let which = self.required("which", self.which.as_ref().and_then(Value::as_str))?;
        let pan = || self.required("pan", self.pan).map(Some);
        let tilt = || self.required("tilt", self.tilt).map(Some);
        let (pan, tilt) = match which.to_lowercase().as_str() {
            "pan" => (pan()?, None),
            "tilt" => (None, tilt()?),
            "both" => (pan()?, tilt()?),
            _ => {
                let cause = UnknownName::new("value", which, ["Pan", "Tilt", "Both"]);
                return Err(KeyError::new("which", cause));
            }
        };
        match (ArmAction::Move { pan, tilt }).checked() {
            ArmAction::Invalid { reason, .. } => Err(KeyError::new("", reason)),
            action => Ok(action),
        }
    }

    fn planner(&self) -> Result<Planner, KeyError> {
        let name = self.required("planner", self.planner.as_ref())?;
        let unknown = || UnknownName::new("planner", name, ["trapezoidal", "qp"]);
        serde_json::from_value(name.to_lowercase().into())
            .map_err(|_| KeyError::new("planner", unknown()))
    }
}
