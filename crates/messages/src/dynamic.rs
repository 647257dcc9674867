//! Goes through a message of any type, by its schema text, one value at a time and without storing it.

use crate::definition::{Count, Field, short_name};
use crate::{Cdr, DecodeError, Reader, idl, interfaces};
use serde_json::Value;
use std::fmt::Write;

const MAX_NESTING: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaf<'a> {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(&'a str),
    /// A list, record or JSON null with nothing in it, as YAML writes that.
    Empty(&'static str),
}

impl Leaf<'_> {
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Bool(value) => Some(value.into()),
            Self::Integer(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            Self::Text(_) | Self::Empty(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// `owner` is the `package/Type` that has this field.
    Field {
        owner: &'a str,
        name: &'a str,
        comment: &'a str,
    },
    Item(usize),
}

/// Where a value lies in its message.
#[derive(Default)]
pub struct Place<'a> {
    /// Such as `pose.0.position.x`.
    pub path: String,
    pub steps: Vec<Step<'a>>,
    /// How many of the steps are the same as those of the value before.
    pub shared_steps: usize,
}

impl<'a> Place<'a> {
    #[inline]
    fn below<T>(&mut self, step: Step<'a>, visit: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.path.len();
        if length > 0 {
            self.path.push('.');
        }
        match step {
            Step::Field { name, .. } => self.path.push_str(name),
            Step::Item(index) => drop(write!(self.path, "{index}")),
        }
        self.steps.push(step);
        let result = visit(self);
        self.steps.pop();
        self.path.truncate(length);
        self.shared_steps = self.steps.len();
        result
    }
}

enum Kind {
    Bool,
    Signed(u8),
    Unsigned(u8),
    Float32,
    Float64,
    Text,
    WideText,
    /// By its place among the records.
    Record(usize),
    Unknown,
}

struct Record {
    name: String,
    fields: Vec<(Field, Kind)>,
}

enum Format {
    Cdr { records: Vec<Record>, root: usize },
    Json,
}

pub struct Decoder(Format);

impl Decoder {
    /// The two encodings are named as in MCAP.
    pub fn new(
        encoding: &str,
        type_name: &str,
        schema_encoding: &str,
        schema: &str,
    ) -> Result<Self, DecodeError> {
        let mut types = match (encoding, schema_encoding) {
            ("json", _) => return Ok(Self(Format::Json)),
            ("cdr", "ros2msg") => interfaces::msg_types(type_name, schema),
            ("cdr", "ros2idl") => idl::types(schema),
            ("cdr", "" | "unknown") => {
                return Err(DecodeError::Encoding("CDR with no schema".into()));
            }
            _ => {
                return Err(DecodeError::Encoding(format!(
                    "'{encoding}' with a '{schema_encoding}' schema"
                )));
            }
        };
        interfaces::add_generated(&mut types, type_name);
        let names: Vec<String> = types.keys().cloned().collect();
        let root = names
            .binary_search(&short_name(type_name))
            .map_err(|_| DecodeError::UnknownType(type_name.into()))?;
        let typed = |field: Field| {
            let kind = kind(&field.kind, &names);
            (field, kind)
        };
        let records = types.into_iter().map(|(name, fields)| Record {
            name,
            fields: fields.into_iter().map(typed).collect(),
        });
        Ok(Self(Format::Cdr {
            records: records.collect(),
            root,
        }))
    }

    /// Calls `visit` for each value in order. After an error, those before it have been visited.
    pub fn walk(
        &self,
        payload: &[u8],
        mut visit: impl FnMut(&Place, Leaf),
    ) -> Result<(), DecodeError> {
        match &self.0 {
            Format::Cdr { records, root } => {
                let mut walk = Walk {
                    records,
                    input: Reader::new(payload)?,
                    visit,
                };
                walk.record(&records[*root], &mut Place::default())?;
                walk.input.check_end()
            }
            Format::Json => {
                let value = serde_json::from_slice(payload)
                    .map_err(|cause| DecodeError::Json(cause.to_string()))?;
                walk_json(&value, &mut visit);
                Ok(())
            }
        }
    }
}

fn kind(name: &str, records: &[String]) -> Kind {
    match name {
        "bool" => Kind::Bool,
        "int8" => Kind::Signed(1),
        "int16" => Kind::Signed(2),
        "int32" => Kind::Signed(4),
        "int64" => Kind::Signed(8),
        "uint8" | "byte" | "char" => Kind::Unsigned(1),
        "uint16" => Kind::Unsigned(2),
        "uint32" => Kind::Unsigned(4),
        "uint64" => Kind::Unsigned(8),
        "float32" => Kind::Float32,
        "float64" => Kind::Float64,
        "string" => Kind::Text,
        "wstring" => Kind::WideText,
        _ => records
            .binary_search_by(|known| known.as_str().cmp(name))
            .map_or(Kind::Unknown, Kind::Record),
    }
}

