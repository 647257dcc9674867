//! The columns of a table, found from the values that its messages hold.

use crate::cells::number_cell;
use lodestone_messages::{Leaf, MAX_COLUMNS};
use std::collections::HashMap;

#[derive(Clone, Debug)]
pub enum Cell {
    Missing,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
}

/// Each can hold the values of those before it. Only JSON mixes them in one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Bool,
    Integer,
    /// Some are below zero.
    Signed,
    /// Some are beyond a signed 64-bit number.
    Unsigned,
    Float,
    Text,
}

pub struct Column {
    pub path: String,
    pub kind: Kind,
}

/// In the order in which they were met. The time is not among them.
#[derive(Default)]
pub struct Columns {
    list: Vec<Column>,
    indices: HashMap<String, usize>,
    /// Values mostly come in the columns' order, which saves looking them up.
    likely: usize,
}

impl Column {
    /// `t` is the time's.
    pub fn name(&self) -> &str {
        match self.path.as_str() {
            "t" => "msg.t",
            "msg.t" => "msg.msg.t",
            other => other,
        }
    }
}

impl Columns {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Column> {
        self.list.iter()
    }

    pub fn note(&mut self, path: &str, leaf: Leaf) -> Result<(), String> {
        let kind = match leaf {
            Leaf::Empty(_) => return Ok(()),
            Leaf::Bool(_) => Kind::Bool,
            Leaf::Integer(value) if value > i64::MAX.into() => Kind::Unsigned,
            Leaf::Integer(..0) => Kind::Signed,
            Leaf::Integer(_) => Kind::Integer,
            Leaf::Float(_) => Kind::Float,
            Leaf::Text(_) => Kind::Text,
        };
        match self.find(path) {
            Some(index) => {
                let own = &mut self.list[index].kind;
                let fits_no_integer =
                    [kind.min(*own), kind.max(*own)] == [Kind::Signed, Kind::Unsigned];
                *own = if fits_no_integer {
                    Kind::Text
                } else {
                    kind.max(*own)
                };
            }
            None if self.list.len() == MAX_COLUMNS => {
                return Err(format!(
                    "at '{path}' it passes the limit of {MAX_COLUMNS} columns; choose some with --field"
                ));
            }
            None => {
                self.indices.insert(path.into(), self.list.len());
                self.list.push(Column {
                    path: path.into(),
                    kind,
                });
            }
        }
        Ok(())
    }

    /// A value that has no column is left out.
    pub fn fill(&mut self, row: &mut [Cell], path: &str, leaf: Leaf) {
        let Some(index) = self.find(path) else { return };
        row[index] = match leaf {
            Leaf::Empty(_) => Cell::Missing,
            Leaf::Bool(value) => Cell::Bool(value),
            Leaf::Integer(value) => Cell::Integer(value),
            Leaf::Float(value) => Cell::Float(value),
            Leaf::Text(text) => Cell::Text(text.into()),
        };
    }

    fn find(&mut self, path: &str) -> Option<usize> {
        let is_likely = self
            .list
            .get(self.likely)
            .is_some_and(|column| column.path == path);
        let index = if is_likely {
            self.likely
        } else {
            *self.indices.get(path)?
        };
        self.likely = index + 1;
        Some(index)
    }
}

impl Cell {
    pub(super) fn kind(&self) -> Option<Kind> {
        match self {
            Self::Missing => None,
            Self::Bool(_) => Some(Kind::Bool),
            Self::Integer(_) => Some(Kind::Signed),
            Self::Float(_) => Some(Kind::Float),
            Self::Text(_) => Some(Kind::Text),
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Missing => String::new(),
            Self::Bool(value) => value.to_string(),
            Self::Integer(value) => value.to_string(),
            Self::Float(value) => number_cell(*value),
            Self::Text(text) => text.clone(),
        }
    }

    pub(crate) fn integer(&self) -> i128 {
        match *self {
            Self::Bool(value) => value.into(),
            Self::Integer(value) => value,
            _ => 0,
        }
    }

    pub fn float(&self) -> f64 {
        if let Self::Float(value) = *self {
            value
        } else {
            self.integer() as f64
        }
    }
}
