//! `lodestone completions`.

use clap::builder::PossibleValuesParser;
use clap::{Arg, Command, ValueEnum};
use lodestone_input::{shipped_models, shipped_scenarios, shipped_studies};

pub const HELP: &str = "Put one line in the shell's start-up file:
  bash  source <(lodestone completions bash)
  zsh   source <(lodestone completions zsh)      # after compinit
  fish  lodestone completions fish | source";

#[derive(Clone, Copy, ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Shell {
    /// Where a shipped name may stand, so may a path. Bash falls back on files by itself; the others are told to.
    pub fn script(self, program: Command) -> String {
        let takers = program
            .get_subcommands()
            .flat_map(|own| own.get_arguments().map(move |arg| (own, arg)));
        let takers = takers
            .filter_map(|(own, arg)| Some((own.get_name(), arg, shipped_for(own, arg)?.join(" "))));
        match self {
            Self::Bash => generated(clap_complete::Shell::Bash, with_names(program.clone())),
            Self::Zsh => {
                let script = generated(clap_complete::Shell::Zsh, with_names(program.clone()));
                takers.fold(script, |script, (_, _, names)| {
                    script.replace(
                        &format!(":({names})'"),
                        &format!(":{{compadd {names}; _files}}'"),
                    )
                })
            }
            Self::Fish => {
                let lines = takers.map(|(command, arg, names)| {
                    let flag = arg.get_long().map(|long| format!(" -l {long} -r")).unwrap_or_default();
                    format!("complete -c lodestone -n '__fish_seen_subcommand_from {command}'{flag} -a '{names}'\n")
                });
                generated(clap_complete::Shell::Fish, program.clone()) + &lines.collect::<String>()
            }
        }
    }
}

fn generated(shell: clap_complete::Shell, mut program: Command) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "lodestone", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// Only for completing: it would refuse a path.
fn with_names(program: Command) -> Command {
    program.mut_subcommands(|command| {
        command
            .clone()
            .mut_args(|arg| match shipped_for(&command, &arg) {
                Some(names) => arg.value_parser(PossibleValuesParser::new(names)),
                None => arg,
            })
    })
}

fn shipped_for(command: &Command, arg: &Arg) -> Option<Vec<&'static str>> {
    match (command.get_name(), arg.get_id().as_str()) {
        ("sweep", "study") => Some(shipped_studies()),
        ("check", "name") => Some([shipped_models(), shipped_scenarios()].concat()),
        ("spawn" | "accel", "model") => Some(shipped_models()),
        ("new", "from") | (_, "scenario") => Some(shipped_scenarios()),
        _ => None,
    }
}
