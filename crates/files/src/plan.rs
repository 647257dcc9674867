//! NASA's plan files, `.fplan`.

use super::parse_json;
use super::plan_command::{Equipment, Meaning, PlanCommand};
use lodestone_flight::{Attitude, PlanStep, Row, Segment, Setpoint, Waypoint};
use lodestone_input::{Fault, InputError, Source, Under};
use lodestone_model::{check, unit_quaternion};
use lodestone_physics::{Pose, Quat, Vec3};
use serde::Deserialize;
use serde_json::json;

pub struct Plan {
    pub mode: Option<String>,
    /// Of speed, acceleration, rate and angular acceleration.
    pub limits: [Option<f64>; 4],
    pub steps: Vec<PlanStep>,
    /// Of the vehicle that it was made for.
    pub mass_kg: Option<f64>,
    /// Of the commands that have no effect here.
    pub notices: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PlanFile {
    inertia_configuration: Option<InertiaSpec>,
    operating_limits: Option<LimitsSpec>,
    sequence: Vec<Element>,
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
struct Element {
    r#type: String,
    coordinate: Option<Coordinate>,
    waypoints: Option<Vec<[f64; 20]>>,
    #[serde(default)]
    sequence: Vec<PlanCommand>,
}

/// Angles are in degrees.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Coordinate {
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
    pub fn read(source: &Source, text: &str, equipment: Equipment) -> Result<Self, InputError> {
        let PlanFile {
            inertia_configuration,
            operating_limits,
            sequence,
        } = parse_json(source, text)?;
        let own = operating_limits.unwrap_or_default();
        let mut plan = Self {
            mode: own.flight_mode.map(|mode| mode.to_lowercase()),
            limits: [
                own.target_linear_velocity,
                own.target_linear_accel,
                own.target_angular_velocity,
                own.target_angular_accel,
            ],
            steps: Vec::new(),
            mass_kg: inertia_configuration.and_then(|own| own.mass),
            notices: Vec::new(),
        };
        let blame = |fault: Fault| {
            InputError::new(format!("{source}: {}", fault.keys.join(".")), fault.cause)
        };
        let rows: usize = sequence
            .iter()
            .filter_map(|element| element.waypoints.as_ref())
            .map(Vec::len)
            .sum();
        if sequence.is_empty() || rows + sequence.len() > Segment::MAX_ROWS {
            let cause = format!(
                "a plan has from 1 to {} stations and waypoints, got {}",
                Segment::MAX_ROWS,
                rows + sequence.len()
            );
            return Err(blame(Fault::new("sequence", cause)));
        }
        let segments = sequence
            .iter()
            .enumerate()
            .map(|(index, element)| element.segment().under(&format!("sequence.{index}")));
        let segments: Vec<Option<Segment>> = segments.collect::<Result<_, _>>().map_err(blame)?;
        for (index, element) in sequence.iter().enumerate() {
            let beside =
                |other: Option<usize>| other.and_then(|other| segments.get(other)?.as_ref());
            // The rows are what is flown. A station's own pose counts only if no segment meets it.
            let first_row = beside(Some(index + 1)).and_then(|next| next.rows().first());
            let arrival = match (&segments[index], beside(index.checked_sub(1)), first_row) {
                (Some(segment), ..) => Some(PlanStep::Segment(segment.clone())),
                (None, Some(_), _) => None,
                (None, None, Some(row)) => Some(PlanStep::Station(row.setpoint.pose.into())),
                (None, None, None) => Some(PlanStep::Station(
                    element
                        .station()
                        .under(&format!("sequence.{index}"))
                        .map_err(blame)?,
                )),
            };
            let mut steps = Vec::new();
            for (number, command) in element.sequence.iter().enumerate() {
                let path = format!("sequence.{index}.sequence.{number}");
                match command.meaning(equipment).under(&path).map_err(blame)? {
                    Meaning::Step(step) => steps.push(step),
                    Meaning::Skipped(place) => plan.notices.push(format!(
                        "{source}: {path}: the command {:?} has no meaning {place}, and is skipped",
                        command.r#type
                    )),
                }
            }
            // NASA's robot takes a station's commands where it is, so the settings that lead them govern the way there.
            let leading_settings = match arrival {
                Some(PlanStep::Station(_)) => steps
                    .iter()
                    .take_while(|step| matches!(step, PlanStep::Set(_)))
                    .count(),
                _ => 0,
            };
            steps.splice(leading_settings..leading_settings, arrival);
            plan.steps.extend(steps);
        }
        let mut after_flight = plan
            .steps
            .iter()
            .rev()
            .take_while(|step| !matches!(step, PlanStep::Station(_) | PlanStep::Segment(_)));
        if after_flight.any(|step| matches!(step, PlanStep::Set(_))) {
            plan.notices.push(format!(
                "{source}: a setting lasts to the end of its plan, so those after the last motion have no effect"
            ));
        }
        Ok(plan)
    }
}

impl Element {
    /// `None` for a station.
    fn segment(&self) -> Result<Option<Segment>, Fault> {
        if self.r#type.to_lowercase().ends_with("station") {
            return self.station().map(|_| None);
        } else if !self.r#type.eq_ignore_ascii_case("Segment") {
            return Err(Fault::new(
                "type",
                lodestone_input::unknown("type", &self.r#type, ["ModuleBayStation", "Segment"]),
            ));
        }
        let waypoints = self
            .waypoints
            .as_ref()
            .ok_or_else(|| Fault::new("", "a segment needs its `waypoints`"))?;
        let rows = waypoints
            .iter()
            .enumerate()
            .map(|(index, numbers)| row(numbers).under(&format!("waypoints.{index}")));
        Segment::new(rows.collect::<Result<_, _>>()?, false)
            .map(Some)
            .map_err(|(_, cause)| Fault::new("waypoints", cause))
    }

