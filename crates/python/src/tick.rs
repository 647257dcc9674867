//! The classes `Tick` and `Body`, which a controller is shown. They hold the message that a guest
//! on ROS is sent, so that both see the same numbers.

use crate::convert::{Matrix, PyVector, matrix, vector};
use crate::error::{key_error, value_error};
use lodestone::{Mat3, UnknownName};
use lodestone_messages::Message;
use lodestone_messages::geometry_msgs::{Point, Quaternion, Vector3};
use lodestone_messages::lodestone_msgs::{GuestBody, GuestTick};
use lodestone_topics::inputs;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyTuple};

/// Every body at one instant. `tick["honey"]` is one of them.
#[pyclass(frozen, mapping, module = "lodestone", name = "Tick")]
pub struct PyTick(pub GuestTick);

/// A body's root link at one instant. Each array is a copy.
#[pyclass(frozen, module = "lodestone", name = "Body")]
pub struct PyBody(pub GuestBody);

impl PyTick {
    /// Returns the body of this name, or a `KeyError`.
    pub fn body(&self, name: &str) -> PyResult<&GuestBody> {
        let found = self.0.bodies.iter().find(|body| body.name == name);
        found.ok_or_else(|| key_error(UnknownName::new("body", name, self.names())))
    }
}

#[pymethods]
impl PyTick {
    /// Reads a tick from the CDR of a `lodestone_msgs/GuestTick`.
    #[staticmethod]
    fn decode(payload: &[u8]) -> PyResult<Self> {
        GuestTick::decode(payload).map(Self).map_err(value_error)
    }

    /// The number of the tick. It counts from 0, at the start and after a reset.
    #[getter]
    fn index(&self) -> u64 {
        self.0.tick
    }

    /// A number that on ROS is new for each tick, even after a reset.
    #[getter]
    fn serial(&self) -> u64 {
        self.0.serial
    }

    /// The simulated time.
    #[getter]
    fn time_s(&self) -> f64 {
        let stamp = &self.0.header.stamp;
        (f64::from(stamp.sec) * 1e9 + f64::from(stamp.nanosec)) / 1e9
    }

    /// The time until the next tick.
    #[getter]
    fn tick_s(&self) -> f64 {
        self.0.step_s
    }

    /// The bodies' names.
    #[getter]
    fn names(&self) -> Vec<&str> {
        self.0.bodies.iter().map(|body| &*body.name).collect()
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        PyTuple::new(py, self.names())?.try_iter()
    }

    fn __getitem__(&self, name: &str) -> PyResult<PyBody> {
        self.body(name).cloned().map(PyBody)
    }

    fn __repr__(&self) -> String {
        let names = self.names().join(", ");
        format!("<Tick {} at {} s: {names}>", self.0.tick, self.time_s())
    }
}

fn vector3<'py>(py: Python<'py>, &Vector3 { x, y, z }: &Vector3) -> PyVector<'py> {
    vector(py, &[x, y, z])
}

fn matrix3<'py>(py: Python<'py>, by_columns: &Mat3) -> PyResult<Matrix<'py>> {
    matrix(py, by_columns.transpose().as_slice().into(), [3, 3])
}

#[pymethods]
impl PyBody {
    /// The body's name, which is also its namespace on ROS.
    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    /// The position in the world, in metres.
    #[getter]
    fn position<'py>(&self, py: Python<'py>) -> PyVector<'py> {
        let Point { x, y, z } = self.0.pose.position;
        vector(py, &[x, y, z])
    }

    /// The rotation from body axes to world axes, as a quaternion x, y, z, w.
    #[getter]
    fn orientation<'py>(&self, py: Python<'py>) -> PyVector<'py> {
        let Quaternion { x, y, z, w } = self.0.pose.orientation;
        vector(py, &[x, y, z, w])
    }

    /// The rotation from body axes to world axes, as a matrix.
    #[getter]
    fn rotation<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        let rotation = inputs::recorded_rotation(&self.0.pose);
        matrix3(py, rotation.to_rotation_matrix().matrix())
    }

    /// The velocity in world axes, in m/s.
    #[getter]
    fn velocity<'py>(&self, py: Python<'py>) -> PyVector<'py> {
        vector3(py, &self.0.twist.linear)
    }

    /// The angular velocity in body axes, in rad/s.
    #[getter]
    fn body_rate<'py>(&self, py: Python<'py>) -> PyVector<'py> {
        vector3(py, &self.0.twist.angular)
    }

    /// The body as its filter had it a tick ago; or with `navigation: truth`, as it is.
    #[getter]
    fn estimate(&self) -> Self {
        Self(GuestBody {
            pose: self.0.estimated_pose.clone(),
            twist: self.0.estimated_twist.clone(),
            ..self.0.clone()
        })
    }

    /// The mass of all the body's links.
    #[getter]
    fn mass_kg(&self) -> f64 {
        self.0.inertia.m
    }

    /// The centre of mass in the body's frame, in metres.
    #[getter]
    fn centre_of_mass<'py>(&self, py: Python<'py>) -> PyVector<'py> {
        vector3(py, &self.0.inertia.com)
    }

    /// The inertia about the centre of mass in body axes, with any joints as they stand, in kg·m².
    #[getter]
    fn inertia<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        matrix3(py, &inputs::mass(&self.0.inertia).inertia_kg_m2)
    }

    /// The angular momentum of each reaction wheel, in N·m·s.
    #[getter]
    fn wheel_momentum<'py>(&self, py: Python<'py>) -> PyVector<'py> {
        vector(py, &self.0.wheel_momentum)
    }

    fn __repr__(&self) -> String {
        let Point { x, y, z } = self.0.pose.position;
        format!("<Body {} at ({x:.4}, {y:.4}, {z:.4})>", self.0.name)
    }
}
