//! Between ROS's flat, typed parameters and our trees of values.

use super::{failure, parameter_files};
use lodestone_console::Failure;
use r2r::ParameterValue as Given;
use r2r::rcl_interfaces::msg::{ParameterType, ParameterValue};
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub type Named = Vec<(String, Value)>;

const BOOL: u8 = ParameterType::PARAMETER_BOOL as u8;
const INTEGER: u8 = ParameterType::PARAMETER_INTEGER as u8;
const DOUBLE: u8 = ParameterType::PARAMETER_DOUBLE as u8;
const STRING: u8 = ParameterType::PARAMETER_STRING as u8;
const INTEGERS: u8 = ParameterType::PARAMETER_INTEGER_ARRAY as u8;
const DOUBLES: u8 = ParameterType::PARAMETER_DOUBLE_ARRAY as u8;

/// What `params/mobility.yaml` sets under `/**`, which ROS hands to every other node as well.
const MOBILITY_KEYS: [&str; 8] = [
    "default_mode",
    "docking",
    "gains",
    "planner",
    "modes",
    "moves",
    "safety",
    "sensors",
];

pub fn flatten(tree: &Value) -> Named {
    let Value::Object(entries) = tree else {
        return vec![(String::new(), tree.clone())];
    };
    let below = |(key, child): (&String, &Value)| {
        let join = |name: String| {
            if name.is_empty() {
                key.clone()
            } else {
                format!("{key}.{name}")
            }
        };
        flatten(child)
            .into_iter()
            .map(|(name, value)| (join(name), value))
            .collect::<Vec<_>>()
    };
    entries.iter().flat_map(below).collect()
}

/// The values given by `--ros-args`, in order of name.
pub fn overrides(node: &r2r::Node, is_mobility: bool) -> Result<Named, Failure> {
    let given = node.params.lock().map_err(Failure::run)?;
    let is_own = |name: &str| {
        name != "use_sim_time"
            && (is_mobility || !MOBILITY_KEYS.contains(&name.split('.').next().unwrap_or(name)))
    };
    let mut named = BTreeMap::new();
    for (name, parameter) in given.iter() {
        let value = match &parameter.value {
            Given::Bool(value) => json!(value),
            Given::Integer(value) => json!(value),
            Given::Double(value) => json!(value),
            Given::String(value) => json!(value),
            Given::IntegerArray(values) => json!(values),
            Given::DoubleArray(values) => json!(values),
            _ => Value::Null,
        };
        named.insert(name.clone(), value);
    }
    let sections = parameter_files::sections_for(&node.fully_qualified_name().map_err(failure)?);
    named.extend(
        sections
            .iter()
            .flat_map(flatten)
            .filter(|own| !parameter_files::is_on_command_line(&own.0)),
    );
    let own = named.into_iter().filter(|(name, _)| is_own(name));
    own.map(|(name, value)| {
        usable(&name, value)
            .map(|value| (name, value))
            .map_err(Failure::BadInput)
    })
    .collect()
}

pub fn from_message(name: &str, message: &ParameterValue) -> Result<Value, String> {
    let value = match message.type_ {
        BOOL => json!(message.bool_value),
        INTEGER => json!(message.integer_value),
        DOUBLE => json!(message.double_value),
        STRING => json!(message.string_value),
        INTEGERS => json!(message.integer_array_value),
        DOUBLES => json!(message.double_array_value),
        _ => Value::Null,
    };
    usable(name, value)
}

/// JSON has made `null` of anything that is not finite.
fn usable(name: &str, value: Value) -> Result<Value, String> {
    let has_null = value.is_null()
        || value
            .as_array()
            .is_some_and(|items| items.contains(&Value::Null));
    // ROS's YAML reads 1e-6 as text.
    let text = value
        .as_str()
        .filter(|_| !["out", "scenario"].contains(&name));
    let as_number = text
        .and_then(|text| text.parse::<f64>().ok())
        .filter(|number| number.is_finite());
    match as_number {
        _ if has_null => Err(format!(
            "{name}: expected text, true or false, a finite number, or a list of finite numbers"
        )),
        Some(number) => Ok(json!(number)),
        None => Ok(value),
    }
}

pub fn to_message(value: &Value) -> ParameterValue {
    let unset = ParameterValue::default();
    match (value, value.as_i64(), value.as_f64()) {
        (_, Some(integer_value), _) => ParameterValue {
            type_: INTEGER,
            integer_value,
            ..unset
        },
        (_, _, Some(double_value)) => ParameterValue {
            type_: DOUBLE,
            double_value,
            ..unset
        },
        (&Value::Bool(bool_value), ..) => ParameterValue {
            type_: BOOL,
            bool_value,
            ..unset
        },
        (Value::String(text), ..) => ParameterValue {
            type_: STRING,
            string_value: text.clone(),
            ..unset
        },
        (Value::Array(items), ..) => ParameterValue {
            type_: DOUBLES,
            double_array_value: items.iter().filter_map(Value::as_f64).collect(),
            ..unset
        },
        _ => unset,
    }
}
