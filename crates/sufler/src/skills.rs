//! The only place that knows the skills by name. A new skill is a crate and a line here.

use std::sync::{Arc, LazyLock};

use sufler_domain::Registry;

/// `sufler init` gives this skill, which answers from documents, unless it is told otherwise.
pub(crate) const DEFAULT_SKILL: &str = "consult";

pub(crate) static REGISTRY: LazyLock<Arc<Registry>> = LazyLock::new(|| {
    Arc::new(Registry::new(vec![
        sufler_chat::factory(),
        sufler_consult::factory(),
        sufler_draft::factory(),
        sufler_analyze::factory(),
    ]))
});
