//! Between Python's values and ours. Every refusal names the argument.

use lodestone_physics::Vec3;
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use serde_json::Value;

const MAX_NESTING: usize = 32;
/// Far more than any body has of anything.
const MAX_NUMBERS: usize = 10_000;

pub type Vector<'py> = Bound<'py, PyArray1<f64>>;
pub type Matrix<'py> = Bound<'py, PyArray2<f64>>;

pub fn refused(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

pub fn vector(py: Python<'_>, numbers: impl IntoIterator<Item = f64>) -> Vector<'_> {
    PyArray1::from_slice(py, &Vec::from_iter(numbers))
}

pub fn matrix(py: Python<'_>, by_rows: Vec<f64>, shape: [usize; 2]) -> PyResult<Matrix<'_>> {
    PyArray1::from_vec(py, by_rows).reshape(shape)
}

fn shown(value: &Bound<PyAny>) -> String {
    value.repr().map_or_else(
        |_| "something else".into(),
        |own| format!("{:.80}", own.to_string()),
    )
}

pub fn finite(what: &str, number: f64) -> PyResult<f64> {
    if number.is_finite() {
        Ok(number)
    } else {
        Err(refused(format!("{what} must be finite, got {number}")))
    }
}

/// One number stands for a list of one.
pub fn numbers(what: &str, value: &Bound<PyAny>) -> PyResult<Vec<f64>> {
    let all = match value.len() {
        Ok(..=MAX_NUMBERS) if !value.is_instance_of::<PyBytes>() => value.extract().ok(),
        Ok(_) => None,
        Err(_) => value.extract().ok().map(|own: f64| vec![own]),
    };
    let all: Vec<f64> = all.ok_or_else(|| {
        refused(format!(
            "{what} must be a flat list of numbers, got {}",
            shown(value)
        ))
    })?;
    all.iter()
        .try_for_each(|&own| finite(what, own).map(drop))?;
    Ok(all)
}

pub fn exactly<const N: usize>(what: &str, value: &Bound<PyAny>) -> PyResult<[f64; N]> {
    let wrong = |all: Vec<f64>| refused(format!("{what} must have {N} numbers, got {}", all.len()));
    numbers(what, value)?.try_into().map_err(wrong)
}

/// `None` is zero.
pub fn three(what: &str, value: Option<&Bound<PyAny>>) -> PyResult<Vec3> {
    value.map_or(Ok(Vec3::zeros()), |own| {
        exactly::<3>(what, own).map(Vec3::from)
    })
}

pub fn whole(what: &str, value: &Bound<PyAny>) -> PyResult<u64> {
    value.extract().map_err(|_| {
        refused(format!(
            "{what} must be a whole number from 0 to 2⁶⁴ − 1, got {}",
            shown(value)
        ))
    })
}

/// Arrays are lists, and paths are text.
pub fn tree(what: &str, value: &Bound<PyAny>) -> PyResult<Value> {
    tree_at(what, value, 0)
}

fn tree_at(what: &str, value: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    Ok(if depth > MAX_NESTING {
        return Err(refused(format!(
            "{what:.80} is nested more than {MAX_NESTING} deep"
        )));
    } else if value.is_none() {
        Value::Null
    } else if value.is_instance_of::<PyBool>() {
        value.is_truthy()?.into()
    } else if value.is_instance_of::<PyInt>() {
        value
            .extract::<i64>()
            .map(Value::from)
            .or_else(|_| whole(what, value).map(Value::from))?
    } else if value.is_instance_of::<PyFloat>() {
        finite(what, value.extract()?)?.into()
    } else if value.is_instance_of::<PyString>() {
        value.extract::<String>()?.into()
    } else if let Ok(map) = value.cast::<PyDict>() {
        let entry = |item: Bound<PyAny>| {
            let key = item.get_item(0)?.str()?.to_string();
            tree_at(&format!("{what}.{key}"), &item.get_item(1)?, depth + 1).map(|own| (key, own))
        };
        Value::Object(map.items().iter().map(entry).collect::<PyResult<_>>()?)
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        value
            .try_iter()?
            .map(|own| tree_at(what, &own?, depth + 1))
            .collect::<PyResult<_>>()?
    } else if let Ok(plain) = value
        .call_method0("tolist")
        .or_else(|_| value.call_method0("__fspath__"))
    {
        tree_at(what, &plain, depth + 1)?
    } else {
        return Err(PyTypeError::new_err(format!(
            "{what} must be numbers, text, lists or dicts, got {}",
            shown(value)
        )));
    })
}
