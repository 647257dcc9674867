//! Decodes a message of any type from its schema text.

use crate::definition::{Count, Field, fields, sections};
use crate::{Cdr, DecodeError, Reader};
use std::collections::BTreeMap;

const MAX_NESTING: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<Value>),
    Record(Vec<(String, Value)>),
}

pub struct Decoder {
    root: String,
    types: BTreeMap<String, Vec<Field>>,
}

impl Decoder {
    /// `text` is in the `ros2msg` form that bags embed.
    pub fn new(type_name: &str, text: &str) -> Self {
        let types = sections(type_name, text).into_iter().map(|(name, text)| (name.clone(), fields(&name, &text)));
        Self { root: type_name.replace("/msg/", "/"), types: types.collect() }
    }

    pub fn decode(&self, payload: &[u8]) -> Result<Value, DecodeError> {
        self.value(&self.root, &mut Reader::new(payload)?, 0)
    }

    fn value(&self, kind: &str, input: &mut Reader, depth: usize) -> Result<Value, DecodeError> {
        Ok(match kind {
            "bool" => Value::Bool(bool::read(input)?),
            "byte" | "char" | "uint8" => Value::Integer(u8::read(input)?.into()),
            "int8" => Value::Integer(i8::read(input)?.into()),
            "uint16" => Value::Integer(u16::read(input)?.into()),
            "int16" => Value::Integer(i16::read(input)?.into()),
            "uint32" => Value::Integer(u32::read(input)?.into()),
            "int32" => Value::Integer(i32::read(input)?.into()),
            "uint64" => Value::Integer(u64::read(input)?.into()),
            "int64" => Value::Integer(i64::read(input)?.into()),
            "float32" => Value::Float(f32::read(input)?.into()),
            "float64" => Value::Float(f64::read(input)?),
            "string" => Value::Text(String::read(input)?),
            _ if depth > MAX_NESTING => return Err(DecodeError::TooDeep),
            _ => {
                let fields = self.types.get(kind).ok_or_else(|| DecodeError::UnknownType(kind.into()))?;
                if fields.is_empty() {
                    // ROS gives an empty message one byte.
                    u8::read(input)?;
                }
                let read = |field: &Field| Ok((field.name.clone(), self.field(field, input, depth + 1)?));
                Value::Record(fields.iter().map(read).collect::<Result<_, _>>()?)
            }
        })
    }

    fn field(&self, field: &Field, input: &mut Reader, depth: usize) -> Result<Value, DecodeError> {
        let length = match field.count {
            Count::One => return self.value(&field.kind, input, depth),
            Count::Fixed(length) => length,
            Count::Sequence => input.length()?,
        };
        (0..length).map(|_| self.value(&field.kind, input, depth)).collect::<Result<_, _>>().map(Value::List)
    }
}
