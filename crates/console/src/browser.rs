//! Where the 3D view is served, and getting the user there.

use clap::Args;
use std::io::IsTerminal;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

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
    /// To pass them on to another program.
    pub fn words(&self) -> Vec<String> {
        self.port
            .map(|port| format!("--port={port}"))
            .into_iter()
            .chain(self.no_open.then(|| "--no-open".into()))
            .collect()
    }

    /// Prints the address. A person at a desktop also has it opened.
    pub fn invite(&self, url: &str) {
        crate::print(format_args!("The view is at {url}\n"));
        let has_desktop = ["DISPLAY", "WAYLAND_DISPLAY"]
            .iter()
            .any(|name| std::env::var_os(name).is_some());
        if !self.no_open && has_desktop && std::io::stdout().is_terminal() {
            let mut opener = Command::new("xdg-open");
            // In a group of its own, so that our Ctrl-C does not close the browser.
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
