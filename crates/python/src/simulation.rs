//! The class `Simulation`.

use crate::columns::Tracks;
use crate::convert::{Matrix, matrix, refused, tree, vector, whole};
use crate::error::SimulationError;
use crate::inputs::Inputs;
use crate::run::{Recording, Run};
use crate::tick::{Body, Tick};
use crate::{columns, log, patience, sensors};
use lodestone_guest::{shown_body, shown_tick};
use lodestone_model::Scenario;
use lodestone_physics::BodyId;
use lodestone_scenario::{ScenarioSource, commands_of};
use lodestone_sim::{Answers, Finished, linearize};
use pyo3::exceptions::{PyKeyError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyTuple, PyType};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

/// A scenario, at its first tick. It gives the states of `lodestone run`, to the last bit.
///
/// `scenario` is a shipped name or a path; with none the world is empty. `overrides` has values by the dotted paths that
/// `--set` takes, and `params` ROS parameter files. `sim["honey"]` is a body as it is now.
#[pyclass(mapping, module = "lodestone")]
pub struct Simulation {
    pub run: Run,
    /// The lock is never contended. It only lets Python share the object between threads.
    recording: Mutex<Option<Recording>>,
}

/// All that a simulation's future depends on. It can be restored any number of times, in this process.
#[pyclass(frozen, module = "lodestone")]
pub struct Snapshot(Run);

#[pymethods]
impl Snapshot {
    fn __deepcopy__<'py>(this: Bound<'py, Self>, _memo: &Bound<PyAny>) -> Bound<'py, Self> {
        this
    }
}

impl From<Run> for Simulation {
    fn from(run: Run) -> Self {
        Self {
            run,
            recording: Mutex::default(),
        }
    }
}

impl Simulation {
    fn parts(&mut self) -> (&mut Run, &mut Option<Recording>) {
        (
            &mut self.run,
            self.recording
                .get_mut()
                .unwrap_or_else(PoisonError::into_inner),
        )
    }

    fn find(&self, body: &str) -> PyResult<BodyId> {
        self.run
            .simulation
            .world()
            .find(body)
            .map_err(|error| PyKeyError::new_err(error.to_string()))
    }

    fn preview(&self) -> PyResult<Answers> {
        patience::interruptible(|| self.run.simulation.preview())?
            .map_err(|error| SimulationError::new_err(error.to_string()))
    }

    fn finished<'a>(&'a self, answers: &'a Answers) -> Finished<'a> {
        Finished {
            world: self.run.simulation.world(),
            tick: self.run.simulation.tick(),
            answers,
        }
    }

    /// The tick at which a run of that length ends, unless the scenario does first.
    fn end_of(&self, duration_s: Option<f64>) -> PyResult<u64> {
        let simulation = &self.run.simulation;
        match duration_s {
            Some(seconds) if (0.0..=1e9).contains(&seconds) => {
                Ok(simulation.tick().index + simulation.world().ticks_in(seconds))
            }
            Some(seconds) => Err(refused(format!(
                "duration_s must be from 0 to 1e9, got {seconds}"
            ))),
            None if self.run.scenario.last_tick.is_some()
                || !self.run.scenario.logic.stops.is_empty() =>
            {
                Ok(u64::MAX)
            }
            None => Err(refused("this scenario never ends, so give a duration_s")),
        }
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        let (run, recording) = self.parts();
        // There is nobody left to tell of a failure, and the bag is readable as far as it was written.
        let _ = recording.take().map(|own| own.finish(run));
    }
}

