//! libFuzzer's entry point, which `scripts/fuzz.py` builds and runs.
#![no_main]

use std::sync::LazyLock;

use sufler_fuzz::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS
        .into_iter()
        .find(|(name, _)| *name == wanted)
        .expect("FUZZ_TARGET names a target")
        .1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));
