//! Generates a struct, its CDR codec and its schema text from each message definition.

#[path = "src/definition.rs"]
mod definition;

use definition::{FieldDefinition, Multiplicity, fields, rust_primitive, sections};
use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::Path;

/// The `.msg` text of each type, by `package/Type`.
type Texts = BTreeMap<String, String>;

const LODESTONE_MESSAGES: &str = "../../msgs/msg";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=standard.msgs");
    println!("cargo::rerun-if-changed={LODESTONE_MESSAGES}");
    let mut texts = sections("", &fs::read_to_string("standard.msgs")?);
    texts.remove("");
    for entry in fs::read_dir(LODESTONE_MESSAGES)? {
        let path = entry?.path();
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = file_name.strip_suffix(".msg") {
            texts.insert(format!("lodestone_msgs/{name}"), fs::read_to_string(&path)?);
        }
    }

    let mut packages = BTreeMap::<&str, String>::new();
    for name in texts.keys() {
        let (package, short_name) = name.split_once('/').ok_or("a type needs its package")?;
        *packages.entry(package).or_default() += &message(package, short_name, &texts);
    }
    let mut code = String::new();
    for (package, items) in packages {
        code += &format!("pub mod {package} {{\n{items}}}\n");
    }
    let out_dir = std::env::var("OUT_DIR")?;
    fs::write(Path::new(&out_dir).join("messages.rs"), code)?;
    Ok(())
}

/// Returns the Rust code of one message type: its struct, and the traits that it implements.
fn message(package: &str, short_name: &str, texts: &Texts) -> String {
    let name = format!("{package}/{short_name}");
    let mut members = String::new();
    let mut defaults = String::new();
    let mut writes = String::new();
    let mut reads = String::new();
    for field in fields(&name, &texts[&name]) {
        let identifier = format!("r#{}", field.name);
        let default = match field.multiplicity {
            Multiplicity::Fixed(_) => "std::array::from_fn(|_| Default::default())",
            Multiplicity::One | Multiplicity::Sequence => "Default::default()",
        };
        if !field.comment.is_empty() {
            members += &format!("#[doc = {:?}]", field.comment);
        }
        members += &format!(" pub {identifier}: {},", rust_type(&field));
        defaults += &format!("{identifier}: {default},");
        writes += &format!("crate::Cdr::write(&self.{identifier}, out);");
        reads += &format!("{identifier}: crate::Cdr::read(input)?,");
    }
    let text = schema_text(&name, texts);
    format!(
        "#[derive(Clone, Debug, PartialEq)] pub struct {short_name} {{ {members} }}
        #[allow(clippy::derivable_impls)]
        impl Default for {short_name} {{ fn default() -> Self {{ Self {{ {defaults} }} }} }}
        impl crate::Cdr for {short_name} {{
            fn write(&self, out: &mut Vec<u8>) {{ {writes} }}
            fn read(input: &mut crate::Reader) -> Result<Self, crate::DecodeError> {{ Ok(Self {{ {reads} }}) }}
        }}
        impl crate::Message for {short_name} {{
            const SCHEMA: crate::Schema = crate::Schema {{ name: \"{package}/msg/{short_name}\", text: {text:?} }};
        }}\n"
    )
}

fn rust_type(field: &FieldDefinition) -> String {
    let item = match rust_primitive(&field.type_name) {
        Some(primitive) => primitive.into(),
        None => format!("crate::{}", field.type_name.replace('/', "::")),
    };
    match field.multiplicity {
        Multiplicity::One => item,
        Multiplicity::Fixed(length) => format!("[{item}; {length}]"),
        Multiplicity::Sequence => format!("Vec<{item}>"),
    }
}

/// Returns a schema in the `ros2msg` form: the type's definition, then every type that it uses.
fn schema_text(name: &str, texts: &Texts) -> String {
    let mut used = vec![name.to_owned()];
    let mut next = 0;
    while let Some(user) = used.get(next) {
        for field in fields(user, &texts[user]) {
            if field.type_name.contains('/') && !used.contains(&field.type_name) {
                used.push(field.type_name);
            }
        }
        next += 1;
    }
    let rule = "=".repeat(80);
    let mut schema = format!("{}\n", texts[name].trim());
    for name in &used[1..] {
        schema += &format!("\n{rule}\nMSG: {name}\n{}\n", texts[name].trim());
    }
    schema
}
