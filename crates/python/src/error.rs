//! The module's own exception.

pyo3::create_exception!(
    lodestone,
    SimulationError,
    pyo3::exceptions::PyRuntimeError,
    "The simulation cannot go on from here. `reset` or `restore` gives one that can."
);
