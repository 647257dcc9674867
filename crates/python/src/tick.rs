//! What a controller is shown. It is the message that a guest on ROS is sent, so that both see the same numbers.

use crate::convert::{Matrix, Vector, matrix, refused, vector};
use lodestone_input::unknown;
use lodestone_messages::Message;
use lodestone_messages::geometry_msgs::{Pose, Vector3};
use lodestone_messages::lodestone_msgs::{GuestBody, GuestTick};
use lodestone_physics::Mat3;
use lodestone_topics::inputs;
use numpy::PyArray1;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyTuple};

/// Every body at one instant. `tick["honey"]` is one of them.
#[pyclass(frozen, mapping, module = "lodestone")]
pub struct Tick(pub GuestTick);

/// A body's root link at one instant. Each array is a copy.
#[pyclass(frozen, module = "lodestone")]
pub struct Body(pub GuestBody);

impl Tick {
    pub fn body(&self, name: &str) -> PyResult<&GuestBody> {
        let all = || self.0.bodies.iter();
        all().find(|own| own.name == name).ok_or_else(|| {
            PyKeyError::new_err(unknown("body", name, all().map(|own| own.name.as_str())))
        })
    }
}

#[pymethods]
impl Tick {
    /// From the CDR of a `lodestone_msgs/GuestTick`.
    #[staticmethod]
    fn decode(payload: &[u8]) -> PyResult<Self> {
        GuestTick::decode(payload).map(Self).map_err(refused)
    }

    /// Counts from 0, at the start and after a reset.
    #[getter]
    fn index(&self) -> u64 {
        self.0.tick
    }

    /// On ROS, new for each tick, even after a reset.
    #[getter]
    fn serial(&self) -> u64 {
        self.0.serial
    }

    /// Simulated time.
    #[getter]
    fn time_s(&self) -> f64 {
        (f64::from(self.0.header.stamp.sec) * 1e9 + f64::from(self.0.header.stamp.nanosec)) / 1e9
    }

    /// Until the next tick.
    #[getter]
    fn tick_s(&self) -> f64 {
        self.0.step_s
    }

    /// The bodies' names.
    #[getter]
    fn names(&self) -> Vec<&str> {
        self.0.bodies.iter().map(|own| own.name.as_str()).collect()
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        PyTuple::new(py, self.names())?.try_iter()
    }

    fn __getitem__(&self, name: &str) -> PyResult<Body> {
        self.body(name).cloned().map(Body)
    }

    fn __repr__(&self) -> String {
        format!(
            "<Tick {} at {} s: {}>",
            self.0.tick,
            self.time_s(),
            self.names().join(", ")
        )
    }
}

fn three<'py>(py: Python<'py>, own: &Vector3) -> Vector<'py> {
    PyArray1::from_slice(py, &[own.x, own.y, own.z])
}

fn position<'py>(py: Python<'py>, Pose { position: own, .. }: &Pose) -> Vector<'py> {
    PyArray1::from_slice(py, &[own.x, own.y, own.z])
}

fn orientation<'py>(
    py: Python<'py>,
    Pose {
        orientation: own, ..
    }: &Pose,
) -> Vector<'py> {
    PyArray1::from_slice(py, &[own.x, own.y, own.z, own.w])
}

fn three_by_three<'py>(py: Python<'py>, own: &Mat3) -> PyResult<Matrix<'py>> {
    matrix(py, own.transpose().as_slice().into(), [3, 3])
}

#[pymethods]
impl Body {
    /// Also its namespace on ROS.
    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    /// In the world, in metres.
    #[getter]
    fn position<'py>(&self, py: Python<'py>) -> Vector<'py> {
        position(py, &self.0.pose)
    }

    /// World from body, as a quaternion x, y, z, w.
    #[getter]
    fn orientation<'py>(&self, py: Python<'py>) -> Vector<'py> {
        orientation(py, &self.0.pose)
    }

    /// World from body, as a matrix.
    #[getter]
    fn rotation<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        three_by_three(
            py,
            inputs::recorded_rotation(&self.0.pose)
                .to_rotation_matrix()
                .matrix(),
        )
    }

    /// In world axes, in m/s.
    #[getter]
    fn velocity<'py>(&self, py: Python<'py>) -> Vector<'py> {
        three(py, &self.0.twist.linear)
    }

    /// In body axes, in rad/s.
    #[getter]
    fn body_rate<'py>(&self, py: Python<'py>) -> Vector<'py> {
        three(py, &self.0.twist.angular)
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

    /// Of all its links.
    #[getter]
    fn mass_kg(&self) -> f64 {
        self.0.inertia.m
    }

    /// In the body's frame, in metres.
    #[getter]
    fn centre_of_mass<'py>(&self, py: Python<'py>) -> Vector<'py> {
        three(py, &self.0.inertia.com)
    }

    /// About the centre of mass in body axes, with any joints as they stand, in kg·m².
    #[getter]
    fn inertia<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        three_by_three(py, &inputs::mass(&self.0.inertia).inertia_kg_m2)
    }

    /// Of each reaction wheel, in N·m·s.
    #[getter]
    fn wheel_momentum<'py>(&self, py: Python<'py>) -> Vector<'py> {
        vector(py, self.0.wheel_momentum.iter().copied())
    }

    fn __repr__(&self) -> String {
        let at = &self.0.pose.position;
        format!(
            "<Body {} at ({:.4}, {:.4}, {:.4})>",
            self.0.name, at.x, at.y, at.z
        )
    }
}
