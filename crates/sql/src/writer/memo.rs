//! Numbers that the writer has read or written already. Writers take turns, so each stands until this one changes it.

use std::collections::HashMap;

const MOST_KEPT: usize = 10_000;

#[derive(Default)]
pub struct Memo {
    /// As they were before the running job.
    kept: HashMap<String, i64>,
    own: HashMap<String, i64>,
    /// The running job may have changed any of the kept ones.
    is_in_doubt: bool,
}

impl Memo {
    pub fn recall(&self, name: &str) -> Option<i64> {
        self.own.get(name).or_else(|| self.kept.get(name).filter(|_| !self.is_in_doubt)).copied()
    }

    /// It outlasts a job that is taken back, so it is only for a number that was read before the job wrote anything.
    pub fn learn(&mut self, name: String, number: i64) {
        self.kept.insert(name, number);
    }

    /// For a number that was written.
    pub fn note(&mut self, name: &str, number: i64) {
        self.own.insert(name.to_owned(), number);
    }

    pub fn forget(&mut self) {
        self.own.clear();
        self.is_in_doubt = true;
    }

    pub(super) fn keep_job(&mut self) {
        if std::mem::take(&mut self.is_in_doubt) || self.kept.len() > MOST_KEPT {
            self.kept.clear();
        }
        self.kept.extend(self.own.drain());
    }

    pub(super) fn discard_job(&mut self) {
        self.own.clear();
        self.is_in_doubt = false;
    }
}
