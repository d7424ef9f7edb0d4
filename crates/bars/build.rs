/// `include_dir!` doesn't tell cargo which files it read.
fn main() {
    println!("cargo::rerun-if-changed=locales");
}
