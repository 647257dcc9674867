//! A scenario's signals, and the rules on them that stop it, name its outcome and drive its states.

use crate::{Command, Measured, unknown};
use fasteval::{Compiler, Evaler, Instruction, Parser, Slab};
use std::sync::Arc;

/// What every formula may use besides signals: the time, and how long the present state has lasted.
pub const CLOCKS: [&str; 2] = ["time_s", "state_s"];

/// Each list goes with that of [`crate::LogicNames`].
#[derive(Clone, Debug, Default)]
pub struct Logic {
    pub signals: Vec<Signal>,
    pub stops: Vec<Rule>,
    pub outcomes: Vec<Formula>,
    /// The run begins in the first.
    pub states: Vec<State>,
}

#[derive(Clone, Debug)]
pub enum Signal {
    /// With the step to which it is rounded, as by an encoder.
    Measured(Box<Measured>, Option<f64>),
    /// Of the signals before it.
    Formula(Formula),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub when: Formula,
    /// For how long it must hold without a break.
    pub for_s: f64,
}

#[derive(Clone, Debug)]
pub struct State {
    /// Given on entering it.
    pub commands: Vec<Command>,
    /// Each with the state that it leads to. The first that holds is taken.
    pub exits: Vec<(Rule, usize)>,
}

/// Arithmetic on named numbers. A comparison gives 1 or 0.
#[derive(Clone, Debug)]
pub struct Formula {
    program: Arc<(Slab, Instruction)>,
    /// Each name in it, with its place among the values.
    places: Vec<(String, usize)>,
}

fn in_words(cause: fasteval::Error) -> String {
    use fasteval::Error::*;
    match cause {
        EOF | EofWhileParsing(_) => "it ends too soon".into(),
        TooLong | TooDeep | SlabOverflow => "it is too long, or nested too deep".into(),
        UnparsedTokensRemaining(rest) => format!("it makes no sense from {rest:?} on"),
        ParseF64(text) => format!("{text:?} is no number"),
        Expected(what) => format!("expected {what}"),
        WrongArgs(cause) => cause,
        _ => "a number or a name is missing".into(),
    }
}

impl Formula {
    /// Its values will be those of `names`, in order.
    pub fn parse<'a>(text: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<Self, String> {
        let (mut slab, text) = (Slab::with_capacity(512), text.trim());
        let unreadable = |cause: &str| {
            format!("cannot read the formula {text:?}: {cause}; it takes + - * / ^ < <= == != >= > and or ! ( )")
        };
        if text.contains('"') {
            return Err(unreadable("it has a quote"));
        }
        let parsed = Parser::new().parse(text, &mut slab.ps).map_err(|cause| unreadable(&in_words(cause)))?;
        let used = parsed.from(&slab.ps).var_names(&slab);
        let program = parsed.from(&slab.ps).compile(&slab.ps, &mut slab.cs);
        let place = |name: String| match names.clone().position(|own| own == name) {
            Some(index) => Ok((name, index)),
            None => Err(unknown("signal", &name, names.clone())),
        };
        Ok(Self { places: used.into_iter().map(place).collect::<Result<_, _>>()?, program: (slab, program).into() })
    }

    pub fn value(&self, values: impl Fn(usize) -> f64) -> f64 {
        let mut look_up =
            |name: &str, _: Vec<f64>| self.places.iter().find(|own| own.0 == name).map(|own| values(own.1));
        self.program.1.eval(&self.program.0, &mut look_up).unwrap_or(f64::NAN)
    }

    pub fn holds(&self, values: impl Fn(usize) -> f64) -> bool {
        self.value(values).abs() > 0.0
    }
}
