//! A study, and its cases.

mod case;
mod checks;
mod draws;
mod inputs;
mod journal;
mod page;
mod results;
mod run;
mod slurm;
mod spec;
mod variables;

pub use journal::{Journal, Shard};
pub use results::Results;
pub use slurm::SlurmJob;

use crate::subject::{Subject, divided, settings};
use draws::Draw;
use inputs::CaseFiles;
use lodestone_guest::Controller;
use lodestone_input::{Document, InputError};
use lodestone_scenario::with_settings;
use serde_json::{Value, json};
use spec::StudySpec;
pub use spec::schema;
use variables::{Law, Level, Variable};

const MAX_DRAWS: usize = 10_000_000;
const MAX_CASES: usize = 1_000_000;
/// Of the format of what a sweep stores.
const RESULTS_VERSION: u32 = 1;

pub struct Study {
    pub name: String,
    spec: StudySpec,
    subject: Subject,
    variables: Vec<Variable>,
    /// Those that are run.
    draws: Vec<Draw>,
    /// How many were drawn, and how many of those were clear of contact.
    counts: [usize; 2],
    /// The listed variables' combinations, for each draw.
    combinations: usize,
    case_files: CaseFiles,
    /// Results of two studies may be mixed only if this is the same.
    identity: Value,
    /// Of the study's own file. Each case has them too.
    warnings: Vec<String>,
}

impl Study {
    /// `name` is a shipped name or a path. It is checked as far as can be without running.
    pub fn load(
        name: &str,
        given: &[String],
        controller: Option<Controller>,
    ) -> Result<Self, InputError> {
        let (own, of_scenario) = divided(given, &spec::KEYS);
        let document = Document::study(name, &own)?;
        let spec: StudySpec = document.parse()?;
        let variable = |(name, spec): (&String, _)| {
            Variable::new(name, spec).map_err(|(key, cause)| {
                document.error(
                    &["variables", name, key][..2 + usize::from(!key.is_empty())],
                    cause,
                )
            })
        };
        let variables: Vec<Variable> = spec
            .variables
            .iter()
            .map(variable)
            .collect::<Result<_, _>>()?;
        let subject = Subject::load(
            &document,
            &spec.scenario,
            &spec.set,
            of_scenario,
            controller,
        )?;
        let mut keys = document.values()?;
        keys["scenario"] = subject.checksum().into();
        keys["description"] = Value::Null;
        let identity = json!({"version": RESULTS_VERSION, "program": env!("CARGO_PKG_VERSION"), "study": keys});
        let lengths = variables.iter().map(|own| {
            if let Variable::Listed(all) = own {
                all.len()
            } else {
                1
            }
        });
        let combinations = lengths.fold(1, usize::saturating_mul);
        let mut study = Self {
            name: document.name(),
            spec,
            subject,
            variables,
            draws: Vec::new(),
            counts: [0; 2],
            combinations,
            case_files: CaseFiles::default(),
            identity,
            warnings: Vec::new(),
        };
        study.check(&document)?;
        study.draw(&document)?;
        study.identity["cases"] = study.read_case_files().into();
        study.warn_of_values_left_out();
        Ok(study)
    }

    /// The numbers of those that it runs.
    pub fn cases(&self) -> impl ExactSizeIterator<Item = usize> + Clone + use<> {
        (0..self.draws.len() * self.combinations).step_by(self.spec.every.unwrap_or(1))
    }

    /// One for each variable. The last listed one changes fastest.
    fn levels(&self, case: usize) -> Vec<Level> {
        let (mut drawn, mut stride) = (
            self.draws[case / self.combinations].iter(),
            self.combinations,
        );
        let level = |variable: &Variable| match variable {
            Variable::Drawn(path, law) => {
                law.level(path, drawn.next().copied().unwrap_or_default())
            }
            Variable::Listed(all) => {
                stride /= all.len();
                all[case / stride % all.len()].clone()
            }
        };
        self.variables.iter().map(level).collect()
    }

    fn settings(&self, case: usize) -> Vec<String> {
        self.levels(case)
            .into_iter()
            .flat_map(|own| own.settings)
            .collect()
    }

    fn draw(&mut self, document: &Document) -> Result<(), InputError> {
        let drawn = self.variables.iter().filter_map(|own| {
            if let Variable::Drawn(path, law) = own {
                Some((path.as_str(), *law))
            } else {
                None
            }
        });
        let ((paths, laws), spec): ((Vec<&str>, Vec<Law>), _) = (drawn.unzip(), &self.spec);
        let count = match (spec.draws, laws.is_empty()) {
            (None, true) if !spec.sigma_classes => 1,
            (Some(count @ 1..=MAX_DRAWS), false) => count,
            (_, true) => {
                return Err(document.error(
                    &["draws"],
                    "no variable is drawn; give one `uniform` or `normal`",
                ));
            }
            (_, false) => {
                return Err(document.error(
                    &["draws"],
                    format!("drawn variables need `draws`, from 1 to {MAX_DRAWS}"),
                ));
            }
        };
        let mut draws = draws::draw(&laws, count, spec.seed.unwrap_or(1));
        if let Some(screen) = &spec.screen {
            let blame = |cause: String| document.error(&["screen"], cause);
            let scenario = with_settings(
                &self.subject.scenario,
                &Vec::from_iter(settings(&screen.set)),
            )
            .map_err(|own| blame(own.to_string()))?;
            draws = draws::clear_of_contact(&scenario, &paths, draws).map_err(blame)?;
            if draws.is_empty() {
                return Err(blame("every draw starts in contact".into()));
            }
        }
        self.counts = [count, draws.len()];
        self.draws = if spec.sigma_classes {
            draws::one_of_each_class(&laws, draws)
        } else {
            draws
        };
        match self.draws.len().saturating_mul(self.combinations) {
            ..=MAX_CASES => Ok(()),
            _ => Err(document.error(
                &["variables"],
                format!("a study has at most {MAX_CASES} cases"),
            )),
        }
    }
}
