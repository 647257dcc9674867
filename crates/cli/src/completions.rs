//! The command `completions`, which prints a completion script that knows the shipped names.

use clap::builder::PossibleValuesParser;
use clap::{Arg, Command, ValueEnum};
use lodestone_input::{shipped_models, shipped_scenarios, shipped_studies};

/// The text that follows the help of `lodestone completions`.
pub const HELP: &str = "Put one line in the shell's start-up file:
  bash  source <(lodestone completions bash)
  zsh   source <(lodestone completions zsh)      # after compinit
  fish  lodestone completions fish | source";

/// The shells for which there is a completion script.
#[derive(Clone, Copy, ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Shell {
    /// Returns this shell's completion script for `program`.
    ///
    /// Where a shipped name may stand, so may a path. Bash falls back on files by itself, and the
    /// other shells are told to.
    pub fn script(self, program: Command) -> String {
        let mut script = match self {
            Self::Bash => generate(clap_complete::Shell::Bash, with_shipped_names(&program)),
            Self::Zsh => generate(clap_complete::Shell::Zsh, with_shipped_names(&program)),
            Self::Fish => generate(clap_complete::Shell::Fish, program.clone()),
        };
        for command in program.get_subcommands() {
            for arg in command.get_arguments() {
                if let Some(names) = shipped_names(command, arg) {
                    self.offer_names_and_files(&mut script, command, arg, &names.join(" "));
                }
            }
        }
        script
    }

    fn offer_names_and_files(self, script: &mut String, command: &Command, arg: &Arg, names: &str) {
        match self {
            Self::Bash => {}
            Self::Zsh => {
                let with_files = format!(":{{compadd {names}; _files}}'");
                *script = script.replace(&format!(":({names})'"), &with_files);
            }
            Self::Fish => {
                let condition = format!("__fish_seen_subcommand_from {}", command.get_name());
                let flag = arg.get_long().map(|long| format!(" -l {long} -r"));
                let flag = flag.unwrap_or_default();
                *script += &format!("complete -c lodestone -n '{condition}'{flag} -a '{names}'\n");
            }
        }
    }
}

fn generate(shell: clap_complete::Shell, mut program: Command) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "lodestone", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// Returns `program` with the shipped names as the possible values of its arguments. That is only
/// for completing, since it would refuse a path.
fn with_shipped_names(program: &Command) -> Command {
    program.clone().mut_subcommands(|command| {
        command
            .clone()
            .mut_args(|arg| match shipped_names(&command, &arg) {
                Some(names) => arg.value_parser(PossibleValuesParser::new(names)),
                None => arg,
            })
    })
}

fn shipped_names(command: &Command, arg: &Arg) -> Option<Vec<&'static str>> {
    match (command.get_name(), arg.get_id().as_str()) {
        ("sweep", "study") => Some(shipped_studies()),
        ("check", "name") => Some([shipped_models(), shipped_scenarios()].concat()),
        ("spawn" | "accel", "model") => Some(shipped_models()),
        ("new", "from") | (_, "scenario") => Some(shipped_scenarios()),
        _ => None,
    }
}
