//! Xacro expanded to plain URDF.
//!
//! `xacro-rs` limits only nesting, and would read includes itself, undecoded and at any size. Its one hook is
//! `$(command …)`, so each file is first rewritten to call a [`Supervisor`] wherever the expansion can grow.

use super::{Source, package, text};
use crate::InputError;
use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};
use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use xacro_rs::extensions::{ExtensionHandler, OptEnvExtension};
use xacro_rs::{XacroError, XacroProcessor};

const MAX_EXPANDED_BYTES: usize = 8 << 20;
const MAX_VALUE_BYTES: usize = 4 << 10;
const MAX_XML_DEPTH: usize = 100;
/// A recursive macro uses two levels a turn: its call and its `xacro:if`.
const MAX_EXPANSION_DEPTH: usize = 1000;
const MAX_TIME: Duration = Duration::from_secs(10);
/// Room for the deepest expansion allowed. Only the pages touched are ever allocated.
const STACK_BYTES: usize = 256 << 20;
/// Starts the second name of a global property, which no macro parameter hides.
const GLOBAL: &str = "_global_";
const NAMESPACE: &str = "http://www.ros.org/wiki/xacro";

pub fn is_xacro(path: &Path, text: &str) -> bool {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut events = std::iter::from_fn(|| reader.read_event().ok().filter(|event| *event != Event::Eof));
    let is_directive = |event| matches!(event, Event::Start(tag) | Event::Empty(tag) if tag.starts_with(b"xacro:"));
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("xacro")) || events.any(is_directive)
}

/// `text` is the decoded contents of `source`; `args` override the defaults of `xacro:arg`.
pub fn expand(source: &Source, text: &str, args: &[(String, String)]) -> Result<String, InputError> {
    let refuse = |cause: String| InputError::new(source, cause);
    let document = rewrite(text, Role::Main).map_err(refuse)?;
    let supervisor = Supervisor::new(source);
    let args = args.iter().cloned().collect();
    let (sender, receiver) = mpsc::channel();
    // A thread of its own gives a known stack, and contains a panic or a stall in the crate.
    let worker = std::thread::Builder::new().name("xacro".into()).stack_size(STACK_BYTES).spawn(move || {
        let builder = XacroProcessor::builder().with_args(args).with_compat_all().with_max_depth(MAX_EXPANSION_DEPTH);
        let builder = builder.with_extension(Box::new(supervisor)).with_extension(Box::new(OptEnvExtension::new()));
        sender.send(builder.build().run_from_string(&document).map_err(describe)).ok();
    });
    worker.map_err(|cause| refuse(cause.to_string()))?;
    match receiver.recv_timeout(MAX_TIME) {
        Ok(Ok(urdf)) if urdf.len() > MAX_EXPANDED_BYTES => Err(refuse(too_large())),
        Ok(outcome) => outcome.map_err(refuse),
        Err(RecvTimeoutError::Timeout) => Err(refuse(too_slow())),
        Err(RecvTimeoutError::Disconnected) => Err(refuse("the xacro expander failed on this file".into())),
    }
}

fn too_large() -> String {
    format!("expands past the limit of {} MiB", MAX_EXPANDED_BYTES >> 20)
}

fn too_slow() -> String {
    format!("takes longer to expand than the limit of {} s", MAX_TIME.as_secs())
}

fn too_deep() -> String {
    format!("nests past the limit of {MAX_EXPANSION_DEPTH} levels; does a macro call itself without end?")
}

fn too_long() -> String {
    format!("a value is longer than the limit of {} KiB", MAX_VALUE_BYTES >> 10)
}

/// The crate's messages run to several lines, and advise on its own command line.
fn describe(error: XacroError) -> String {
    let cause = match error {
        XacroError::WithContext { source, context } => match context.macro_stack.last() {
            Some(name) => format!("in macro '{name}': {}", describe(*source)),
            None => describe(*source),
        },
        XacroError::InvalidExtension { reason, .. } => reason,
        XacroError::EvalError { source, .. } => source.to_string(),
        XacroError::MacroRecursionLimit { .. } => too_deep(),
        XacroError::UndefinedArgument { name } => format!("argument '{name}' is not given and has no default"),
        XacroError::UnimplementedFeature(words) => {
            format!("{} is neither a macro nor a supported element", words.lines().next().unwrap_or_default())
        }
        other => other.to_string(),
    };
    format!("{:.500}", cause.lines().next().unwrap_or_default().replace(GLOBAL, ""))
}

