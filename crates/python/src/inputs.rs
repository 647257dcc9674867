//! The class `Inputs`, which is what a controller answers. It holds the message that a guest on ROS
//! sends, so that both have the same effect.

use crate::convert::{finite, read_array, read_numbers, read_vec3};
use crate::error::value_error;
use lodestone::{Pose, UnknownName, Wrench};
use lodestone_guest::{FLAPS, NOZZLES, SETPOINT, WRENCH};
use lodestone_messages::Message;
use lodestone_messages::lodestone_msgs::{
    CoilDrive, CoilDrives, ControlState, GuestActuation, GuestAnswer, GuestControl, GuestLoad,
    PmcGoal,
};
use lodestone_model::unit_quaternion;
use lodestone_topics::convert;
use lodestone_topics::mobility::COUNTS_PER_RAD_S;
use pyo3::prelude::*;

type ArrayLike<'a, 'py> = &'a Bound<'py, PyAny>;
/// The object that a method was called on, which it returns so that calls can be chained.
type Chained<'py> = PyResult<PyRefMut<'py, Inputs>>;

/// Actuator inputs for one tick. Each method adds one and returns the same object, so calls can be
/// chained.
///
/// A robot holds a wrench or nozzles for 0.32 s and a setpoint for 2 s, and then stops. Coils and
/// wheels keep theirs until changed. A push lasts one tick. Pushes add up; of any other input to
/// one body, the last counts.
#[pyclass(module = "lodestone")]
#[derive(Default)]
pub struct Inputs(pub GuestAnswer);

/// Returns the control that asks a robot for a wrench, in its axes.
pub fn wrench_control(body: &str, wrench: Wrench) -> GuestControl {
    GuestControl {
        body: body.into(),
        level: WRENCH,
        wrench: convert::wrench(wrench),
        ..GuestControl::default()
    }
}

/// Returns the control that opens a robot's nozzles, each from 0 to 1.
pub fn nozzle_control(body: &str, openings: impl Iterator<Item = f64>) -> GuestControl {
    let counts = openings.map(|opening| (255.0 * opening).round() as u8);
    GuestControl {
        body: body.into(),
        level: FLAPS,
        nozzles: vec![PmcGoal {
            motor_speed: 0,
            nozzle_positions: counts.collect(),
        }],
        ..GuestControl::default()
    }
}

fn read_wrench(force_n: Option<ArrayLike>, torque_n_m: Option<ArrayLike>) -> PyResult<Wrench> {
    Ok(Wrench {
        force: read_vec3("force_n", force_n)?,
        torque: read_vec3("torque_n_m", torque_n_m)?,
    })
}

/// Reads at least one number. In the message, an empty list would mean no change.
fn read_nonempty(name: &str, value: ArrayLike) -> PyResult<Vec<f64>> {
    let numbers = read_numbers(name, value)?;
    if numbers.is_empty() {
        return Err(value_error(format!("{name} is empty")));
    }
    Ok(numbers)
}

fn check_range(name: &str, numbers: &[f64], max: f64) -> PyResult<()> {
    for number in numbers {
        if !(0.0..=max).contains(number) {
            let cause = format!("{name} must be from 0 to {max:.0}, got {number}");
            return Err(value_error(cause));
        }
    }
    Ok(())
}

/// Returns a value for each coil. A single value stands for every coil.
fn per_coil<T: Clone>(name: &str, values: Vec<T>, coils: usize) -> PyResult<Vec<T>> {
    match values.len() {
        1 => Ok(vec![values[0].clone(); coils]),
        count if count == coils => Ok(values),
        count => Err(value_error(format!(
            "{name} must have 1 or {coils} numbers, got {count}"
        ))),
    }
}

/// Reads a number for each coil. `None` is zero for all.
fn read_per_coil(name: &str, value: Option<ArrayLike>, coils: usize) -> PyResult<Vec<f64>> {
    match value {
        Some(value) => per_coil(name, read_numbers(name, value)?, coils),
        None => Ok(vec![0.0; coils]),
    }
}