fn load(
    scenario: Option<PathBuf>,
    overrides: Option<&Bound<PyDict>>,
    params: Vec<PathBuf>,
) -> PyResult<Scenario> {
    let setting = |item: Bound<PyAny>| {
        let path: String = item.get_item(0)?.extract()?;
        Ok(format!("{path}={}", tree(&path, &item.get_item(1)?)?))
    };
    let settings = overrides
        .iter()
        .flat_map(|own| own.items())
        .map(setting)
        .collect::<PyResult<_>>()?;
    let text = |path: PathBuf| {
        path.into_os_string()
            .into_string()
            .map_err(|_| refused("a scenario's path must be UTF-8 text"))
    };
    let scenario = ScenarioSource {
        scenario: scenario.map(text).transpose()?,
        params,
        settings,
    }
    .load()
    .map_err(refused)?;
    scenario
        .warnings
        .iter()
        .for_each(|warning| tracing::warn!("{warning}"));
    Ok(scenario)
}

#[pymethods]
impl Simulation {
    #[new]
    #[pyo3(signature = (scenario=None, overrides=None, *, params=None))]
    fn new(
        py: Python,
        scenario: Option<PathBuf>,
        overrides: Option<&Bound<PyDict>>,
        params: Option<Vec<PathBuf>>,
    ) -> PyResult<Self> {
        let run = Run::new(load(scenario, overrides, params.unwrap_or_default())?.into())?;
        log::flush(py).map(|()| run.into())
    }

    /// Starts again, with another seed for the noise if one is given. Any recording is closed first.
    #[pyo3(signature = (seed=None))]
    fn reset(&mut self, py: Python, seed: Option<&Bound<PyAny>>) -> PyResult<()> {
        let scenario = match seed.map(|own| whole("seed", own)).transpose()? {
            Some(seed) if seed != self.run.scenario.world.seed => {
                Arc::new(self.run.scenario.reseeded(seed))
            }
            _ => self.run.scenario.clone(),
        };
        let fresh = Run::new(scenario)?;
        self.close(py)?;
        self.run = fresh;
        Ok(())
    }

    /// Goes on by `ticks`, or to the scenario's end if that is sooner, with `inputs` given in each of them.
    #[pyo3(signature = (inputs=None, *, ticks=1))]
    fn step(&mut self, py: Python, inputs: Option<PyRef<Inputs>>, ticks: i64) -> PyResult<()> {
        if ticks < 0 {
            return Err(refused(format!("ticks must be 0 or more, got {ticks}")));
        }
        let ((run, recording), inputs, mut left) =
            (self.parts(), inputs.as_ref().map(|own| &own.0), ticks);
        run.check_can_go_on()?;
        patience::repeat(py, || {
            if left > 0 {
                run.step(inputs, recording)?;
            }
            left -= 1;
            Ok(left > 0 && !run.simulation.is_at_end())
        })
    }

