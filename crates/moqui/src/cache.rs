//! Keeps structure for a while. Each account has its own, since what Moqui shows depends on who asks.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use docent_model::Result;
use parking_lot::Mutex;

const LIFETIME: Duration = Duration::from_secs(600);
const MOST_ENTRIES: usize = 5000;

pub struct Cache<T>(Mutex<HashMap<String, (Instant, Arc<T>)>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    pub fn get(&self, key: &str) -> Option<Arc<T>> {
        self.0.lock().get(key).filter(|(since, _)| since.elapsed() < LIFETIME).map(|(_, value)| Arc::clone(value))
    }

    pub fn put(&self, key: &str, value: T) -> Arc<T> {
        let (mut entries, value) = (self.0.lock(), Arc::new(value));
        if entries.len() >= MOST_ENTRIES {
            entries.clear();
        }
        entries.insert(key.to_owned(), (Instant::now(), Arc::clone(&value)));
        value
    }

    pub fn get_or(&self, key: &str, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        self.get(key).map_or_else(|| Ok(self.put(key, make()?)), Ok)
    }
}
