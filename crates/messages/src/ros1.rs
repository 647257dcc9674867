//! Converts the messages of ROS 1 to those of ROS 2.
//!
//! ROS 1 packs little-endian fields with no alignment, and its strings have no closing zero. Its
//! `time` and `duration` become messages, and a header loses its `seq`.

use crate::Cdr;
use crate::cdr::HEADER;
use crate::definition::{FieldDefinition, Multiplicity, fields, sections};
use std::collections::BTreeMap;

const HEADER_TYPE: &str = "std_msgs/Header";
const TIME_FIELDS: &str = "int32 sec\nuint32 nanosec";
const MAX_NESTING: usize = 64;
/// No sound message grows by more than this factor, which bounds the work for a false definition.
const MAX_GROWTH: usize = 16;

/// A message type of ROS 1, with the types that it uses.
pub struct Ros1Type {
    name: String,
    /// The fields that each type has in ROS 2, by `package/Type`.
    types: BTreeMap<String, Vec<FieldDefinition>>,
}

/// The state of the conversion of one message.
struct Conversion<'a> {
    types: &'a BTreeMap<String, Vec<FieldDefinition>>,
    input: &'a [u8],
    output: Vec<u8>,
    max_output_bytes: usize,
}

impl Ros1Type {
    /// Parses the definition that a bag holds for the type `name`, which is `package/Type`.
    pub fn new(name: &str, definition: &str) -> Self {
        let mut texts = sections(name, definition);
        texts.insert(HEADER_TYPE.into(), "time stamp\nstring frame_id".into());
        for short_name in ["Time", "Duration"] {
            texts.insert(
                format!("builtin_interfaces/{short_name}"),
                TIME_FIELDS.into(),
            );
        }
        let mut types = BTreeMap::new();
        for (type_name, text) in &texts {
            let mut own_fields = fields(type_name, text);
            for field in &mut own_fields {
                let is_defined = texts.contains_key(&field.type_name);
                field.type_name = match field.type_name.rsplit('/').next() {
                    Some("time") => "builtin_interfaces/Time",
                    Some("duration") => "builtin_interfaces/Duration",
                    Some("Header") if !is_defined => HEADER_TYPE,
                    Some("byte") => "int8",
                    _ => continue,
                }
                .into();
            }
            types.insert(type_name.clone(), own_fields);
        }
        Self {
            name: name.into(),
            types,
        }
    }

    /// Returns the type's name as `package/msg/Type`.
    pub fn ros2_name(&self) -> String {
        self.name.replacen('/', "/msg/", 1)
    }

    /// Returns the schema of the converted messages, in the `ros2msg` form.
    pub fn ros2_schema(&self) -> String {
        let text_of =
            |fields: &Vec<FieldDefinition>| fields.iter().map(field_line).collect::<String>();
        let mut schema = self.types.get(&self.name).map(text_of).unwrap_or_default();
        for (name, fields) in self.types.iter().filter(|(name, _)| **name != self.name) {
            schema += &crate::known::section(name, &text_of(fields));
        }
        schema
    }

    /// Returns a message as CDR, or `None` if it does not fit the definition.
    pub fn to_cdr(&self, message: &[u8]) -> Option<Vec<u8>> {
        let mut conversion = Conversion {
            types: &self.types,
            input: message,
            output: HEADER.to_vec(),
            max_output_bytes: MAX_GROWTH * (message.len() + 256),
        };
        conversion.value(&self.name, 0)?;
        conversion.input.is_empty().then_some(conversion.output)
    }
}

fn field_line(field: &FieldDefinition) -> String {
    let brackets = match field.multiplicity {
        Multiplicity::One => String::new(),
        Multiplicity::Fixed(length) => format!("[{length}]"),
        Multiplicity::Sequence => "[]".into(),
    };
    format!(
        "{}{brackets} {} # {}\n",
        field.type_name, field.name, field.comment
    )
}

/// Returns the size of a number of the type with this name.
fn number_bytes(type_name: &str) -> Option<usize> {
    match type_name {
        "bool" | "int8" | "uint8" | "char" => Some(1),
        "int16" | "uint16" => Some(2),
        "int32" | "uint32" | "float32" => Some(4),
        "int64" | "uint64" | "float64" => Some(8),
        _ => None,
    }
}

impl Conversion<'_> {
    fn length(&mut self) -> Option<u32> {
        let bytes = self.input.split_off(..4)?;
        Some(u32::from_le_bytes(bytes.try_into().ok()?))
    }

    /// Copies `count` numbers of `size` bytes each, after the padding that aligns them.
    fn numbers(&mut self, size: usize, count: usize) -> Option<()> {
        if count > 0 {
            let aligned = (self.output.len() - HEADER.len()).next_multiple_of(size);
            self.output.resize(HEADER.len() + aligned, 0);
            self.output
                .extend_from_slice(self.input.split_off(..size.checked_mul(count)?)?);
        }
        Some(())
    }

    fn value(&mut self, type_name: &str, depth: usize) -> Option<()> {
        if type_name == "string" {
            let length = self.length()?;
            length.checked_add(1)?.write(&mut self.output);
            self.numbers(1, length as usize)?;
            self.output.push(0);
            return Some(());
        }
        if depth > MAX_NESTING || self.output.len() > self.max_output_bytes {
            return None;
        }
        let fields = self.types.get(type_name)?;
        if type_name == HEADER_TYPE {
            let _sequence_number = self.length()?;
        } else if fields.is_empty() {
            // ROS 2 gives an empty message one byte.
            self.output.push(0);
        }
        fields
            .iter()
            .try_for_each(|field| self.field(field, depth + 1))
    }

    fn field(&mut self, field: &FieldDefinition, depth: usize) -> Option<()> {
        let count = match field.multiplicity {
            Multiplicity::One => 1,
            Multiplicity::Fixed(length) => length,
            Multiplicity::Sequence => {
                let length = self.length()?;
                length.write(&mut self.output);
                length as usize
            }
        };
        match number_bytes(&field.type_name) {
            Some(size) => self.numbers(size, count),
            None => (0..count).try_for_each(|_| self.value(&field.type_name, depth)),
        }
    }
}
