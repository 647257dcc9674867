//! Reads the includes of an expansion, and holds it to its limits.

use super::limits::{
    CALL_BYTES, MAX_EXPANDED_BYTES, MAX_EXPANSION_DEPTH, MAX_TIME, MAX_VALUE_BYTES, bytes_for_elements, too_deep,
    too_large, too_long, too_slow,
};
use super::rewrite::{Role, rewrite};
use crate::files::{Source, package, text};
use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::time::Instant;
use xacro_rs::extensions::ExtensionHandler;

/// Answers `$(find …)` and the commands that [`rewrite`] plants.
pub struct Supervisor {
    source: Source,
    deadline: Instant,
    /// The includes being expanded, outermost first.
    includes: RefCell<Vec<(PathBuf, Role)>>,
    spent_bytes: Cell<usize>,
    /// What had been spent when each unfinished block or value began.
    opened_at_bytes: RefCell<Vec<usize>>,
    /// The crate copies blocks unseen, so each insertion is charged as the largest so far.
    largest_block_bytes: Cell<usize>,
}

impl Supervisor {
    pub fn new(source: &Source) -> Self {
        Self {
            source: source.clone(),
            deadline: Instant::now() + MAX_TIME,
            includes: RefCell::default(),
            spent_bytes: Cell::default(),
            opened_at_bytes: RefCell::default(),
            largest_block_bytes: Cell::default(),
        }
    }

    fn spend(&self, bytes: usize) -> Result<(), String> {
        self.spent_bytes.set(self.spent_bytes.get().saturating_add(bytes));
        if self.spent_bytes.get() > MAX_EXPANDED_BYTES { Err(too_large()) } else { Ok(()) }
    }

    fn current_file(&self) -> Result<PathBuf, String> {
        match &self.source {
            Source::Disk(path) => Ok(self.includes.borrow().last().map_or(path, |(include, _)| include).clone()),
            Source::Shipped(..) => Err("a shipped file cannot use xacro:include or $(find)".into()),
        }
    }

    fn include(&self, name: &str, role: Role) -> Result<String, String> {
        let path = package::resolve(name, &self.current_file()?)?;
        let real_path = path.canonicalize().ok();
        if self.includes.borrow().iter().any(|(outer, _)| outer.canonicalize().ok() == real_path) {
            return Err(format!("the includes form a cycle through '{}'", path.display()));
        }
        let text = text::read(&path).map_err(|cause| cause.to_string())?;
        let in_macro = self.includes.borrow().iter().any(|(_, outer)| *outer == Role::IncludedInMacro);
        let role = if in_macro { Role::IncludedInMacro } else { role };
        let xml = rewrite(&text, role).map_err(|cause| format!("{}: {cause}", path.display()))?;
        self.spend(text.len() + CALL_BYTES + bytes_for_elements(&xml))?;
        self.includes.borrow_mut().push((path, role));
        // Hidden from substitution until the text has been parsed as XML.
        Ok(xml.replace('$', "&#36;"))
    }

    fn answer(&self, command: &str, argument: &str) -> Result<Option<String>, String> {
        if Instant::now() > self.deadline {
            return Err(too_slow());
        }
        let mut opened_at_bytes = self.opened_at_bytes.borrow_mut();
        match command {
            "find" => return Ok(Some(package::find(argument, &self.current_file()?)?.display().to_string())),
            "_include" => return self.include(argument, Role::Included).map(Some),
            "_include_in_macro" => return self.include(argument, Role::IncludedInMacro).map(Some),
            "_end_include" => drop(self.includes.borrow_mut().pop()),
            "_spend" => self.spend(argument.parse().unwrap_or_default())?,
            "_insert" => self.spend(self.largest_block_bytes.get())?,
            "_begin" if opened_at_bytes.len() >= MAX_EXPANSION_DEPTH => return Err(too_deep()),
            "_begin" => opened_at_bytes.push(self.spent_bytes.get()),
            "_end_block" => {
                let bytes = self.spent_bytes.get() - opened_at_bytes.pop().unwrap_or_default();
                self.largest_block_bytes.set(self.largest_block_bytes.get().max(bytes));
            }
            "_end_value" if argument.len() > MAX_VALUE_BYTES => return Err(too_long()),
            "_end_value" => {
                opened_at_bytes.pop();
                return Ok(Some(argument.into()));
            }
            _ => return Ok(None),
        }
        Ok(Some(String::new()))
    }
}

impl ExtensionHandler for Supervisor {
    fn resolve(&self, command: &str, argument: &str) -> Result<Option<String>, Box<dyn std::error::Error>> {
        Ok(self.answer(command, argument)?)
    }

    fn as_any(&self) -> &dyn std::any::Any {
        self
    }
}
