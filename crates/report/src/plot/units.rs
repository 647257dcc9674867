//! What a field measures, and in which unit, as far as its schema tells.

use lodestone_messages::Step;

/// By a type's name without its package, and a field of it, or `*` for any.
const KNOWN: [(&str, &str, &str, &str); 32] = [
    ("Point", "*", "position", "m"),
    ("Point32", "*", "position", "m"),
    ("Transform", "translation", "position", "m"),
    ("Quaternion", "*", "quaternion", ""),
    ("Twist", "linear", "velocity", "m/s"),
    ("Twist", "angular", "angular velocity", "rad/s"),
    ("Accel", "linear", "acceleration", "m/s²"),
    ("Accel", "angular", "angular acceleration", "rad/s²"),
    ("Wrench", "force", "force", "N"),
    ("Wrench", "torque", "torque", "N·m"),
    ("Imu", "linear_acceleration", "acceleration", "m/s²"),
    ("Imu", "angular_velocity", "angular velocity", "rad/s"),
    ("MagneticField", "magnetic_field", "magnetic field", "T"),
    ("JointState", "position", "joint position", "rad or m"),
    ("JointState", "velocity", "joint velocity", "rad/s or m/s"),
    ("JointState", "effort", "joint effort", "N·m or N"),
    ("Range", "range", "range", "m"),
    ("LaserScan", "ranges", "range", "m"),
    ("Temperature", "temperature", "temperature", "°C"),
    ("FluidPressure", "fluid_pressure", "pressure", "Pa"),
    ("BatteryState", "voltage", "voltage", "V"),
    ("BatteryState", "current", "current", "A"),
    ("Time", "sec", "time", "s"),
    ("Time", "nanosec", "time", "ns"),
    ("Contact", "peak_force_n", "force", "N"),
    ("Contact", "max_penetration_m", "penetration", "m"),
    ("Contact", "time_in_contact_s", "time in contact", "s"),
    ("MotionProgress", "perc_complete", "progress", "%"),
    ("MotionProgress", "secs_remaining", "time left", "s"),
    ("FanState", "nozzle_opening", "nozzle opening", "share"),
    ("Totals", "momentum", "momentum", "N·s"),
    ("Totals", "angular_momentum", "angular momentum", "N·m·s"),
];

/// Those that a field's comment may start with, and what they measure.
const IN_COMMENTS: [(&str, &str); 14] = [
    ("m", "length"),
    ("m/s", "velocity"),
    ("m/s²", "acceleration"),
    ("rad", "angle"),
    ("rad/s", "angular velocity"),
    ("N", "force"),
    ("N·m", "torque"),
    ("N·m·s", "angular momentum"),
    ("J", "energy"),
    ("W", "power"),
    ("Hz", "frequency"),
    ("A", "current"),
    ("V", "voltage"),
    ("s", "time"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    pub quantity: String,
    /// Empty if it has none, or if that is not known.
    pub unit: &'static str,
}

impl Measure {
    pub fn new(quantity: &str, unit: &'static str) -> Self {
        Self {
            quantity: quantity.into(),
            unit,
        }
    }

    /// The innermost field that tells anything decides.
    pub fn of(topic: &str, steps: &[Step]) -> Self {
        let fields = steps.iter().rev().filter_map(|step| match *step {
            Step::Field {
                owner,
                name,
                comment,
            } => Some((owner.rsplit('/').next().unwrap_or(owner), name, comment)),
            Step::Item(_) => None,
        });
        let holds_accelerations = fields
            .clone()
            .any(|(owner, name, _)| (owner, name) == ("ControlState", "accel"));
        let told = |(owner, name, comment): (&str, &str, &str)| {
            let owner = if holds_accelerations && owner == "Twist" {
                "Accel"
            } else {
                owner
            };
            let known = KNOWN
                .iter()
                .find(|known| known.0 == owner && [name, "*"].contains(&known.1));
            let first_words = comment
                .split([',', ';'])
                .next()
                .unwrap_or_default()
                .trim_matches(['[', ']', '(', ')', ' ']);
            let commented = || {
                IN_COMMENTS
                    .iter()
                    .find(|known| known.0 == first_words)
                    .map(|known| Self::new(known.1, known.0))
            };
            known
                .map(|known| Self::new(known.2, known.3))
                .or_else(commented)
        };
        match fields.clone().find_map(told) {
            Some(measure) => measure,
            // A plain array, which only its topic explains.
            None if topic.ends_with("/emff/coil_current") || topic.ends_with("/emff/current") => {
                Self::new("current", "A")
            }
            None => Self::new(fields.map(|field| field.1).next().unwrap_or("value"), ""),
        }
    }
}
