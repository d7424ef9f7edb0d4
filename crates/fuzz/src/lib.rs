//! Each target takes any bytes, and must neither panic nor hang. `inputs/` has the seeds, and all that fuzzing has found.

mod files;
mod messages;
mod streams;

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

pub type Target = fn(&[u8]);

pub const TARGETS: [(&str, Target); 6] = [
    ("dates", messages::dates),
    ("money", messages::money),
    ("questions", messages::questions),
    ("bars", files::bars),
    ("documents", files::documents),
    ("streams", streams::streams),
];

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_current_thread()
        .enable_all()
        .build()
        .expect("a runtime starts")
});

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    #[test]
    fn every_kept_input_is_survived() {
        for (name, target) in super::TARGETS {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("inputs").join(name);
            for file in fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()) {
                let input = fs::read(&file).unwrap();
                assert!(
                    std::panic::catch_unwind(|| target(&input)).is_ok(),
                    "{}",
                    file.display()
                );
            }
        }
    }
}
