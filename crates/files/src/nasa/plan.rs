//! Reads NASA's flight plans, `.fplan`: a sequence of stations, and of segments between them.

use super::parse_json;
use super::plan_command::{CommandEffect, Equipment, PlanCommand};
use lodestone_flight::{Attitude, PlanStep, Segment, Setpoint, TimedSetpoint, Waypoint};
use lodestone_input::{AtKey, InputError, InputFile, KeyError, UnknownName};
use lodestone_model::check::{self, QuaternionError};
use lodestone_physics::{Pose, Quat, Vec3};
use serde::Deserialize;

/// A flight plan that has been read and checked.
pub struct Plan {
    /// The flight mode that the plan asks for, in lower case.
    pub mode: Option<String>,
    /// The plan's limits on speed, acceleration, angular rate and angular acceleration, in SI
    /// units.
    pub limits: [Option<f64>; 4],
    /// What the robot is to do, in order.
    pub steps: Vec<PlanStep>,
    /// The mass of the vehicle that the plan was made for.
    pub mass_kg: Option<f64>,
    /// A message for each part of the plan that has no effect here.
    pub notices: Vec<String>,
}

/// The keys of a plan that are read. Others are ignored.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PlanFile {
    inertia_configuration: Option<InertiaSpec>,
    operating_limits: Option<LimitsSpec>,
    sequence: Vec<SequenceItem>,
}

#[derive(Deserialize)]
struct InertiaSpec {
    mass: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct LimitsSpec {
    flight_mode: Option<String>,
    target_linear_velocity: Option<f64>,
    target_linear_accel: Option<f64>,
    target_angular_velocity: Option<f64>,
    target_angular_accel: Option<f64>,
}

/// A station or a segment.
#[derive(Deserialize)]
struct SequenceItem {
    r#type: String,
    coordinate: Option<PlanPose>,
    waypoints: Option<Vec<[f64; 20]>>,
    #[serde(default)]
    sequence: Vec<PlanCommand>,
}

/// The pose of a station, with its angles in degrees.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PlanPose {
    x: f64,
    y: f64,
    z: f64,
    #[serde(default)]
    roll: f64,
    #[serde(default)]
    pitch: f64,
    #[serde(default)]
    yaw: f64,
    #[serde(default)]
    ignore_orientation: bool,
}

impl Plan {
    /// Reads the plan in the `text` of `file`, for a robot that has `equipment`.
    pub fn read(file: &InputFile, text: &str, equipment: Equipment) -> Result<Self, InputError> {
        let spec: PlanFile = parse_json(file, text)?;
        let limits = spec.operating_limits.unwrap_or_default();
        let mut plan = Self {
            mode: limits.flight_mode.map(|mode| mode.to_lowercase()),
            limits: [
                limits.target_linear_velocity,
                limits.target_linear_accel,
                limits.target_angular_velocity,
                limits.target_angular_accel,
            ],
            steps: Vec::new(),
            mass_kg: spec.inertia_configuration.and_then(|inertia| inertia.mass),
            notices: Vec::new(),
        };
        let added = plan.add_sequence(file, &spec.sequence, equipment);
        if let Err(error) = added.at_key("sequence") {
            let place = format!("{file}: {}", error.keys.join("."));
            return Err(InputError::new(place, error));
        }
        if plan.has_setting_after_last_motion() {
            plan.notices.push(format!(
                "{file}: a setting lasts to the end of its plan, \
                 so those after the last motion have no effect"
            ));
        }
        Ok(plan)
    }

    fn add_sequence(
        &mut self,
        file: &InputFile,
        sequence: &[SequenceItem],
        equipment: Equipment,
    ) -> Result<(), KeyError> {
        check_length(sequence)?;
        let mut segments = Vec::new();
        for (index, item) in sequence.iter().enumerate() {
            segments.push(item.segment().at_key(&index.to_string())?);
        }
        for (index, item) in sequence.iter().enumerate() {
            let motion = motion_of(item, index, &segments).at_key(&index.to_string())?;
            let mut steps = Vec::new();
            for (number, command) in item.sequence.iter().enumerate() {
                let path = format!("{index}.sequence.{number}");
                match command.effect(equipment).at_key(&path)? {
                    CommandEffect::Step(step) => steps.push(step),
                    CommandEffect::Skipped(situation) => self.notices.push(format!(
                        "{file}: sequence.{path}: the command {:?} has no meaning {situation}, \
                         and is skipped",
                        command.r#type
                    )),
                }
            }
            if let Some(motion) = motion {
                // NASA's robot takes a station's commands where it is, so the settings that lead
                // them govern the way there.
                let is_station = matches!(motion, PlanStep::Station(_));
                let leading = steps
                    .iter()
                    .take_while(|step| is_station && is_setting(step));
                steps.insert(leading.count(), motion);
            }
            self.steps.extend(steps);
        }
        Ok(())
    }