    fn station(&self) -> Result<Waypoint, Fault> {
        let own = self
            .coordinate
            .as_ref()
            .ok_or_else(|| Fault::new("", "a station needs its `coordinate`"))?;
        let position = check::position("coordinate", Vec3::new(own.x, own.y, own.z))?;
        let rotation = Quat::from_euler_angles(
            own.roll.to_radians(),
            own.pitch.to_radians(),
            own.yaw.to_radians(),
        );
        let waypoint = Waypoint::from(Pose::from_parts(position.into(), rotation));
        Ok(if own.ignore_orientation {
            Waypoint {
                attitude: Attitude::Keep,
                ..waypoint
            }
        } else {
            waypoint
        })
    }
}

/// Time, position, velocity, acceleration, quaternion, body rate, and its rate.
fn row(numbers: &[f64; 20]) -> Result<Row, String> {
    let three = |first: usize| Vec3::from_column_slice(&numbers[first..first + 3]);
    let pose = Pose::from_parts(
        three(1).into(),
        unit_quaternion([10, 11, 12, 13].map(|index| numbers[index]))?,
    );
    Ok(Row {
        time_s: numbers[0],
        setpoint: Setpoint {
            pose,
            velocity: three(4),
            accel: three(7),
            omega: three(14),
            alpha: three(17),
        },
    })
}

/// A plan that flies these motions again, each as a segment between two stations.
pub fn plan_text(mode: &str, motions: &[Vec<Row>]) -> String {
    let station = |row: &Row| {
        let (p, (roll, pitch, yaw)) = (
            row.setpoint.pose.translation,
            row.setpoint.pose.rotation.euler_angles(),
        );
        let coordinate = json!({"x": p.x, "y": p.y, "z": p.z, "roll": roll.to_degrees(), "pitch": pitch.to_degrees(), "yaw": yaw.to_degrees()});
        json!({"type": "ModuleBayStation", "coordinate": coordinate, "sequence": []})
    };
    let mut sequence = Vec::from_iter(motions.iter().flatten().next().map(station));
    for rows in motions {
        let numbers = |Row {
                           time_s,
                           setpoint: own,
                       }: &Row| {
            let linear = [own.pose.translation.vector, own.velocity, own.accel];
            let all = linear
                .iter()
                .flatten()
                .chain(&own.pose.rotation.coords)
                .chain(&own.omega)
                .chain(&own.alpha);
            Vec::from_iter([time_s - rows[0].time_s].into_iter().chain(all.copied()))
        };
        sequence.push(
            json!({"type": "Segment", "waypoints": Vec::from_iter(rows.iter().map(numbers))}),
        );
        sequence.extend(rows.last().map(station));
    }
    format!(
        "{}\n",
        json!({"type": "ModuleBayPlan", "xpjson": "0.1", "operatingLimits": {"flightMode": mode}, "sequence": sequence})
    )
}
