//! `include_dir!` cannot tell cargo what it read.

fn main() {
    for folder in ["models", "params", "scenarios", "studies"] {
        println!("cargo::rerun-if-changed=../../{folder}");
    }
}
