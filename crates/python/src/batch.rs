//! Many copies of a task, stepped on threads of their own without the interpreter's lock.

use crate::convert::refused;
use crate::episode::{Episode, Outcome};
use crate::error::SimulationError;
use crate::log;
use crate::run::Run;
use crate::simulation::Simulation;
use crate::task::{Rules, Task};
use crate::workers::Workers;
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use std::sync::Arc;

/// With these, one call of ordinary ticks ends within seconds.
const MAX_COPIES: usize = 16_384;
const MAX_TICKS_A_STEP: usize = 1 << 19;

type Observations<'py> = Bound<'py, PyArray2<f32>>;
type Each<'py, T> = Bound<'py, PyArray1<T>>;
type Stepped<'py> = (
    Observations<'py>,
    Each<'py, f64>,
    Each<'py, bool>,
    Each<'py, bool>,
    Option<Endings<'py>>,
);
type Endings<'py> = (Each<'py, bool>, Each<'py, bool>);

/// The compiled part of an environment.
#[pyclass(module = "lodestone._core")]
pub struct Batch {
    task: Arc<Task>,
    count: usize,
    /// Empty until the first reset, and after a step that Ctrl-C left half done.
    episodes: Vec<Episode>,
    workers: Workers,
}

impl Batch {
    fn shaped<'py>(&self, py: Python<'py>, observations: Vec<f32>) -> PyResult<Observations<'py>> {
        log::flush(py)?;
        PyArray1::from_vec(py, observations).reshape([self.count, self.task.observation_size()])
    }
}

#[pymethods]
impl Batch {
    /// No `threads` is one for each core.
    #[new]
    fn new(rules: &Rules, count: usize, threads: usize) -> PyResult<Self> {
        if !(1..=MAX_COPIES).contains(&count)
            || count * rules.0.spec.ticks_per_step as usize > MAX_TICKS_A_STEP
        {
            return Err(refused(format!(
                "num_envs must be from 1 to {MAX_COPIES}, and times ticks_per_step at most {MAX_TICKS_A_STEP}"
            )));
        }
        Ok(Self {
            task: rules.0.clone(),
            count,
            episodes: Vec::new(),
            workers: Workers::new(threads),
        })
    }

    fn __deepcopy__(&self, _memo: &Bound<PyAny>) -> Self {
        let workers = Workers::new(self.workers.count);
        Self {
            task: self.task.clone(),
            count: self.count,
            episodes: self.episodes.clone(),
            workers,
        }
    }

    /// A copy with no seed goes on with its draws.
    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        mut seeds: Vec<Option<u64>>,
    ) -> PyResult<Observations<'py>> {
        if seeds.len() != self.count {
            return Err(refused(format!(
                "there must be {} seeds, got {}",
                self.count,
                seeds.len()
            )));
        }
        let (task, before) = (&*self.task, &self.episodes);
        let begin = |(index, seed): (usize, &mut Option<u64>)| match (*seed, before.get(index)) {
            (Some(seed), _) => Episode::first(task, seed),
            (None, Some(own)) => own.next(task),
            (None, None) => Err("the first reset needs a seed for each copy".into()),
        };
        let fresh = self.workers.map(py, &mut seeds, begin)??;
        self.episodes = fresh
            .into_iter()
            .collect::<Result<_, _>>()
            .map_err(refused)?;
        let mut observations = vec![0.0; self.count * task.observation_size()];
        self.episodes
            .iter()
            .zip(observations.chunks_mut(task.observation_size()))
            .for_each(|(own, row)| own.observe(task, row));
        self.shaped(py, observations)
    }

    /// Returns the observations and rewards, and which copies were terminated and truncated. If any was, it also
    /// returns which succeeded and which failed.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray2<f32>,
    ) -> PyResult<Stepped<'py>> {
        let (task, size, actions) = (
            &*self.task,
            self.task.action_size(),
            actions.as_slice().map_err(refused)?,
        );
        if self.episodes.is_empty() {
            return Err(SimulationError::new_err(
                "reset the environment before its first step, and after Ctrl-C in a long one",
            ));
        } else if actions.len() != self.count * size {
            return Err(refused(format!(
                "the actions must have the shape ({}, {size})",
                self.count
            )));
        } else if let Some(place) = actions.iter().position(|own| !own.is_finite()) {
            return Err(refused(format!(
                "an action must be finite, got {} for copy {}",
                actions[place],
                place / size
            )));
        }
        let mut observations = vec![0.0; self.count * task.observation_size()];
        let mut copies = Vec::from_iter(
            self.episodes
                .iter_mut()
                .zip(observations.chunks_mut(task.observation_size())),
        );
        let step = |(index, (episode, observation)): (usize, &mut (&mut Episode, &mut [f32]))| {
            let outcome = if episode.is_over {
                **episode = episode.next(task)?;
                Outcome::default()
            } else {
                episode.step(task, &actions[index * size..][..size])
            };
            episode.observe(task, observation);
            Ok::<_, String>(outcome)
        };
        let outcomes = self
            .workers
            .map(py, &mut copies, step)?
            .inspect_err(|interruption| {
                if interruption.left_unfinished {
                    self.episodes.clear();
                }
            })?;
        let outcomes = outcomes
            .into_iter()
            .collect::<Result<Vec<_>, _>>()
            .map_err(SimulationError::new_err)?;
        let flags = |flag: fn(&Outcome) -> bool| PyArray1::from_iter(py, outcomes.iter().map(flag));
        let rewards = PyArray1::from_iter(py, outcomes.iter().map(|own| own.reward));
        let has_any_ended = outcomes.iter().any(|own| own.terminated || own.truncated);
        let endings =
            has_any_ended.then(|| (flags(|own| own.is_success), flags(|own| own.has_failed)));
        Ok((
            self.shaped(py, observations)?,
            rewards,
            flags(|own| own.terminated),
            flags(|own| own.truncated),
            endings,
        ))
    }

    /// An independent copy of one, as it is now.
    fn simulation(&self, index: usize) -> PyResult<Simulation> {
        let missing = || {
            PyIndexError::new_err(format!(
                "there is no copy {index}, or it has not been reset"
            ))
        };
        let episode = self.episodes.get(index).ok_or_else(missing)?;
        Ok(Run::of(episode.scenario.clone(), episode.simulation.clone()).into())
    }
}