/// Answers `$(find …)` and the commands that [`rewrite`] plants.
struct Supervisor {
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
    fn new(source: &Source) -> Self {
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
        self.spend(text.len())?;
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

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Main,
    Included,
    IncludedInMacro,
}

#[derive(Clone)]
struct Element {
    name: String,
    attributes: Vec<(String, String)>,
    /// Already rewritten.
    content: String,
    start_byte: usize,
}

/// The same document with the supervisor's commands planted, and without comments or an encoding declaration.
fn rewrite(text: &str, role: Role) -> Result<String, String> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    rewrite_root(&mut reader, role).map_err(|cause| {
        let read = text.bytes().take(reader.buffer_position() as usize);
        let cause = cause.to_string().replace('\n', " ");
        format!("line {}: {cause:.300}", read.filter(|byte| *byte == b'\n').count() + 1)
    })
}

fn rewrite_root(reader: &mut quick_xml::Reader<&[u8]>, role: Role) -> Result<String, Box<dyn std::error::Error>> {
    let mut open: Vec<Element> = Vec::new();
    loop {
        let start_byte = reader.buffer_position() as usize;
        let xml = match reader.read_event()? {
            Event::Start(_) if open.len() == MAX_XML_DEPTH => {
                return Err(format!("elements nest past the limit of {MAX_XML_DEPTH} levels").into());
            }
            Event::Start(tag) => {
                open.push(Element::new(&tag, start_byte)?);
                continue;
            }
            Event::End(_) => {
                let element = open.pop().ok_or("an end tag has no start")?;
                if open.is_empty() {
                    return Ok(element.into_root(role));
                }
                let in_macro = role == Role::IncludedInMacro || open.iter().any(|outer| outer.name == "xacro:macro");
                element.supervised(reader.buffer_position() as usize, in_macro)?
            }
            Event::Text(words) if words.trim_ascii().is_empty() => continue,
            Event::Text(words) => map_expressions(&words.decode()?, mend_expression)?,
            Event::CData(words) => escape(words.decode()?).into(),
            Event::GeneralRef(name) => format!("&{};", name.decode()?),
            Event::Eof => return Err("the XML is empty or cut short".into()),
            _ => continue,
        };
        if let Some(parent) = open.last_mut() {
            parent.content += &xml;
        }
    }
}

