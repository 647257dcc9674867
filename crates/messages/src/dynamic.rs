//! Decodes a message of any type by its schema text, one value at a time and without storing it.

use crate::definition::{FieldDefinition, Multiplicity, short_name};
use crate::{Cdr, DecodeError, Reader, idl, interfaces};
use serde_json::Value;
use std::fmt::Write;

const MAX_NESTING: usize = 64;

/// One value of a message, which has no fields or items below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaf<'a> {
    /// A boolean.
    Bool(bool),
    /// An integer of any width and sign.
    Integer(i128),
    /// A floating-point number of either width.
    Float(f64),
    /// A string, narrow or wide.
    Text(&'a str),
    /// A list, record or JSON null with nothing in it, as YAML writes that.
    Empty(&'static str),
}

impl Leaf<'_> {
    /// Returns the value as a number, with a boolean as 0 or 1. Text and empty values give `None`.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Bool(value) => Some(value.into()),
            Self::Integer(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            Self::Text(_) | Self::Empty(_) => None,
        }
    }
}

/// One step of the path from a message to a value in it.
#[derive(Clone, Copy, Debug)]
pub enum PathStep<'a> {
    /// A step into a named field.
    Field {
        /// The `package/Type` that has the field. It is empty for JSON.
        owner: &'a str,
        /// The field's name.
        name: &'a str,
        /// The comment on the field's line in the schema, which by custom starts with the unit.
        comment: &'a str,
    },
    /// A step into the item of a list with this index.
    Item(usize),
}

/// The path from a message to one value in it.
#[derive(Default)]
pub struct ValuePath<'a> {
    /// The path as dotted text, such as `pose.0.position.x`.
    pub path: String,
    /// The path's steps, from the outermost inward.
    pub steps: Vec<PathStep<'a>>,
    /// How many of the steps are the same as those of the value visited before.
    pub shared_steps: usize,
}

impl<'a> ValuePath<'a> {
    /// Calls `visit` with the path extended by one step, and then takes the step back.
    #[inline]
    fn descend<T>(&mut self, step: PathStep<'a>, visit: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.path.len();
        if length > 0 {
            self.path.push('.');
        }
        match step {
            PathStep::Field { name, .. } => self.path.push_str(name),
            PathStep::Item(index) => _ = write!(self.path, "{index}"),
        }
        self.steps.push(step);
        let result = visit(self);
        self.steps.pop();
        self.path.truncate(length);
        self.shared_steps = self.steps.len();
        result
    }
}

enum ValueType {
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Float32,
    Float64,
    Text,
    WideText,
    /// A nested message, by its index among the schema's types.
    Record(usize),
    Unknown,
}

struct RecordType {
    name: String,
    fields: Vec<TypedField>,
}

/// A field whose type has been looked up.
struct TypedField {
    definition: FieldDefinition,
    kind: ValueType,
}

enum MessageFormat {
    Cdr {
        records: Vec<RecordType>,
        root: usize,
    },
    Json,
}

/// A decoder for the messages of one topic, built from the topic's schema.
pub struct Decoder(MessageFormat);

impl Decoder {
    /// Parses the schema of `type_name`. The two encodings are named as in MCAP.
    pub fn new(
        encoding: &str,
        type_name: &str,
        schema_encoding: &str,
        schema: &str,
    ) -> Result<Self, DecodeError> {
        let mut types = match (encoding, schema_encoding) {
            ("json", _) => return Ok(Self(MessageFormat::Json)),
            ("cdr", "ros2msg") => interfaces::msg_types(type_name, schema),
            ("cdr", "ros2idl") => idl::types(schema),
            ("cdr", "" | "unknown") => return Err(DecodeError::NoSchema),
            _ => {
                return Err(DecodeError::Encoding {
                    encoding: encoding.into(),
                    schema_encoding: schema_encoding.into(),
                });
            }
        };
        interfaces::add_generated(&mut types, type_name);
        let names: Vec<String> = types.keys().cloned().collect();
        let root = names
            .binary_search(&short_name(type_name))
            .map_err(|_| DecodeError::UnknownType(type_name.into()))?;
        let resolve = |definition: FieldDefinition| TypedField {
            kind: resolve_type(&definition.type_name, &names),
            definition,
        };
        let mut records = Vec::new();
        for (name, fields) in types {
            let fields = fields.into_iter().map(resolve).collect();
            records.push(RecordType { name, fields });
        }
        Ok(Self(MessageFormat::Cdr { records, root }))
    }

    /// Calls `visit` for each value of a message in order. After an error, the values before it
    /// have been visited.
    pub fn walk(
        &self,
        payload: &[u8],
        mut visit: impl FnMut(&ValuePath, Leaf),
    ) -> Result<(), DecodeError> {
        match &self.0 {
            MessageFormat::Cdr { records, root } => {
                let mut walk = CdrWalker {
                    records,
                    input: Reader::new(payload)?,
                    visit,
                };
                walk.record(&records[*root], &mut ValuePath::default())?;
                walk.input.check_end()
            }
            MessageFormat::Json => {
                let value = serde_json::from_slice(payload)
                    .map_err(|cause| DecodeError::Json(cause.to_string()))?;
                walk_json(&value, &mut visit);
                Ok(())
            }
        }
    }
}

