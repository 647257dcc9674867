//! A scenario's logic: the keys `signals`, `stop`, `outcomes` and `states`.

use crate::body::BodyBuilder;
use crate::checks::{index_of, optional, refuse};
use crate::measure::MeasureSpec;
use crate::script::read_state_line;
use indexmap::IndexMap;
use lodestone_input::{AtKey, Formula, InputError, KeyError, Layers};
use lodestone_model::{
    CLOCKS, Logic, LogicNames, LogicState, Measure, Rule, ScenarioSignal, World, check,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

/// The most signals of a scenario, and likewise the most stop rules, outcomes and states.
const MAX_ENTRIES: usize = 500;

/// A formula that must hold for some time.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleSpec {
    /// A formula of the signals, `time_s` and `state_s`.
    when: String,
    /// How long the formula must hold without a break, in s.
    #[serde(default)]
    for_s: f64,
}

/// A state of a scenario's state machine.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StateSpec {
    /// The script lines that act as the state is entered. They take no `at_s`, `may_fail`, `spawn`
    /// or `delete`.
    #[serde(default)]
    #[schemars(with = "Vec<crate::script::LineSpec>")]
    r#do: Vec<IgnoredAny>,
    /// The rule that leads to each next state, by that state's name.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, FormulaOr<RuleSpec>>")]
    next: IndexMap<String, IgnoredAny>,
}

/// A formula of the signals, `time_s` and `state_s`, such as `gap_m < 0.01`.
#[derive(JsonSchema)]
#[schemars(inline, extend("type" = ["string", "number", "boolean"]))]
pub struct FormulaSchema;

// Only the JSON Schema uses this type. It has no doc comment, which users would be shown.
#[derive(JsonSchema)]
#[schemars(inline, untagged)]
#[expect(dead_code)]
pub enum FormulaOr<T> {
    Formula(FormulaSchema),
    Keys(T),
}

/// Reads the logic, and gives its names to `world`, on which the states' commands are tried.
pub fn read_logic(
    layers: &Layers,
    world: &mut World,
    builder: &mut BodyBuilder,
) -> Result<Logic, InputError> {
    let names = LogicNames {
        signals: entry_names(layers, "signals")?,
        stops: entry_names(layers, "stop")?,
        outcomes: entry_names(layers, "outcomes")?,
        states: entry_names(layers, "states")?,
    };
    let mut logic = Logic::default();
    for (index, name) in names.signals.iter().enumerate() {
        let keys = layers.at("signals").at(name);
        let signal = read_signal(name, &keys, world, &names.signals[..index]);
        logic
            .signals
            .push(signal.map_err(|fault| keys.locate(&fault))?);
    }
    for name in &names.stops {
        let keys = layers.at("stop").at(name);
        let rule = read_rule(&keys, &names.signals);
        logic.stops.push(rule.map_err(|fault| keys.locate(&fault))?);
    }
    for name in &names.outcomes {
        let keys = layers.at("outcomes").at(name);
        let formula = read_formula(&keys, &names.signals);
        logic
            .outcomes
            .push(formula.map_err(|fault| keys.locate(&fault))?);
    }
    for name in &names.states {
        let keys = layers.at("states").at(name);
        logic
            .states
            .push(read_state(name, &keys, &names, world, builder)?);
    }
    world.logic_names = names.into();
    Ok(logic)
}

fn entry_names(layers: &Layers, key: &str) -> Result<Vec<String>, InputError> {
    let entries: IndexMap<String, IgnoredAny> = layers.at(key).parse()?;
    if entries.len() > MAX_ENTRIES {
        let cause = format!("a scenario has at most {MAX_ENTRIES} of these");
        return Err(layers.locate(&KeyError::new(key, cause)));
    }
    Ok(entries.into_keys().collect())
}

fn read_state(
    name: &str,
    keys: &Layers,
    names: &LogicNames,
    world: &mut World,
    builder: &mut BodyBuilder,
) -> Result<LogicState, InputError> {
    let spec: StateSpec = keys.parse()?;
    let mut commands = Vec::new();
    for index in 0..spec.r#do.len() {
        let line = keys.at("do").at(&index.to_string());
        let goal_id = format!("states.{name}.{index}");
        let line_commands = read_state_line(&line, &goal_id, world, builder);
        commands.extend(line_commands.map_err(|fault| line.locate(&fault))?);
    }
    let mut exits = Vec::new();
    for next in spec.next.keys() {
        let exit = keys.at("next").at(next);
        let locate = |fault: KeyError| exit.locate(&fault);
        let rule = read_rule(&exit, &names.signals).map_err(locate)?;
        exits.push((
            rule,
            index_of("state", next, &names.states).map_err(locate)?,
        ));
    }
    Ok(LogicState { commands, exits })
}

fn read_signal(
    name: &str,
    keys: &Layers,
    world: &World,
    earlier_signals: &[String],
) -> Result<ScenarioSignal, KeyError> {
    let is_identifier = name.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !is_identifier || CLOCKS.contains(&name) {
        let cause =
            "a signal's name is a letter, then letters, digits or _; and not time_s or state_s";
        return refuse("", cause);
    }
    if !keys.merged()?.is_object() {
        return read_formula(keys, earlier_signals).map(ScenarioSignal::Formula);
    }
    let spec: MeasureSpec = keys.parse()?;
    let measured = spec.measured(world)?;
    if let Measure::CoilCurrent | Measure::BatteryCharge | Measure::TransferEfficiency =
        measured.measure
    {
        let cause = "signals are taken before the coils answer, so they cannot have this";
        return refuse("measure", cause);
    }
    let resolution = optional("resolution", spec.resolution, check::positive)?;
    Ok(ScenarioSignal::Measured(measured.into(), resolution))
}

fn read_rule(keys: &Layers, signals: &[String]) -> Result<Rule, KeyError> {
    if !keys.merged()?.is_object() {
        let when = read_formula(keys, signals)?;
        return Ok(Rule { when, for_s: 0.0 });
    }
    let spec: RuleSpec = keys.parse()?;
    Ok(Rule {
        when: parse_formula(&spec.when, signals).at_key("when")?,
        for_s: check::time("for_s", spec.for_s)?,
    })
}

fn read_formula(keys: &Layers, signals: &[String]) -> Result<Formula, KeyError> {
    let text = match keys.merged()? {
        Value::String(text) => text,
        Value::Bool(holds) => u8::from(holds).to_string(),
        Value::Number(number) => number.to_string(),
        _ => return refuse("", "expected a formula, such as `gap_m < 0.01`"),
    };
    parse_formula(&text, signals)
}

fn parse_formula(text: &str, signals: &[String]) -> Result<Formula, KeyError> {
    let variables = CLOCKS.into_iter().chain(signals.iter().map(String::as_str));
    Formula::parse(text, variables).at_key("")
}