impl Element {
    fn new(tag: &BytesStart, start_byte: usize) -> Result<Self, Box<dyn std::error::Error>> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute?;
            let (key, value) = (str::from_utf8(attribute.key.as_ref())?, str::from_utf8(&attribute.value)?);
            // Files bind the prefix to many addresses, or to none; the root gets the usual one.
            if key != "xmlns:xacro" {
                attributes.push((key.into(), map_expressions(&quick_xml::escape::unescape(value)?, mend_expression)?));
            }
        }
        Ok(Self { name: str::from_utf8(tag.name().as_ref())?.into(), attributes, content: String::new(), start_byte })
    }

    fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == key).map(|(_, value)| value.as_str())
    }

    fn xml(&self) -> String {
        let Self { name, content, .. } = self;
        let attributes = self.attributes.iter().map(|(key, value)| format!(" {key}=\"{}\"", escape(value)));
        format!("<{name}{}>{content}</{name}>", attributes.collect::<String>())
    }

    fn into_root(mut self, role: Role) -> String {
        if role != Role::Main {
            // Leaves only the children, yet keeps the prefixes that the root declared.
            self.name = "xacro:if".into();
            self.attributes.retain(|(key, _)| key.starts_with("xmlns:"));
            self.attributes.push(("value".into(), "1".into()));
        }
        self.attributes.push(("xmlns:xacro".into(), NAMESPACE.into()));
        self.xml()
    }

    fn supervised(mut self, end_byte: usize, in_macro: bool) -> Result<String, String> {
        let spend = command(&format!("_spend {}", end_byte - self.start_byte));
        match self.name.strip_prefix("xacro:") {
            None => {}
            Some("include") => return self.include(in_macro),
            Some("property") if self.content.is_empty() => return Ok(self.property(in_macro)),
            Some("insert_block") => return Ok(command("_insert") + &self.xml()),
            Some("macro") => self.content.insert_str(0, &spend),
            Some(directive) => {
                if !self.content.is_empty() && !matches!(directive, "if" | "unless") {
                    self.content = [command("_begin"), spend, self.content, command("_end_block")].concat();
                }
                self.attributes.iter_mut().for_each(|(_, value)| supervise_value(value));
            }
        }
        Ok(self.xml())
    }

    /// The crate evaluates a property where it is used, so a macro's `radius` would change a global `${2*radius}`.
    /// Globals therefore get a second name, and refer to each other by it.
    fn property(mut self, in_macro: bool) -> String {
        for (_, value) in self.attributes.iter_mut().filter(|(key, _)| key == "value" || key == "default") {
            if !in_macro {
                *value = map_expressions(value, |expression| Ok(with_global_names(expression))).unwrap_or_default();
            }
            supervise_value(value);
        }
        if in_macro && self.attribute("scope").is_none() {
            return self.xml();
        }
        let mut alias = self.clone();
        for (key, value) in &mut alias.attributes {
            if key == "name" {
                value.insert_str(0, GLOBAL);
            }
        }
        // Whichever the value may refer to is defined last: a scoped property is evaluated at once.
        if in_macro { alias.xml() + &self.xml() } else { self.xml() + &alias.xml() }
    }

    /// The crate keeps a block property as XML text under `**name`, which lets the supervisor supply one.
    fn include(&self, in_macro: bool) -> Result<String, String> {
        if self.attribute("ns").is_some() {
            return Err("xacro:include with ns is not supported".into());
        }
        let name = escape(self.attribute("filename").ok_or("xacro:include has no filename")?);
        let include = if in_macro { "_include_in_macro" } else { "_include" };
        let load = format!(r#"<xacro:property name="**_included" value="$({include} {name})" scope="global"/>"#);
        Ok(load + r#"<xacro:insert_block name="_included"/>"# + &command("_end_include"))
    }
}

/// An element that runs a command and leaves nothing behind.
fn command(words: &str) -> String {
    format!(r#"<xacro:if value="$({words})0"/>"#)
}

/// Passes a computed value through the supervisor. This also lets conditions use `sin`, `abs` and the like.
fn supervise_value(value: &mut String) {
    let count = |letter| value.matches(letter).count();
    let stays_whole_in_brackets = count('(') == count(')') && count('\'') % 2 == 0 && count('"') % 2 == 0;
    if count('$') > 0 && stays_whole_in_brackets {
        *value = format!("$(_begin)$(_end_value {value})");
    }
}

fn map_expressions(text: &str, mend: fn(&str) -> Result<String, String>) -> Result<String, String> {
    let mut mended = String::new();
    let mut rest = text;
    while let Some((before, (expression, after))) =
        rest.split_once("${").and_then(|(before, tail)| Some((before, tail.split_once('}')?)))
    {
        mended.extend([before, "${", &mend(expression)?, "}"]);
        rest = after;
    }
    Ok(mended + rest)
}

fn with_global_names(expression: &str) -> String {
    const BUILT_IN: &str = "and or not in if else for True False None pi e tau M_PI inf nan math xacro";
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut renamed = String::new();
    let mut rest = expression;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' => rest[1..].find('\'').map(|at| at + 2),
            '$' => rest.find(')'),
            _ if is_word(first) => rest.find(|letter| !is_word(letter)),
            _ => Some(first.len_utf8()),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        let is_variable =
            is_word(first) && !first.is_numeric() && !renamed.ends_with('.') && !after.trim_start().starts_with('(');
        if is_variable && !BUILT_IN.split(' ').any(|word| word == token) {
            renamed += GLOBAL;
        }
        renamed += token;
        rest = after;
    }
    renamed
}

