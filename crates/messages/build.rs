//! Generates a struct, its CDR codec and its schema text from each message definition.

#[path = "src/definition.rs"]
mod definition;

use definition::{Count, Field, PRIMITIVES, fields, sections};
use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::Path;

type Texts = BTreeMap<String, String>;

const OWN_MESSAGES: &str = "../../msgs/msg";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=standard.msgs");
    println!("cargo::rerun-if-changed={OWN_MESSAGES}");
    let mut texts = sections("", &fs::read_to_string("standard.msgs")?);
    texts.remove("");
    for entry in fs::read_dir(OWN_MESSAGES)? {
        let path = entry?.path();
        if let Some(name) = path
            .file_name()
            .and_then(|name| name.to_str()?.strip_suffix(".msg"))
        {
            texts.insert(format!("lodestone_msgs/{name}"), fs::read_to_string(&path)?);
        }
    }

    let mut packages = BTreeMap::<&str, String>::new();
    for name in texts.keys() {
        let (package, short_name) = name.split_once('/').ok_or("a type needs its package")?;
        *packages.entry(package).or_default() += &message(package, short_name, &texts);
    }
    let code: String = packages
        .iter()
        .map(|(package, code)| format!("pub mod {package} {{\n{code}}}\n"))
        .collect();
    Ok(fs::write(
        Path::new(&std::env::var("OUT_DIR")?).join("messages.rs"),
        code,
    )?)
}

fn message(package: &str, short_name: &str, texts: &Texts) -> String {
    let name = format!("{package}/{short_name}");
    let fields = fields(&name, &texts[&name]);
    let each = |line: fn(&Field) -> String| fields.iter().map(line).collect::<String>();
    let members = each(|field| {
        let doc = if field.comment.is_empty() {
            String::new()
        } else {
            format!("#[doc = {:?}]", field.comment)
        };
        format!("{doc} pub r#{}: {},", field.name, rust_type(field))
    });
    let defaults = each(|field| match field.count {
        Count::Fixed(_) => format!(
            "r#{}: std::array::from_fn(|_| Default::default()),",
            field.name
        ),
        _ => format!("r#{}: Default::default(),", field.name),
    });
    let writes = each(|field| format!("crate::Cdr::write(&self.r#{}, out);", field.name));
    let reads = each(|field| format!("r#{}: crate::Cdr::read(input)?,", field.name));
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

fn rust_type(field: &Field) -> String {
    let primitive = PRIMITIVES
        .iter()
        .find(|primitive| primitive.0 == field.kind);
    let item = primitive.map_or_else(
        || format!("crate::{}", field.kind.replace('/', "::")),
        |found| found.1.into(),
    );
    match field.count {
        Count::One => item,
        Count::Fixed(length) => format!("[{item}; {length}]"),
        Count::Sequence => format!("Vec<{item}>"),
    }
}

/// The `ros2msg` form: the definition, then every type it uses.
fn schema_text(name: &str, texts: &Texts) -> String {
    let mut used = vec![name.to_owned()];
    let mut next = 0;
    while let Some(user) = used.get(next) {
        for field in fields(user, &texts[user]) {
            if field.kind.contains('/') && !used.contains(&field.kind) {
                used.push(field.kind);
            }
        }
        next += 1;
    }
    let section = |name: &String| {
        format!(
            "\n{}\nMSG: {name}\n{}\n",
            "=".repeat(80),
            texts[name].trim()
        )
    };
    format!(
        "{}\n{}",
        texts[name].trim(),
        used[1..].iter().map(section).collect::<String>()
    )
}