/// Reads the coils' loads, among which `None` is a coil that has no load.
fn read_loads(value: Option<ArrayLike>) -> PyResult<Vec<Option<f64>>> {
    let Some(value) = value else {
        return Ok(vec![None]);
    };
    if let Ok(loads) = value.extract::<Vec<Option<f64>>>()
        && loads.contains(&None)
    {
        for &ohms in loads.iter().flatten() {
            finite("load_ohm", ohms)?;
        }
        return Ok(loads);
    }
    let loads = read_numbers("load_ohm", value)?;
    Ok(loads.into_iter().map(Some).collect())
}

#[pymethods]
impl Inputs {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn __copy__(&self) -> Self {
        Self(self.0.clone())
    }

    fn __deepcopy__(&self, _memo: &Bound<PyAny>) -> Self {
        self.__copy__()
    }

    /// Asks a robot's allocator for this force and torque, in body axes about its centre of mass.
    #[pyo3(signature = (body, force_n=None, torque_n_m=None))]
    fn wrench<'py>(
        mut this: PyRefMut<'py, Self>,
        body: &str,
        force_n: Option<ArrayLike>,
        torque_n_m: Option<ArrayLike>,
    ) -> Chained<'py> {
        let wrench = read_wrench(force_n, torque_n_m)?;
        this.0.controls.push(wrench_control(body, wrench));
        Ok(this)
    }

    /// Has a robot's own controller track this state. The orientation is x, y, z, w, and the linear
    /// parts are in world axes.
    #[pyo3(signature = (body, position, orientation, velocity=None, body_rate=None))]
    fn setpoint<'py>(
        mut this: PyRefMut<'py, Self>,
        body: &str,
        position: ArrayLike,
        orientation: ArrayLike,
        velocity: Option<ArrayLike>,
        body_rate: Option<ArrayLike>,
    ) -> Chained<'py> {
        let orientation = read_array("orientation", orientation)?;
        let rotation = unit_quaternion(orientation).map_err(value_error)?;
        let position = read_vec3("position", Some(position))?;
        let velocity = read_vec3("velocity", velocity)?;
        let setpoint = ControlState {
            pose: convert::pose(&Pose::from_parts(position.into(), rotation)),
            twist: convert::twist(velocity, read_vec3("body_rate", body_rate)?),
            ..ControlState::default()
        };
        this.0.controls.push(GuestControl {
            body: body.into(),
            level: SETPOINT,
            setpoint,
            ..GuestControl::default()
        });
        Ok(this)
    }

    /// Opens each nozzle, and then each thruster, from 0 to 1 in 255 steps. Without speeds, the
    /// impellers keep those of the flight mode.
    #[pyo3(signature = (body, openings, speeds_rad_s=None))]
    fn nozzles<'py>(
        mut this: PyRefMut<'py, Self>,
        body: &str,
        openings: ArrayLike,
        speeds_rad_s: Option<ArrayLike>,
    ) -> Chained<'py> {
        let openings = read_numbers("openings", openings)?;
        check_range("openings", &openings, 1.0)?;
        let mut control = nozzle_control(body, openings.into_iter());
        if let Some(speeds) = speeds_rad_s {
            let speeds = read_nonempty("speeds_rad_s", speeds)?;
            check_range("speeds_rad_s", &speeds, (255.0 / COUNTS_PER_RAD_S).ceil())?;
            control.level = NOZZLES;
            control.nozzles.resize(speeds.len(), PmcGoal::default());
            for (goal, speed) in control.nozzles.iter_mut().zip(speeds) {
                goal.motor_speed = (speed * COUNTS_PER_RAD_S).round() as u8;
            }
        }
        this.0.controls.push(control);
        Ok(this)
    }

    /// Sets one current for each coil. With a frequency the currents are RMS. Each other argument
    /// is one number for all coils, or one for each.
    ///
    /// A coil with a load is not driven, but receives power. A load of `None` is a driven coil, and
    /// a load of 0 on a coil with no current is a short circuit.
    #[pyo3(signature = (body, amperes, frequency_hz=None, phase_rad=None, load_ohm=None))]
    fn currents<'py>(
        mut this: PyRefMut<'py, Self>,
        body: &str,
        amperes: ArrayLike,
        frequency_hz: Option<ArrayLike>,
        phase_rad: Option<ArrayLike>,
        load_ohm: Option<ArrayLike>,
    ) -> Chained<'py> {
        let amperes = read_nonempty("amperes", amperes)?;
        let frequencies = read_per_coil("frequency_hz", frequency_hz, amperes.len())?;
        let phases = read_per_coil("phase_rad", phase_rad, amperes.len())?;
        let loads = per_coil("load_ohm", read_loads(load_ohm)?, amperes.len())?;
        let drive = |coil: usize| CoilDrive {
            current: amperes[coil],
            frequency: frequencies[coil],
            phase: phases[coil],
            load: lodestone_physics::magnetics::CoilDrive::load_from_input(
                loads[coil],
                amperes[coil],
            ),
        };
        this.0.actuations.push(GuestActuation {
            body: body.into(),
            coils: (0..amperes.len()).map(drive).collect(),
            ..GuestActuation::default()
        });
        Ok(this)
    }

    /// Has each coil carry several tones at once. `amperes` has a row for each coil, with an RMS
    /// current for each of the frequencies. `phases_rad` has the same shape.
    #[pyo3(signature = (body, amperes, frequencies_hz, phases_rad=None))]
    fn tones<'py>(
        mut this: PyRefMut<'py, Self>,
        body: &str,
        amperes: Vec<Bound<PyAny>>,
        frequencies_hz: ArrayLike,
        phases_rad: Option<Vec<Bound<PyAny>>>,
    ) -> Chained<'py> {
        let frequencies = read_nonempty("frequencies_hz", frequencies_hz)?;
        if amperes.is_empty()
            || phases_rad
                .as_ref()
                .is_some_and(|rows| rows.len() != amperes.len())
        {
            return Err(value_error(
                "amperes and phases_rad must each have a row for each coil",
            ));
        }
        let mut tones = Vec::new();
        for (coil, row) in amperes.iter().enumerate() {
            let currents = read_per_coil("a row of amperes", Some(row), frequencies.len())?;
            let phase_row = phases_rad.as_ref().map(|rows| &rows[coil]);
            let phases = read_per_coil("a row of phases_rad", phase_row, frequencies.len())?;
            let tone = |index: usize| CoilDrive {
                current: currents[index],
                frequency: frequencies[index],
                phase: phases[index],
                load: 0.0,
            };
            tones.push(CoilDrives {
                coils: (0..frequencies.len()).map(tone).collect(),
            });
        }
        this.0.actuations.push(GuestActuation {
            body: body.into(),
            tones,
            ..GuestActuation::default()
        });
        Ok(this)
    }

    /// Puts a torque on each reaction wheel. The body feels the opposite.
    fn wheels<'py>(
        mut this: PyRefMut<'py, Self>,
        body: &str,
        torques_n_m: ArrayLike,
    ) -> Chained<'py> {
        this.0.actuations.push(GuestActuation {
            body: body.into(),
            wheel_torques: read_nonempty("torques_n_m", torques_n_m)?,
            ..GuestActuation::default()
        });
        Ok(this)
    }

    /// Puts an outside load on any body, in "world" or "body" axes. It acts at the root link's
    /// centre of mass, or at the origin of `link`.
    #[pyo3(signature = (body, force_n=None, torque_n_m=None, *, link="", axes="world"))]
    fn push<'py>(
        mut this: PyRefMut<'py, Self>,
        body: &str,
        force_n: Option<ArrayLike>,
        torque_n_m: Option<ArrayLike>,
        link: &str,
        axes: &str,
    ) -> Chained<'py> {
        let choices = ["world", "body"];
        if !choices.contains(&axes) {
            return Err(value_error(UnknownName::new("axes", axes, choices)));
        }
        this.0.loads.push(GuestLoad {
            body: body.into(),
            link: link.into(),
            wrench: convert::wrench(read_wrench(force_n, torque_n_m)?),
            in_body_axes: axes == "body",
        });
        Ok(this)
    }

    /// Returns the CDR of a `lodestone_msgs/GuestAnswer` from `guest`, for the tick with `serial`.
    fn encode(&self, guest: String, serial: u64) -> Vec<u8> {
        let mut answer = self.0.clone();
        answer.guest = guest;
        answer.serial = serial;
        answer.encode()
    }
}
