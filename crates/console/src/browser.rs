//! The arguments that say where the 3D view is served, and opening it in the user's browser.

use clap::Args;
use std::io::IsTerminal;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

/// The arguments of every command that can show the 3D view.
#[derive(Args, Clone, Debug)]
pub struct BrowserArgs {
    /// The view's port on 127.0.0.1; 0 takes any that is free [default: 8437, if that is]
    #[arg(long)]
    pub port: Option<u16>,

    /// Print the view's address, and open no browser
    #[arg(long)]
    pub no_open: bool,
}

impl BrowserArgs {
    /// Returns these arguments as they are typed, to pass them on to another program.
    pub fn to_args(&self) -> Vec<String> {
        let mut args = Vec::new();
        if let Some(port) = self.port {
            args.push(format!("--port={port}"));
        }
        if self.no_open {
            args.push("--no-open".into());
        }
        args
    }

    /// Prints the view's address, and opens it in a browser if a person is at a desktop.
    pub fn announce(&self, url: &str) {
        crate::print(format_args!("The view is at {url}\n"));
        let has_desktop = ["DISPLAY", "WAYLAND_DISPLAY"]
            .iter()
            .any(|name| std::env::var_os(name).is_some());
        if !self.no_open && has_desktop && std::io::stdout().is_terminal() {
            let mut opener = Command::new("xdg-open");
            // It runs in a process group of its own, so that our Ctrl-C spares the browser.
            opener
                .arg(url)
                .process_group(0)
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            std::thread::spawn(move || opener.status());
        }
    }
}