    fn has_setting_after_last_motion(&self) -> bool {
        let is_motion =
            |step: &PlanStep| matches!(step, PlanStep::Station(_) | PlanStep::Segment(_));
        let mut after_last_motion = self.steps.iter().rev().take_while(|step| !is_motion(step));
        after_last_motion.any(is_setting)
    }
}

fn is_setting(step: &PlanStep) -> bool {
    matches!(step, PlanStep::Set(_))
}

fn check_length(sequence: &[SequenceItem]) -> Result<(), KeyError> {
    let waypoints = sequence.iter().filter_map(|item| item.waypoints.as_ref());
    let length = sequence.len() + waypoints.map(Vec::len).sum::<usize>();
    let max = Segment::MAX_ROWS;
    if !(1..=max).contains(&length) {
        let cause = format!("a plan has from 1 to {max} stations and waypoints, got {length}");
        return Err(KeyError::new("", cause));
    }
    Ok(())
}

/// Returns the motion for the item at `index`, or `None` for a station that a segment arrives at.
///
/// A segment's rows are what is flown, so a station's own pose counts only if no segment meets it.
fn motion_of(
    item: &SequenceItem,
    index: usize,
    segments: &[Option<Segment>],
) -> Result<Option<PlanStep>, KeyError> {
    if let Some(segment) = &segments[index] {
        return Ok(Some(PlanStep::Segment(segment.clone())));
    }
    if index > 0 && segments[index - 1].is_some() {
        return Ok(None);
    }
    let next_segment = segments.get(index + 1).and_then(Option::as_ref);
    let target = match next_segment.and_then(|segment| segment.rows().first()) {
        Some(first_row) => first_row.setpoint.pose.into(),
        None => item.station()?,
    };
    Ok(Some(PlanStep::Station(target)))
}

impl SequenceItem {
    /// Checks this item, and returns its segment, or `None` if it is a station.
    fn segment(&self) -> Result<Option<Segment>, KeyError> {
        if self.r#type.to_lowercase().ends_with("station") {
            self.station()?;
            return Ok(None);
        }
        if !self.r#type.eq_ignore_ascii_case("Segment") {
            let cause = UnknownName::new("type", &self.r#type, ["ModuleBayStation", "Segment"]);
            return Err(KeyError::new("type", cause));
        }
        let Some(waypoints) = &self.waypoints else {
            return Err(KeyError::new("", "a segment needs its `waypoints`"));
        };
        let mut rows = Vec::new();
        for (index, numbers) in waypoints.iter().enumerate() {
            rows.push(row(numbers).at_key(&format!("waypoints.{index}"))?);
        }
        let segment = Segment::new(rows, false).at_key("waypoints")?;
        Ok(Some(segment))
    }

    fn station(&self) -> Result<Waypoint, KeyError> {
        let Some(pose) = &self.coordinate else {
            return Err(KeyError::new("", "a station needs its `coordinate`"));
        };
        let position = check::position("coordinate", Vec3::new(pose.x, pose.y, pose.z))?;
        let [roll, pitch, yaw] = [pose.roll, pose.pitch, pose.yaw].map(f64::to_radians);
        let rotation = Quat::from_euler_angles(roll, pitch, yaw);
        let mut waypoint = Waypoint::from(Pose::from_parts(position.into(), rotation));
        if pose.ignore_orientation {
            waypoint.attitude = Attitude::Keep;
        }
        Ok(waypoint)
    }
}

/// Reads a waypoint: time, position, velocity, acceleration, quaternion, body rate, and its rate.
fn row(numbers: &[f64; 20]) -> Result<TimedSetpoint, QuaternionError> {
    let vector_at = |first: usize| Vec3::from_column_slice(&numbers[first..first + 3]);
    let rotation = check::unit_quaternion([10, 11, 12, 13].map(|index| numbers[index]))?;
    Ok(TimedSetpoint {
        time_s: numbers[0],
        setpoint: Setpoint {
            pose: Pose::from_parts(vector_at(1).into(), rotation),
            velocity: vector_at(4),
            accel: vector_at(7),
            omega: vector_at(14),
            alpha: vector_at(17),
        },
    })
}