/// Works round the places where the crate's Python differs from the real one.
fn mend_expression(expression: &str) -> Result<String, String> {
    if expression.len() > MAX_VALUE_BYTES {
        return Err(too_long());
    } else if expression.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == "lambda") {
        // One that calls itself would overflow any stack.
        return Err("lambda is not supported".into());
    } else if expression.contains('\'') {
        return Ok(expression.into());
    } else if expression.contains('"') || !expression.contains("**") {
        return Ok(expression.replace('"', "'"));
    }
    // The crate reads -x**2 as (-x)**2, but -1*x**2 rightly.
    let mut mended = String::new();
    for letter in expression.chars() {
        let before = mended.trim_end();
        let in_number = mended.strip_suffix(['e', 'E']).is_some_and(|digits| {
            let word = digits.rsplit(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter)).next();
            word.is_some_and(|word| word.parse::<f64>().is_ok())
        });
        let negates = letter == '-' && !in_number && !before.ends_with(['/', '%']) && !before.ends_with("**");
        mended.push(letter);
        mended += if negates { "1*" } else { "" };
    }
    Ok(mended)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::Kind;

    fn robot(body: &str) -> String {
        format!(r#"<robot name="r" xmlns:xacro="{NAMESPACE}">{body}</robot>"#)
    }

    fn shipped(text: &str, args: &[(String, String)]) -> Result<String, String> {
        expand(&Source::Shipped(Kind::Model, "r.xacro".into()), text, args).map_err(|error| error.to_string())
    }

    /// Expands the first file.
    fn on_disk(files: &[(&str, String)]) -> Result<String, String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        expand(&Source::Disk(folder.path().join(files[0].0)), &files[0].1, &[]).map_err(|error| error.to_string())
    }

    fn link_names(urdf: Result<String, String>) -> Vec<String> {
        urdf_rs::read_from_string(&urdf.unwrap()).unwrap().links.into_iter().map(|link| link.name).collect()
    }

    fn assert_refused(outcome: Result<String, String>, words: &str) {
        let error = outcome.unwrap_err();
        assert!(error.contains("r.xacro") && error.contains(words) && !error.contains('\n'), "{words}: {error}");
    }

    #[test]
    fn xacro_is_known_by_its_ending_or_its_elements() {
        assert!(is_xacro(Path::new("r.urdf.XACRO"), ""));
        assert!(is_xacro(Path::new("r.urdf"), &robot("<xacro:wheel/>")));
        assert!(!is_xacro(Path::new("r.urdf"), &robot("<!-- <xacro:wheel/> -->")));
    }

    #[test]
    fn arithmetic_is_exact_to_the_last_bit() {
        use std::f64::consts::PI;
        let (x, side) = (0.1_f64, -1.0);
        for (expression, expected) in [
            ("pi/2", PI / 2.0),
            ("-x", -x),
            ("-side*0.3", -side * 0.3),
            ("x*-1", -x),
            ("1e-3*x", 1e-3 * x),
            ("radians(30)", 30.0 * PI / 180.0),
            ("third", x / 3.0),
            ("third*1e-20", x / 3.0 * 1e-20),
            ("1/12*(3*x + 2)", 1.0 / 12.0 * (3.0 * x + 2.0)),
            ("-3**2 - 1e-3 + 2**-1", -9.0 - 1e-3 + 0.5),
            ("sqrt(2)*cos(-x)", 2.0_f64.sqrt() * x.cos()),
            ("max(x, 2) if side &lt; 0 else 3", 2.0),
        ] {
            let body = format!(
                r#"<xacro:property name="third" value="${{x/3}}"/><xacro:property name="x" value="0.1"/>
                <xacro:property name="side" value="-1"/><link name="${{{expression}}}"/>"#
            );
            assert_eq!(link_names(shipped(&robot(&body), &[]))[0].parse(), Ok(expected), "{expression}");
        }
    }

    #[test]
    fn macros_take_defaults_and_blocks() {
        let body = r#"<xacro:macro name="wheel" params="side radius:=0.25 *origin **extra">
              <link name="${side}_wheel"><collision><xacro:insert_block name="origin"/>
                <geometry><sphere radius="${radius}"/></geometry></collision></link>
              <xacro:if value='${side == "left"}'><xacro:insert_block name="extra"/></xacro:if>
              <xacro:if value="${abs(radius) > 1}"><link name="big"/></xacro:if>
            </xacro:macro>
            <xacro:property name="raised"><origin xyz="0 0 ${1+2}"/></xacro:property>
            <xacro:wheel side="left"><origin xyz="0 ${1+1} 0"/><more><link name="cap"/></more></xacro:wheel>
            <xacro:wheel side="right" radius="${2*2}"><xacro:insert_block name="raised"/><more/></xacro:wheel>"#;
        let urdf = shipped(&robot(body), &[]).unwrap();
        for words in [r#"xyz="0 2 0""#, r#"xyz="0 0 3""#, r#"radius="0.25""#, r#"radius="4""#] {
            assert!(urdf.contains(words), "{urdf}");
        }
        assert_eq!(link_names(Ok(urdf)), ["left_wheel", "cap", "right_wheel", "big"]);
    }

    #[test]
    fn a_recursive_macro_builds_a_long_chain() {
        let body = r#"<xacro:macro name="chain" params="n"><link name="link_${n}"/>
            <xacro:if value="${n > 1}"><xacro:chain n="${n - 1}"/></xacro:if></xacro:macro><xacro:chain n="100"/>"#;
        let expected: Vec<String> = (1..=100).rev().map(|n| format!("link_{n}")).collect();
        assert_eq!(link_names(shipped(&robot(body), &[])), expected);
    }

    #[test]
    fn given_arguments_override_defaults() {
        let text = robot(
            r#"<xacro:arg name="prefix" default=""/><xacro:arg name="lidar" default="false"/>
            <xacro:property name="prefix" value="$(arg prefix)"/><link name="${prefix}base"/>
            <xacro:if value="$(arg lidar)"><link name="$(arg prefix)lidar"/></xacro:if>"#,
        );
        assert_eq!(link_names(shipped(&text, &[])), ["base"]);
        let args = [("prefix".into(), "a_".into()), ("lidar".into(), "true".into())];
        assert_eq!(link_names(shipped(&text, &args)), ["a_base", "a_lidar"]);
    }

    #[test]
    fn any_namespace_address_or_none_will_do() {
        let body = r#"<xacro:property name="n" value="a"/><link name="${n}"/>"#;
        for address in ["http://ros.org/wiki/xacro", "http://wiki.ros.org/xacro", "https://www.ros.org/wiki/xacro"] {
            assert_eq!(link_names(shipped(&robot(body).replace(NAMESPACE, address), &[])), ["a"]);
        }
        let bare = format!(r#"<?xml version="1.0" encoding="UTF-16"?><robot name="r">{body}</robot>"#);
        assert_eq!(link_names(shipped(&bare, &[])), ["a"]);
    }

    #[test]
    fn includes_resolve_from_their_own_file_and_through_packages() {
        let main = r#"<xacro:include filename="$(find parts)/urdf/wheel.xacro"/><xacro:wheel side="left"/>
            <xacro:property name="file" value="base"/><xacro:include filename="${file}.xacro"/>"#;
        let wheel = r#"<xacro:include filename="sizes.xacro"/>
            <xacro:macro name="wheel" params="side"><link name="${side}_${size}"/></xacro:macro>"#;
        let sizes = format!("\u{feff}{}\r\n", robot(r#"<xacro:property name="size" value="${2*3}"/>"#));
        let urdf = on_disk(&[
            ("my src/rover/r.xacro", robot(main)),
            ("my src/rover/base.xacro", robot(r#"<link name="base"/>"#)),
            ("my src/parts/urdf/wheel.xacro", robot(wheel)),
            ("my src/parts/urdf/sizes.xacro", sizes),
        ]);
        assert_eq!(link_names(urdf), ["left_6", "base"]);
    }

    #[test]
    fn bad_includes_are_refused() {
        let including = |name: &str| robot(&format!(r#"<xacro:include filename="{name}"/>"#));
        let main = || ("r.xacro", including("a/b.xacro"));
        assert_refused(on_disk(&[main(), ("a/b.xacro", including("../r.xacro"))]), "cycle");
        assert_refused(on_disk(&[main(), ("a/b.xacro", "<robot>\n<link>".into())]), "b.xacro: line 2");
        assert_refused(on_disk(&[main()]), "cannot find 'a/b.xacro'");
        assert_refused(shipped(&main().1, &[]), "shipped");
    }

    #[test]
    fn mistakes_give_one_line() {
        for (body, words) in [
            (r#"<link name="${gone}"/>"#, "gone"),
            (r#"<link name="$(arg gone)"/>"#, "argument 'gone'"),
            (r#"<link name="${1/0}"/>"#, "1/0"),
            (r#"<link name="${lambda f: f(f)}"/>"#, "lambda"),
            (r#"<xacro:property name="a" value="${a}"/><link name="${a}"/>"#, "Circular"),
            (r#"<xacro:property name="a" value="${gone}"/><link name="${a}"/>"#, "variable: gone"),
            ("<xacro:wheel/>", "<xacro:wheel> is neither"),
            ("\n<link>", "line 2"),
            (&"<a>".repeat(100_000), "100 levels"),
        ] {
            assert_refused(shipped(&robot(body), &[]), words);
        }
    }

    #[test]
    fn runaway_expansions_are_refused() {
        let looping = |params: &str, body: &str, call: &str| {
            shipped(&robot(&format!(r#"<xacro:macro name="m" params="{params}">{body}</xacro:macro>{call}"#)), &[])
        };
        assert_refused(looping("", "<xacro:m/>", "<xacro:m/>"), "without end");
        assert_refused(looping("s", r#"<xacro:m s="${s}${s}"/>"#, r#"<xacro:m s="a"/>"#), "4 KiB");
        let blocks = r#"<xacro:m><a><xacro:insert_block name="b"/><xacro:insert_block name="b"/></a></xacro:m>"#;
        assert_refused(looping("*b", blocks, "<xacro:m><a/></xacro:m>"), "8 MiB");
        let link = format!(r#"<link name="{}"/>"#, "a".repeat(2000));
        let forks =
            format!(r#"{link}<xacro:if value="${{n}}"><xacro:m n="${{n-1}}"/><xacro:m n="${{n-1}}"/></xacro:if>"#);
        assert_refused(looping("n", &forks, r#"<xacro:m n="60"/>"#), "8 MiB");

        let properties = |count: usize, copies: usize| {
            let define =
                |n| format!(r#"<xacro:property name="p{n}" value="{}"/>"#, format!("${{p{}}}", n + 1).repeat(copies));
            let chain: String = (0..count).map(define).collect();
            shipped(
                &robot(&format!(r#"{chain}<xacro:property name="p{count}" value="a"/><link name="${{p0}}"/>"#)),
                &[],
            )
        };
        assert_refused(properties(60, 2), "4 KiB");
        assert_refused(properties(2000, 1), "1000 levels");
    }

    #[test]
    fn a_parameter_does_not_reach_into_a_global_property() {
        let main = r#"<xacro:property name="width" value="${2*radius}"/><xacro:include filename="sizes.xacro"/>
            <xacro:macro name="wheel" params="radius"><link name="${width}_${radius}"/></xacro:macro>
            <xacro:macro name="tyre" params="radius"><xacro:include filename="tyre.xacro"/></xacro:macro>
            <xacro:macro name="grow"><xacro:property name="radius" value="4" scope="parent"/></xacro:macro>
            <xacro:wheel radius="5"/><xacro:tyre radius="7"/><xacro:grow/><xacro:wheel radius="5"/>"#;
        let urdf = on_disk(&[
            ("r.xacro", robot(main)),
            ("sizes.xacro", robot(r#"<xacro:property name="radius" value="1"/>"#)),
            ("tyre.xacro", robot(r#"<xacro:property name="outer" value="${radius+1}"/><link name="${outer}"/>"#)),
        ]);
        assert_eq!(link_names(urdf), ["2_5", "8", "8_5"]);
    }

    #[test]
    fn global_properties_keep_their_functions_strings_and_arguments() {
        let body = r#"<xacro:arg name="n" default="2"/><xacro:property name="side" value="left"/>
            <xacro:property name="a" value="${$(arg n) * 1e3 + floor(math.pi) if side.upper() == 'LEFT' else pi}"/>
            <link name="${a}"/>"#;
        assert_eq!(link_names(shipped(&robot(body), &[]))[0].parse(), Ok(2003.0));
    }
}
