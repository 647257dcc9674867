//! Flattens the messages of a topic into the columns of a table, one for each dotted path.
//!
//! Lists differ in length from one message to the next, so the columns are found from the values
//! that the messages hold, and not from their schema.

use crate::{Leaf, MAX_COLUMNS, dotted, is_within};
use std::collections::HashMap;

/// The type of a column's values. Only JSON mixes types in a column, which then takes the latest
/// of them in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnType {
    /// The values are true or false.
    Bool,
    /// The values are integers that fit both a signed and an unsigned 64-bit number.
    Integer,
    /// The values are integers, some of them below zero.
    Signed,
    /// The values are integers, some of them too large for a signed 64-bit number.
    Unsigned,
    /// The values are floating-point numbers.
    Float,
    /// The values are text.
    Text,
}

impl ColumnType {
    /// Returns the narrowest type that holds a value, or `None` for an empty list or message.
    fn of(leaf: Leaf) -> Option<Self> {
        Some(match leaf {
            Leaf::Empty(_) => return None,
            Leaf::Bool(_) => Self::Bool,
            Leaf::Integer(value) if value > i64::MAX.into() => Self::Unsigned,
            Leaf::Integer(..0) => Self::Signed,
            Leaf::Integer(_) => Self::Integer,
            Leaf::Float(_) => Self::Float,
            Leaf::Text(_) => Self::Text,
        })
    }

    /// Returns the narrowest type that holds the values of both types.
    fn widened(self, other: Self) -> Self {
        match (self, other) {
            (Self::Signed, Self::Unsigned) | (Self::Unsigned, Self::Signed) => Self::Text,
            _ => self.max(other),
        }
    }
}

/// One column of a flattened topic.
pub struct FieldColumn {
    /// The dotted path of the column's field in the message.
    pub path: String,
    /// The narrowest type that holds every value of the column so far.
    pub value_type: ColumnType,
}

impl FieldColumn {
    /// Returns the column's heading. It is the path, but `t` is kept free for the time.
    pub fn name(&self) -> &str {
        match self.path.as_str() {
            "t" => "msg.t",
            "msg.t" => "msg.msg.t",
            path => path,
        }
    }
}

/// The error that a topic has more fields than [`MAX_COLUMNS`].
#[derive(Debug, thiserror::Error)]
#[error("it passes the limit of {MAX_COLUMNS} columns")]
pub struct TooManyColumns {
    /// The path of the first field that did not fit.
    pub path: String,
}

/// The columns of a flattened topic, in the order in which their fields first appeared. The time
/// is not among them.
#[derive(Default)]
pub struct Columns {
    selection: Vec<String>,
    columns: Vec<FieldColumn>,
    index_by_path: HashMap<String, usize>,
    /// Values mostly come in the order of the columns, so trying this index saves a hash lookup.
    likely_index: usize,
}

impl Columns {
    /// Returns no columns yet, for a table of the given fields or whole branches of fields. An
    /// empty list selects every field.
    pub fn selecting(fields: &[String]) -> Self {
        Self {
            selection: fields.iter().map(|field| dotted(field)).collect(),
            ..Self::default()
        }
    }

    /// Returns whether the field at `path` was selected for the table.
    pub fn selects(&self, path: &str) -> bool {
        self.selection.is_empty() || self.selection.iter().any(|field| is_within(path, field))
    }

    /// Returns the first selected field that no column belongs to. The time, `t`, needs none.
    pub fn unmatched_field(&self) -> Option<&str> {
        let has_column = |field| self.iter().any(|column| is_within(&column.path, field));
        let mut fields = self.selection.iter().map(String::as_str);
        fields.find(|&field| field != "t" && !has_column(field))
    }

    /// Returns the columns in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &FieldColumn> {
        self.columns.iter()
    }

    /// Adds a column for a value, or widens the one that it has, and returns the column's index.
    /// An empty list or message gets no column.
    pub fn insert(&mut self, path: &str, leaf: Leaf) -> Result<Option<usize>, TooManyColumns> {
        let Some(value_type) = ColumnType::of(leaf) else {
            return Ok(None);
        };
        if let Some(index) = self.index_of(path) {
            let column = &mut self.columns[index];
            column.value_type = column.value_type.widened(value_type);
            return Ok(Some(index));
        }
        let index = self.columns.len();
        let path = path.to_owned();
        if index == MAX_COLUMNS {
            return Err(TooManyColumns { path });
        }
        self.index_by_path.insert(path.clone(), index);
        self.columns.push(FieldColumn { path, value_type });
        Ok(Some(index))
    }

    /// Returns the index of the column for the field at `path`, if it has one.
    pub fn index_of(&mut self, path: &str) -> Option<usize> {
        let index = match self.columns.get(self.likely_index) {
            Some(column) if column.path == path => self.likely_index,
            _ => *self.index_by_path.get(path)?,
        };
        self.likely_index = index + 1;
        Some(index)
    }
}
