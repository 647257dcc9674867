//! What a controller answers. It is the message that a guest on ROS sends, so that both have the same effect.

use crate::convert::{exactly, finite, numbers, refused, three};
use lodestone_guest::{FLAPS, NOZZLES, SETPOINT, WRENCH};
use lodestone_messages::lodestone_msgs::{
    CoilDrive, ControlState, GuestActuation, GuestAnswer, GuestControl, GuestLoad, PmcGoal,
};
use lodestone_messages::{Message, geometry_msgs as msg};
use lodestone_model::unit_quaternion;
use lodestone_physics::magnetics::Drive;
use lodestone_physics::{Pose, Wrench};
use lodestone_topics::convert;
use lodestone_topics::mobility::COUNTS_PER_RAD_S;
use pyo3::prelude::*;

type Given<'a, 'py> = &'a Bound<'py, PyAny>;
type Chain<'py> = PyResult<PyRefMut<'py, Inputs>>;

/// Actuator inputs for one tick. Each method adds one and returns the same object, so calls can be chained.
///
/// A robot holds a wrench or nozzles for 0.32 s and a setpoint for 2 s, and then stops. Coils and wheels keep theirs until
/// changed. A push lasts one tick. Pushes add up; of any other input to one body, the last counts.
#[pyclass(module = "lodestone")]
#[derive(Default)]
pub struct Inputs(pub GuestAnswer);

pub fn wrench_control(body: &str, wrench: Wrench) -> GuestControl {
    GuestControl {
        body: body.into(),
        level: WRENCH,
        wrench: convert::wrench(wrench),
        ..GuestControl::default()
    }
}

/// Each opening is from 0 to 1.
pub fn nozzle_control(body: &str, openings: impl Iterator<Item = f64>) -> GuestControl {
    let nozzle_positions = openings.map(|own| (255.0 * own).round() as u8).collect();
    let nozzles = vec![PmcGoal {
        motor_speed: 0,
        nozzle_positions,
    }];
    GuestControl {
        body: body.into(),
        level: FLAPS,
        nozzles,
        ..GuestControl::default()
    }
}

fn load(force_n: Option<Given>, torque_n_m: Option<Given>) -> PyResult<Wrench> {
    Ok(Wrench {
        force: three("force_n", force_n)?,
        torque: three("torque_n_m", torque_n_m)?,
    })
}

