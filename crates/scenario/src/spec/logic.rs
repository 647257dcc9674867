//! The keys `signals`, `stop`, `outcomes` and `states`.

use super::BodyBuilder;
use super::measure::MeasureSpec;
use super::script::read_line;
use indexmap::IndexMap;
use lodestone_input::{Fault, Formula, InputError, Layers, Under, unknown};
use lodestone_model::{CLOCKS, Logic, LogicNames, Measure, Rule, Signal, State, World, check};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

/// Of each kind.
const MAX_ENTRIES: usize = 500;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleSpec {
    when: String,
    #[serde(default)]
    for_s: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StateSpec {
    #[serde(default)]
    r#do: Vec<IgnoredAny>,
    #[serde(default)]
    next: IndexMap<String, IgnoredAny>,
}

/// Its names go into `world`, on which the states' commands are tried.
pub fn read_logic(
    layers: &Layers,
    world: &mut World,
    builder: &mut BodyBuilder,
) -> Result<Logic, InputError> {
    let keys = |key: &str| {
        let names = Vec::from_iter(
            layers
                .at(key)
                .parse::<IndexMap<String, IgnoredAny>>()?
                .into_keys(),
        );
        match names.len() {
            ..=MAX_ENTRIES => Ok(names),
            _ => Err(layers.blame(&Fault::new(
                key,
                format!("a scenario has at most {MAX_ENTRIES} of these"),
            ))),
        }
    };
    let names = LogicNames {
        signals: keys("signals")?,
        stops: keys("stop")?,
        outcomes: keys("outcomes")?,
        states: keys("states")?,
    };
    let mut logic = Logic::default();
    for (index, name) in names.signals.iter().enumerate() {
        logic.signals.push(signal(
            name,
            &layers.at("signals").at(name),
            world,
            &names.signals[..index],
        )?);
    }
    for name in &names.stops {
        logic
            .stops
            .push(rule(&layers.at("stop").at(name), &names.signals)?);
    }
    for name in &names.outcomes {
        logic
            .outcomes
            .push(formula(&layers.at("outcomes").at(name), &names.signals)?);
    }
    for name in &names.states {
        let own = layers.at("states").at(name);
        let (spec, mut state) = (
            own.parse::<StateSpec>()?,
            State {
                commands: Vec::new(),
                exits: Vec::new(),
            },
        );
        for line in 0..spec.r#do.len() {
            let id = format!("states.{name}.{line}");
            state.commands.extend(read_line(
                &own.at("do").at(&line.to_string()),
                &id,
                world,
                builder,
            )?);
        }
        for next in spec.next.keys() {
            let (own, known) = (own.at("next").at(next), || {
                names.states.iter().map(String::as_str)
            });
            let index = known()
                .position(|own| own == next)
                .ok_or_else(|| unknown("state", next, known()));
            state.exits.push((
                rule(&own, &names.signals)?,
                index.under("").map_err(|fault| own.blame(&fault))?,
            ));
        }
        logic.states.push(state);
    }
    world.logic_names = names.into();
    Ok(logic)
}

fn signal(
    name: &str,
    own: &Layers,
    world: &World,
    before: &[String],
) -> Result<Signal, InputError> {
    let blame = |fault: Fault| own.blame(&fault);
    let is_word = name.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !is_word || CLOCKS.contains(&name) {
        return Err(blame(Fault::new(
            "",
            "a signal's name is a letter, then letters, digits or _; and not time_s or state_s",
        )));
    } else if !own.merged()?.is_object() {
        return formula(own, before).map(Signal::Formula);
    }
    let spec: MeasureSpec = own.parse()?;
    let measured = spec.measured(world).map_err(blame)?;
    if matches!(
        measured.measure,
        Measure::CoilCurrent | Measure::BatteryCharge | Measure::TransferEfficiency
    ) {
        return Err(blame(Fault::new(
            "measure",
            "signals are taken before the coils answer, so they cannot have this",
        )));
    }
    let resolution = spec
        .resolution
        .map(|step| check::positive("resolution", step))
        .transpose()
        .map_err(blame)?;
    Ok(Signal::Measured(measured.into(), resolution))
}

fn formula(own: &Layers, signals: &[String]) -> Result<Formula, InputError> {
    let text = match own.merged()? {
        Value::String(text) => text,
        Value::Bool(holds) => u8::from(holds).to_string(),
        Value::Number(number) => number.to_string(),
        _ => {
            return Err(own.blame(&Fault::new(
                "",
                "expected a formula, such as `gap_m < 0.01`",
            )));
        }
    };
    parse(&text, signals).map_err(|fault| own.blame(&fault))
}

fn parse(text: &str, signals: &[String]) -> Result<Formula, Fault> {
    Formula::parse(
        text,
        CLOCKS.into_iter().chain(signals.iter().map(String::as_str)),
    )
    .under("")
}

fn rule(own: &Layers, signals: &[String]) -> Result<Rule, InputError> {
    if !own.merged()?.is_object() {
        return Ok(Rule {
            when: formula(own, signals)?,
            for_s: 0.0,
        });
    }
    let RuleSpec { when, for_s } = own.parse()?;
    let checked = parse(&when, signals).under("when").and_then(|when| {
        Ok(Rule {
            when,
            for_s: check::time("for_s", for_s)?,
        })
    });
    checked.map_err(|fault| own.blame(&fault))
}