/// Looks up a type's name. `records` are the sorted names of the types that the schema defines.
fn resolve_type(name: &str, records: &[String]) -> ValueType {
    match name {
        "bool" => ValueType::Bool,
        "int8" => ValueType::Int8,
        "int16" => ValueType::Int16,
        "int32" => ValueType::Int32,
        "int64" => ValueType::Int64,
        "uint8" | "byte" | "char" => ValueType::Uint8,
        "uint16" => ValueType::Uint16,
        "uint32" => ValueType::Uint32,
        "uint64" => ValueType::Uint64,
        "float32" => ValueType::Float32,
        "float64" => ValueType::Float64,
        "string" => ValueType::Text,
        "wstring" => ValueType::WideText,
        _ => records
            .binary_search_by(|known| known.as_str().cmp(name))
            .map_or(ValueType::Unknown, ValueType::Record),
    }
}

/// The state of one pass through a CDR message.
struct CdrWalker<'a, V> {
    records: &'a [RecordType],
    input: Reader<'a>,
    visit: V,
}

impl<'a, V: FnMut(&ValuePath, Leaf)> CdrWalker<'a, V> {
    fn record(
        &mut self,
        record: &'a RecordType,
        place: &mut ValuePath<'a>,
    ) -> Result<(), DecodeError> {
        if place.steps.len() > MAX_NESTING {
            return Err(DecodeError::TooDeep);
        }
        if record.fields.is_empty() {
            // ROS gives an empty message one byte.
            u8::read(&mut self.input)?;
            (self.visit)(place, Leaf::Empty("{}"));
        }
        for field in &record.fields {
            let step = PathStep::Field {
                owner: &record.name,
                name: &field.definition.name,
                comment: &field.definition.comment,
            };
            place.descend(step, |place| self.field(field, place))?;
        }
        Ok(())
    }

    fn field(&mut self, field: &TypedField, place: &mut ValuePath<'a>) -> Result<(), DecodeError> {
        let length = match field.definition.multiplicity {
            Multiplicity::One => return self.value(field, place),
            Multiplicity::Fixed(length) => length,
            Multiplicity::Sequence => self.input.length()?,
        };
        if length == 0 {
            (self.visit)(place, Leaf::Empty("[]"));
        }
        for index in 0..length {
            place.descend(PathStep::Item(index), |place| self.value(field, place))?;
        }
        Ok(())
    }

    fn value(&mut self, field: &TypedField, place: &mut ValuePath<'a>) -> Result<(), DecodeError> {
        let input = &mut self.input;
        let text;
        let leaf = match &field.kind {
            ValueType::Record(index) => return self.record(&self.records[*index], place),
            ValueType::Unknown => {
                return Err(DecodeError::UnknownType(field.definition.type_name.clone()));
            }
            ValueType::Bool => Leaf::Bool(bool::read(input)?),
            ValueType::Int8 => Leaf::Integer(i8::read(input)?.into()),
            ValueType::Int16 => Leaf::Integer(i16::read(input)?.into()),
            ValueType::Int32 => Leaf::Integer(i32::read(input)?.into()),
            ValueType::Int64 => Leaf::Integer(i64::read(input)?.into()),
            ValueType::Uint8 => Leaf::Integer(u8::read(input)?.into()),
            ValueType::Uint16 => Leaf::Integer(u16::read(input)?.into()),
            ValueType::Uint32 => Leaf::Integer(u32::read(input)?.into()),
            ValueType::Uint64 => Leaf::Integer(u64::read(input)?.into()),
            ValueType::Float32 => Leaf::Float(f32::read(input)?.into()),
            ValueType::Float64 => Leaf::Float(f64::read(input)?),
            ValueType::Text => {
                text = input.text()?;
                Leaf::Text(&text)
            }
            ValueType::WideText => {
                // Each UTF-16 unit takes four bytes.
                let padded = Vec::<u32>::read(input)?;
                let units: Vec<u16> = padded.into_iter().map(|unit| unit as u16).collect();
                text = String::from_utf16_lossy(&units).into();
                Leaf::Text(&text)
            }
        };
        (self.visit)(place, leaf);
        Ok(())
    }
}

/// Calls `visit` for each value of a JSON message in order, as [`Decoder::walk`] does.
pub fn walk_json(value: &Value, visit: &mut impl FnMut(&ValuePath, Leaf)) {
    walk_json_at(value, &mut ValuePath::default(), visit);
}

fn walk_json_at<'a>(
    value: &'a Value,
    place: &mut ValuePath<'a>,
    visit: &mut impl FnMut(&ValuePath, Leaf),
) {
    match value {
        Value::Null => visit(place, Leaf::Empty("null")),
        Value::Bool(value) => visit(place, Leaf::Bool(*value)),
        Value::Number(number) => match number.as_i128() {
            Some(integer) => visit(place, Leaf::Integer(integer)),
            None => visit(place, Leaf::Float(number.as_f64().unwrap_or(f64::NAN))),
        },
        Value::String(text) => visit(place, Leaf::Text(text)),
        Value::Array(items) if items.is_empty() => visit(place, Leaf::Empty("[]")),
        Value::Object(fields) if fields.is_empty() => visit(place, Leaf::Empty("{}")),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                place.descend(PathStep::Item(index), |place| {
                    walk_json_at(item, place, visit)
                });
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                let step = PathStep::Field {
                    owner: "",
                    name,
                    comment: "",
                };
                place.descend(step, |place| walk_json_at(field, place, visit));
            }
        }
    }
}