/// An empty list would mean no change.
fn some_numbers(what: &str, value: Given) -> PyResult<Vec<f64>> {
    Some(numbers(what, value)?)
        .filter(|all| !all.is_empty())
        .ok_or_else(|| refused(format!("{what} is empty")))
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
        force_n: Option<Given>,
        torque_n_m: Option<Given>,
    ) -> Chain<'py> {
        this.0
            .controls
            .push(wrench_control(body, load(force_n, torque_n_m)?));
        Ok(this)
    }

    /// Has a robot's own controller track this. The orientation is x, y, z, w; linear parts are in world axes.
    #[pyo3(signature = (body, position, orientation, velocity=None, body_rate=None))]
    fn setpoint<'py>(
        mut this: PyRefMut<'py, Self>,
        body: &str,
        position: Given,
        orientation: Given,
        velocity: Option<Given>,
        body_rate: Option<Given>,
    ) -> Chain<'py> {
        let rotation = unit_quaternion(exactly("orientation", orientation)?).map_err(refused)?;
        let pose = convert::pose(&Pose::from_parts(
            three("position", Some(position))?.into(),
            rotation,
        ));
        let twist: msg::Twist =
            convert::twist(three("velocity", velocity)?, three("body_rate", body_rate)?);
        let setpoint = ControlState {
            pose,
            twist,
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

    /// Opens each nozzle, and then each thruster, from 0 to 1 in 255 steps. Without speeds, the impellers keep the flight mode's.
    #[pyo3(signature = (body, openings, speeds_rad_s=None))]
    fn nozzles<'py>(
        mut this: PyRefMut<'py, Self>,
        body: &str,
        openings: Given,
        speeds_rad_s: Option<Given>,
    ) -> Chain<'py> {
        let within = |what: &str, all: Vec<f64>, most: f64| match all
            .iter()
            .find(|own| !(0.0..=most).contains(*own))
        {
            Some(own) => Err(refused(format!(
                "{what} must be from 0 to {most:.0}, got {own}"
            ))),
            None => Ok(all),
        };
        let mut control = nozzle_control(
            body,
            within("openings", numbers("openings", openings)?, 1.0)?.into_iter(),
        );
        if let Some(speeds) = speeds_rad_s {
            let speeds = within(
                "speeds_rad_s",
                some_numbers("speeds_rad_s", speeds)?,
                (255.0 / COUNTS_PER_RAD_S).ceil(),
            )?;
            control.level = NOZZLES;
            control.nozzles.resize(speeds.len(), PmcGoal::default());
            let goals = control.nozzles.iter_mut().zip(speeds);
            goals.for_each(|(goal, speed)| {
                goal.motor_speed = (speed * COUNTS_PER_RAD_S).round() as u8
            });
        }
        this.0.controls.push(control);
        Ok(this)
    }

    /// One current for each coil. With a frequency they are RMS. The rest are one number for all coils, or one for each; a coil
    /// with a load is not driven, but receives power. A load of `None` is a driven coil, and a load of 0 on a coil with
    /// no current is a short circuit.
    #[pyo3(signature = (body, amperes, frequency_hz=None, phase_rad=None, load_ohm=None))]
    fn currents<'py>(
        mut this: PyRefMut<'py, Self>,
        body: &str,
        amperes: Given,
        frequency_hz: Option<Given>,
        phase_rad: Option<Given>,
        load_ohm: Option<Given>,
    ) -> Chain<'py> {
        let amperes = some_numbers("amperes", amperes)?;
        let for_each = |what: &str, value: Option<Given>| {
            for_each_coil(
                what,
                value.map_or(Ok(vec![0.0]), |given| numbers(what, given))?,
                amperes.len(),
            )
        };
        let frequencies = for_each("frequency_hz", frequency_hz)?;
        let phases = for_each("phase_rad", phase_rad)?;
        let loads = for_each_coil(
            "load_ohm",
            load_ohm.map_or(Ok(vec![None]), optional_loads)?,
            amperes.len(),
        )?;
        let drive = |coil: usize| CoilDrive {
            current: amperes[coil],
            frequency: frequencies[coil],
            phase: phases[coil],
            load: Drive::load_from_input(loads[coil], amperes[coil]),
        };
        let coils = (0..amperes.len()).map(drive).collect();
        this.0.actuations.push(GuestActuation {
            body: body.into(),
            coils,
            wheel_torques: Vec::new(),
        });
        Ok(this)
    }

    /// A torque on each reaction wheel. The body feels the opposite.
    fn wheels<'py>(mut this: PyRefMut<'py, Self>, body: &str, torques_n_m: Given) -> Chain<'py> {
        let wheel_torques = some_numbers("torques_n_m", torques_n_m)?;
        this.0.actuations.push(GuestActuation {
            body: body.into(),
            coils: Vec::new(),
            wheel_torques,
        });
        Ok(this)
    }

    /// An outside load on any body, at its root link's centre of mass or at the origin of `link`, in "world" or "body" axes.
    #[pyo3(signature = (body, force_n=None, torque_n_m=None, *, link="", axes="world"))]
    fn push<'py>(
        mut this: PyRefMut<'py, Self>,
        body: &str,
        force_n: Option<Given>,
        torque_n_m: Option<Given>,
        link: &str,
        axes: &str,
    ) -> Chain<'py> {
        if !["world", "body"].contains(&axes) {
            return Err(refused(lodestone_input::unknown(
                "axes",
                axes,
                ["world", "body"],
            )));
        }
        let wrench = convert::wrench(load(force_n, torque_n_m)?);
        this.0.loads.push(GuestLoad {
            body: body.into(),
            link: link.into(),
            wrench,
            in_body_axes: axes == "body",
        });
        Ok(this)
    }

    /// As the CDR of a `lodestone_msgs/GuestAnswer`, from that guest to the tick with that serial.
    fn encode(&self, guest: String, serial: u64) -> Vec<u8> {
        GuestAnswer {
            guest,
            serial,
            ..self.0.clone()
        }
        .encode()
    }
}

/// One value stands for every coil.
fn for_each_coil<T: Clone>(what: &str, values: Vec<T>, coils: usize) -> PyResult<Vec<T>> {
    match &values[..] {
        [one] => Ok(vec![one.clone(); coils]),
        _ if values.len() == coils => Ok(values),
        _ => Err(refused(format!(
            "{what} must have 1 or {coils} numbers, got {}",
            values.len()
        ))),
    }
}

/// A list of loads may have `None` for a coil that has none.
fn optional_loads(value: Given) -> PyResult<Vec<Option<f64>>> {
    match value.extract::<Vec<Option<f64>>>() {
        Ok(loads) if loads.contains(&None) => loads
            .into_iter()
            .map(|load| load.map(|ohms| finite("load_ohm", ohms)).transpose())
            .collect(),
        _ => Ok(numbers("load_ohm", value)?.into_iter().map(Some).collect()),
    }
}
