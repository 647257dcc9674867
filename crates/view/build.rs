//! The page is built into the program, and cargo cannot see that by itself.

fn main() {
    println!("cargo::rerun-if-changed=page");
}
