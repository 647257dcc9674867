//! What an expectation or a signal measures.

use lodestone_input::{Fault, Under, unknown};
use lodestone_model::{Body, Measure, Measured, World, check};
use lodestone_physics::Vec3;
use serde::Deserialize;

const MEASURES: [&str; 27] = [
    "x_m",
    "y_m",
    "z_m",
    "yaw_rad",
    "roll_rad",
    "pitch_rad",
    "side_slip_rad",
    "yaw_rate_rad_s",
    "longitudinal_accel_m_s2",
    "lateral_accel_m_s2",
    "joint_position",
    "joint_velocity",
    "speed_m_s",
    "omega_rad_s",
    "separation_m",
    "position_error_m",
    "attitude_error_deg",
    "contact_force_n",
    "nozzle_thrust_n",
    "separation_error_m",
    "coil_current_a",
    "wheel_momentum_n_m_s",
    "battery_charge_j",
    "transfer_efficiency",
    "latched",
    "sensor_force_n",
    "sensor_torque_n_m",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MeasureSpec {
    pub body: String,
    pub link: Option<String>,
    pub joint: Option<String>,
    pub sensor: Option<String>,
    /// `BODY` or `BODY/LINK`.
    pub frame: Option<String>,
    pub measure: String,
    pub other: Option<String>,
    pub target: Option<Vec<f64>>,
    /// Only for a signal.
    pub resolution: Option<f64>,
}

impl MeasureSpec {
    pub fn measured(&self, world: &World) -> Result<Measured, Fault> {
        let body = &world.bodies[world.find(&self.body).under("body")?];
        let link = self
            .link
            .as_ref()
            .map(|name| body.frame(name).cloned())
            .transpose()
            .under("link")?;
        let frame = |text: &String| {
            let (name, link) = text.split_once('/').unzip();
            let own = &world.bodies[world.find(name.unwrap_or(text))?];
            Ok::<_, String>((
                own.name.clone(),
                link.map_or(Ok(&own.frames[0]), |link| own.frame(link))?
                    .clone(),
            ))
        };
        let (seen_from, measure) = (
            self.frame.as_ref().map(frame).transpose().under("frame")?,
            self.measure(world, body)?,
        );
        use Measure::*;
        match measure {
            Position(_) | Yaw | Roll | Pitch | Speed | Omega | PositionError(_)
            | AttitudeError(_) => {}
            _ if seen_from.is_some() => {
                return Err(Fault::new(
                    "frame",
                    format!("{} takes no frame here", self.measure),
                ));
            }
            _ => {}
        }
        let is_of_whole_body = matches!(
            measure,
            JointPosition(_)
                | JointVelocity(_)
                | ContactForce
                | NozzleThrust
                | CoilCurrent
                | WheelMomentum
                | BatteryCharge
                | TransferEfficiency
                | Latched(_)
                | SensorLoad(..)
        );
        if is_of_whole_body && link.is_some() {
            let advice = if matches!(measure, ContactForce) {
                "; a load sensor gives the load on one link"
            } else {
                ""
            };
            return Err(Fault::new(
                "link",
                format!("{} takes no `link`{advice}", self.measure),
            ));
        }
        Ok(Measured {
            body: self.body.clone(),
            link,
            seen_from,
            measure,
        })
    }

    pub fn in_words(&self) -> String {
        let parts = self
            .link
            .iter()
            .chain(&self.joint)
            .chain(&self.sensor)
            .map(|name| format!("/{name}"));
        let frame = self
            .frame
            .as_ref()
            .map(|name| format!(" in {name}"))
            .unwrap_or_default();
        format!(
            "{}{} {}{frame}",
            self.body,
            parts.collect::<String>(),
            self.measure
        )
    }

    fn measure(&self, world: &World, body: &Body) -> Result<Measure, Fault> {
        let refuse = |cause: &str| Err(Fault::new("measure", format!("{} {cause}", self.measure)));
        let axis = || {
            self.joint
                .as_ref()
                .map_or(Err("this measure needs a `joint`".into()), |name| {
                    body.axis(name)
                })
                .under("joint")
        };
        if self.joint.is_some() && !self.measure.starts_with("joint_")
            || self.link.is_some() && self.measure.contains("_accel_")
        {
            return refuse("takes no such `joint` or `link`");
        }
        let sensor = || {
            let names = || {
                body.mechanism
                    .fittings
                    .gauges
                    .iter()
                    .map(|own| own.name.as_str())
            };
            let name = self
                .sensor
                .as_ref()
                .ok_or_else(|| Fault::new("measure", "this measure needs a `sensor`"))?;
            names()
                .position(|own| own == name)
                .ok_or_else(|| unknown("sensor", name, names()))
                .under("sensor")
        };
        if self.sensor.is_some() && !self.measure.starts_with("sensor_") {
            return refuse("takes no `sensor`");
        }
        Ok(
            match (
                self.measure.as_str(),
                self.other.as_ref(),
                self.target.as_deref(),
            ) {
                ("x_m", None, None) => Measure::Position(0),
                ("y_m", None, None) => Measure::Position(1),
                ("z_m", None, None) => Measure::Position(2),
                ("yaw_rad", None, None) => Measure::Yaw,
                ("roll_rad", None, None) => Measure::Roll,
                ("pitch_rad", None, None) => Measure::Pitch,
                ("side_slip_rad", None, None) => Measure::SideSlip,
                ("yaw_rate_rad_s", None, None) => Measure::YawRate,
                ("longitudinal_accel_m_s2", None, None) => Measure::Accel(0),
                ("lateral_accel_m_s2", None, None) => Measure::Accel(1),
                ("joint_position", None, None) => Measure::JointPosition(axis()?),
                ("joint_velocity", None, None) => Measure::JointVelocity(axis()?),
                ("speed_m_s", None, None) => Measure::Speed,
                ("omega_rad_s", None, None) => Measure::Omega,
                ("contact_force_n", None, None) => Measure::ContactForce,
                ("latched", other, None) => other
                    .map(|name| world.find(name))
                    .transpose()
                    .map(|_| Measure::Latched(other.cloned()))
                    .under("other")?,
                ("sensor_force_n", None, None) => Measure::SensorLoad(sensor()?, 0),
                ("sensor_torque_n_m", None, None) => Measure::SensorLoad(sensor()?, 3),
                ("nozzle_thrust_n", None, None) => world
                    .robot(Some(&self.body))
                    .map(|_| Measure::NozzleThrust)
                    .under("body")?,
                ("separation_m", Some(other), None) => world
                    .find(other)
                    .map(|_| Measure::Separation(other.clone()))
                    .under("other")?,
                ("separation_error_m", Some(other), Some(&[range_m])) => world
                    .find(other)
                    .map(|_| Measure::SeparationError(other.clone(), range_m))
                    .under("other")?,
                ("position_error_m", Some(other), Some(&[x, y, z])) => world
                    .find(other)
                    .map(|_| Measure::OffsetError(other.clone(), Vec3::new(x, y, z)))
                    .under("other")?,
                ("coil_current_a", ..) if body.coils.is_empty() => {
                    return refuse("needs a body that has coils");
                }
                ("wheel_momentum_n_m_s", ..) if body.devices.wheels.is_empty() => {
                    return refuse("needs a body that has wheels");
                }
                ("battery_charge_j", ..) if body.devices.battery.is_none() => {
                    return refuse("needs a body that has a battery");
                }
                ("coil_current_a", None, None) => Measure::CoilCurrent,
                ("wheel_momentum_n_m_s", None, None) => Measure::WheelMomentum,
                ("battery_charge_j", None, None) => Measure::BatteryCharge,
                ("transfer_efficiency", None, None) => Measure::TransferEfficiency,
                ("separation_error_m", ..) => {
                    return refuse("takes `other`, a body's name, and `target: [distance]`");
                }
                ("position_error_m", None, Some(&[x, y, z])) => {
                    Measure::PositionError(Vec3::new(x, y, z))
                }
                ("attitude_error_deg", None, Some(&[x, y, z, w])) => {
                    Measure::AttitudeError(check::unit_quaternion([x, y, z, w]).under("target")?)
                }
                ("separation_m", ..) => return refuse("takes `other`, a body's name"),
                ("position_error_m", ..) => return refuse("takes `target: [x, y, z]`"),
                ("attitude_error_deg", ..) => return refuse("takes `target: [x, y, z, w]`"),
                (name, ..) if MEASURES.contains(&name) => {
                    return refuse("takes neither `other` nor `target`");
                }
                (name, ..) => {
                    return Err(Fault::new("measure", unknown("measure", name, MEASURES)));
                }
            },
        )
    }
}