    /// Goes on for `duration_s` or to the scenario's end, and returns the bodies' states as `read_bag` would.
    ///
    /// `controller` is asked in each tick. If it is a class, an instance is made first.
    #[pyo3(signature = (controller=None, *, duration_s=None))]
    fn run<'py>(
        this: &Bound<'py, Self>,
        controller: Option<Bound<'py, PyAny>>,
        duration_s: Option<f64>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, mut tracks, end) = (
            this.py(),
            Tracks::default(),
            this.try_borrow()?.end_of(duration_s)?,
        );
        this.try_borrow()?.run.check_can_go_on()?;
        let mut note = |run: &Run| {
            tracks.add_tick(run.simulation.world(), run.simulation.tick());
            run.simulation.tick().index < end && !run.simulation.is_at_end()
        };
        if let Some(given) = controller {
            let step = if given.is_instance_of::<PyType>() {
                given.call0()?
            } else {
                given
            }
            .getattr("step");
            let step = step.map_err(|_| {
                PyTypeError::new_err(
                    "a controller is a class or an object with a method step(tick)",
                )
            })?;
            // The controller may read this simulation, so it is not borrowed meanwhile.
            while note(&this.try_borrow()?.run) {
                let tick = this.try_borrow()?.tick();
                let answer = step.call1((tick,))?;
                let wrong = |_| {
                    PyTypeError::new_err(format!(
                        "a controller's step returns Inputs or None, not {}",
                        answer.get_type()
                    ))
                };
                this.try_borrow_mut()?
                    .step(py, answer.extract().map_err(wrong)?, 1)?;
                py.check_signals()?;
            }
        } else {
            let mut borrowed = this.try_borrow_mut()?;
            let (run, recording) = borrowed.parts();
            patience::repeat(py, || {
                if note(run) {
                    run.step(None, recording).map(|()| true)
                } else {
                    Ok(false)
                }
            })?;
        }
        tracks.into_dict(py)
    }

    /// Does what a line of a scenario's script would: `teleop`, `arm`, `dock`, `latch`, `manipulator`, `fault`, `push`,
    /// `current`, `drive`, `wheels`, `formation`, `joints`, `spawn`, `delete` or `set`.
    ///
    /// Returns the id that a goal has in the summary's `goals` once it has ended.
    #[pyo3(signature = (**line))]
    fn command(&mut self, py: Python, line: Option<Bound<PyDict>>) -> PyResult<String> {
        self.run.check_sound()?;
        let keys = tree("command", &line.unwrap_or_else(|| PyDict::new(py)))?;
        let (mut changed, id) = (
            self.run.simulation.clone(),
            format!("python.{}", self.run.commands),
        );
        let (commands, warnings) = commands_of(&changed.world(), keys, &id).map_err(refused)?;
        commands
            .into_iter()
            .try_for_each(|command| changed.submit(command))
            .map_err(refused)?;
        // The plant has logged those that it found too.
        for warning in warnings
            .iter()
            .filter(|warning| !changed.tick().warnings.contains(warning))
        {
            self.run.warn(warning);
        }
        (self.run.simulation, self.run.commands) = (changed, self.run.commands + 1);
        log::flush(py).map(|()| id)
    }

    /// The whole state: bodies, actuators, contacts, filters, flight software, the script and the results so far.
    fn save(&self) -> Snapshot {
        Snapshot(self.run.clone())
    }

    /// Goes back to a saved state, whose future then repeats exactly.
    fn restore(&mut self, snapshot: &Snapshot) -> PyResult<()> {
        if self.parts().1.is_some() {
            return Err(SimulationError::new_err(
                "a bag's time cannot jump; close the recording first, or work on a copy",
            ));
        }
        self.run = snapshot.0.clone();
        Ok(())
    }

    /// An independent simulation in the same state. It is not recorded.
    fn copy(&self) -> Self {
        self.run.clone().into()
    }

    fn __copy__(&self) -> Self {
        self.copy()
    }

    fn __deepcopy__(&self, _memo: &Bound<PyAny>) -> Self {
        self.copy()
    }

    /// Records every topic in `out/bag` from the first tick, until `close`, `reset` or the end of a `with` block.
    ///
    /// `force` replaces a run that is there.
    #[pyo3(signature = (out, *, force=false))]
    fn record(mut this: PyRefMut<Self>, out: PathBuf, force: bool) -> PyResult<PyRefMut<Self>> {
        let (run, recording) = this.parts();
        if run.simulation.tick().index > 0 || recording.is_some() {
            return Err(SimulationError::new_err(
                "a run is recorded once, from its first tick; reset it first",
            ));
        }
        // An earlier run is replaced only by one that can start.
        run.check_sound()?;
        run.simulation
            .preview()
            .map_err(|error| SimulationError::new_err(error.to_string()))?;
        *recording = Some(Recording::start(&out, force)?);
        Ok(this)
    }

    /// Completes any bag with the present tick, and writes `summary.json` beside it. The simulation can go on unrecorded.
    fn close(&mut self, py: Python) -> PyResult<()> {
        let (run, recording) = self.parts();
        recording.take().map_or(Ok(()), |own| own.finish(run))?;
        log::flush(py)
    }

    fn __enter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&mut self, py: Python, _exception: &Bound<PyTuple>) -> PyResult<()> {
        self.close(py)
    }

    /// What `summary.json` would hold if the run ended now: status, goals, contacts, loads and expectations.
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?.call_method1(
            "loads",
            (patience::interruptible(|| self.run.summary(None))?.to_json(),),
        )
    }

    /// Simulated time.
    #[getter]
    fn time_s(&self) -> f64 {
        self.run.time_s()
    }

    /// The length of a tick.
    #[getter]
    fn tick_s(&self) -> f64 {
        self.run.simulation.world().tick_s()
    }

    /// Whether the scenario has reached its `duration_s`, or one of its rules has stopped it.
    #[getter]
    fn done(&self) -> bool {
        self.run.simulation.is_at_end()
    }

    /// The bodies' names, in the order of `states`.
    #[getter]
    fn names(&self) -> Vec<&str> {
        self.run
            .simulation
            .world()
            .present()
            .map(|own| own.1.name.as_str())
            .collect()
    }

    /// A row for each body, as `lodestone export` has it: x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz, all in world axes.
    #[getter]
    fn states<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        let (world, tick) = (self.run.simulation.world(), self.run.simulation.tick());
        let numbers = world
            .present()
            .flat_map(|own| columns::state_of(&tick.states[own.0]));
        matrix(py, numbers.collect(), [world.present().count(), 13])
    }

    /// What a controller would be shown now.
    #[getter]
    fn tick(&self) -> Tick {
        Tick(shown_tick(
            self.run.simulation.world(),
            self.run.simulation.tick(),
            0,
        ))
    }

    /// The scenario's signals, by name.
    #[getter]
    fn signals<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (all, simulation) = (PyDict::new(py), &self.run.simulation);
        let mut named = simulation
            .world()
            .logic_names
            .signals
            .iter()
            .zip(&simulation.tick().logic.signals);
        named
            .try_for_each(|(name, value)| all.set_item(name, value))
            .map(|()| all)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        PyTuple::new(py, self.names())?.try_iter()
    }

    fn __getitem__(&self, name: &str) -> PyResult<Body> {
        Ok(Body(shown_body(
            self.run.simulation.world(),
            self.run.simulation.tick(),
            self.find(name)?,
        )))
    }

    /// An array for each sensor that the body has: its IMU, range, magnetometer, coils, fans, joints, contact and load sensors.
    fn sensors<'py>(&self, py: Python<'py>, body: &str) -> PyResult<Bound<'py, PyDict>> {
        let (body, answers, all) = (self.find(body)?, self.preview()?, PyDict::new(py));
        let readings = sensors::read(self.finished(&answers), body);
        readings
            .into_iter()
            .try_for_each(|(name, numbers)| all.set_item(name, vector(py, numbers)))
            .map(|()| all)
    }

    /// The messages that any public topic has in this tick, as `read_bag` would give them.
    fn topic<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyDict>> {
        columns::of_tick(self.finished(&self.preview()?), name)?.into_dict(py)
    }

    /// For `lodestone.linearize`.
    fn _linearize<'py>(&self, py: Python<'py>, frame: &str) -> PyResult<Bound<'py, PyTuple>> {
        self.run.check_sound()?;
        let frame = frame.parse().map_err(refused)?;
        let model =
            patience::interruptible(|| linearize(&self.run.simulation, frame))?.map_err(refused)?;
        let [a, b] = [&model.a, &model.b]
            .map(|own| matrix(py, own.transpose().as_slice().into(), own.shape().into()));
        let (drift, rate) = (
            vector(py, model.drift.iter().copied()),
            vector(py, model.frame_rate_rad_s.iter().copied()),
        );
        (a?, b?, model.states, model.inputs, drift, rate).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        format!(
            "<Simulation {} at {} s: {}>",
            self.run.scenario.name,
            self.time_s(),
            self.names().join(", ")
        )
    }
}