struct Walk<'a, V> {
    records: &'a [Record],
    input: Reader<'a>,
    visit: V,
}

impl<'a, V: FnMut(&Place, Leaf)> Walk<'a, V> {
    fn record(&mut self, record: &'a Record, place: &mut Place<'a>) -> Result<(), DecodeError> {
        if place.steps.len() > MAX_NESTING {
            return Err(DecodeError::TooDeep);
        } else if record.fields.is_empty() {
            // ROS gives an empty message one byte.
            u8::read(&mut self.input)?;
            (self.visit)(place, Leaf::Empty("{}"));
        }
        record.fields.iter().try_for_each(|(field, kind)| {
            let step = Step::Field {
                owner: &record.name,
                name: &field.name,
                comment: &field.comment,
            };
            place.below(step, |place| self.field(field, kind, place))
        })
    }

    fn field(
        &mut self,
        field: &Field,
        kind: &Kind,
        place: &mut Place<'a>,
    ) -> Result<(), DecodeError> {
        let length = match field.count {
            Count::One => return self.value(field, kind, place),
            Count::Fixed(length) => length,
            Count::Sequence => self.input.length()?,
        };
        if length == 0 {
            (self.visit)(place, Leaf::Empty("[]"));
        }
        (0..length).try_for_each(|index| {
            place.below(Step::Item(index), |place| self.value(field, kind, place))
        })
    }

    fn value(
        &mut self,
        field: &Field,
        kind: &Kind,
        place: &mut Place<'a>,
    ) -> Result<(), DecodeError> {
        let (input, text) = (&mut self.input, &mut std::borrow::Cow::default());
        let leaf = match kind {
            Kind::Record(index) => return self.record(&self.records[*index], place),
            Kind::Unknown => return Err(DecodeError::UnknownType(field.kind.clone())),
            Kind::Bool => Leaf::Bool(bool::read(input)?),
            Kind::Signed(1) => Leaf::Integer(i8::read(input)?.into()),
            Kind::Signed(2) => Leaf::Integer(i16::read(input)?.into()),
            Kind::Signed(4) => Leaf::Integer(i32::read(input)?.into()),
            Kind::Signed(_) => Leaf::Integer(i64::read(input)?.into()),
            Kind::Unsigned(1) => Leaf::Integer(u8::read(input)?.into()),
            Kind::Unsigned(2) => Leaf::Integer(u16::read(input)?.into()),
            Kind::Unsigned(4) => Leaf::Integer(u32::read(input)?.into()),
            Kind::Unsigned(_) => Leaf::Integer(u64::read(input)?.into()),
            Kind::Float32 => Leaf::Float(f32::read(input)?.into()),
            Kind::Float64 => Leaf::Float(f64::read(input)?),
            Kind::Text => {
                *text = input.text()?;
                Leaf::Text(text)
            }
            Kind::WideText => {
                // Each UTF-16 unit takes four bytes.
                let units: Vec<u16> = Vec::<u32>::read(input)?
                    .into_iter()
                    .map(|unit| unit as u16)
                    .collect();
                *text = String::from_utf16_lossy(&units).into();
                Leaf::Text(text)
            }
        };
        (self.visit)(place, leaf);
        Ok(())
    }
}

/// The same for a message that is JSON.
pub fn walk_json(value: &Value, visit: &mut impl FnMut(&Place, Leaf)) {
    json_below(value, &mut Place::default(), visit);
}

fn json_below<'a>(value: &'a Value, place: &mut Place<'a>, visit: &mut impl FnMut(&Place, Leaf)) {
    match value {
        Value::Null => visit(place, Leaf::Empty("null")),
        Value::Bool(value) => visit(place, Leaf::Bool(*value)),
        Value::Number(number) => visit(
            place,
            number.as_i128().map_or_else(
                || Leaf::Float(number.as_f64().unwrap_or(f64::NAN)),
                Leaf::Integer,
            ),
        ),
        Value::String(text) => visit(place, Leaf::Text(text)),
        Value::Array(items) if items.is_empty() => visit(place, Leaf::Empty("[]")),
        Value::Object(fields) if fields.is_empty() => visit(place, Leaf::Empty("{}")),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                place.below(Step::Item(index), |place| json_below(item, place, visit));
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                place.below(
                    Step::Field {
                        owner: "",
                        name,
                        comment: "",
                    },
                    |place| json_below(field, place, visit),
                );
            }
        }
    }
}
