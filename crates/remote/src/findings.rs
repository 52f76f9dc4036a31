//! What an examination of an ERP finds.

use docent_model::{Error, Result};
use docent_source::Finding;

#[derive(Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    /// Tells whether the assumption holds, for the checks that would be pointless without it.
    pub fn check(&mut self, assumption: &str, outcome: Result<String>) -> bool {
        let holds = outcome.is_ok();
        self.0.push(Finding { assumption: assumption.to_owned(), outcome });
        holds
    }
}

/// A finding's outcome: what was `seen` if it holds, and `otherwise` as an error.
pub fn verdict(holds: bool, otherwise: impl Into<String>, seen: String) -> Result<String> {
    if holds { Ok(seen) } else { Err(Error::invalid(otherwise)) }
}
