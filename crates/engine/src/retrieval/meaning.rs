//! The vectors of texts. Each is made once and kept in the store, and a search compares them in memory.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use docent_model::{Error, Result};
use docent_source::{Embedder, Store};
use indexmap::IndexSet;
use parking_lot::{Mutex, RwLock};
use tokio::runtime::Handle;
use tokio::task::block_in_place;

use crate::signin::secrets::digest;

const BATCH: usize = 32;
/// More new texts than this are embedded in the background, and meanwhile words alone count.
const MOST_AWAITED: usize = 256;
const MOST_KNOWN: usize = 100_000;
/// After a failure the embedder is left alone for this long.
const PAUSE: Duration = Duration::from_secs(30);

pub struct Meaning {
    embedder: Arc<dyn Embedder>,
    store: Arc<dyn Store>,
    /// By their text. Each has the length 1.
    known: RwLock<HashMap<String, Vec<f32>>>,
    is_learning: AtomicBool,
    failed: Mutex<Option<Instant>>,
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Meaning {
    pub fn new(embedder: Arc<dyn Embedder>, store: Arc<dyn Store>) -> Arc<Self> {
        let (known, is_learning, failed) = Default::default();
        Arc::new(Self { embedder, store, known, is_learning, failed })
    }

    /// What a text's vector is stored under.
    pub fn key(&self, text: &str) -> String {
        digest(&format!("{}\0{text}", self.embedder.name()))
    }

    pub fn likeness(self: &Arc<Self>, texts: &[String], query: &str) -> Option<Vec<f32>> {
        if self.failed.lock().is_some_and(|at| at.elapsed() < PAUSE) {
            return None;
        }
        self.noting_failure(block_in_place(|| self.compare(texts, query))).flatten()
    }

    fn noting_failure<T>(&self, result: Result<T>) -> Option<T> {
        let note = |error: &Error| {
            tracing::warn!("Searching by words alone. {}", error.message);
            *self.failed.lock() = Some(Instant::now());
        };
        result.inspect_err(note).ok()
    }

    fn compare(self: &Arc<Self>, texts: &[String], query: &str) -> Result<Option<Vec<f32>>> {
        let is_many = |missing: &[&str]| missing.len() > MOST_AWAITED;
        if is_many(&self.unknown(texts)) && (self.is_learning.load(Ordering::Acquire) || is_many(&self.recall(texts)?))
        {
            if !self.is_learning.swap(true, Ordering::AcqRel) {
                let (this, texts, runtime) = (Arc::clone(self), texts.to_vec(), Handle::current());
                // Not on the runtime's own threads, which a command would wait for when it ends.
                std::thread::spawn(move || {
                    let _entered = runtime.enter();
                    this.noting_failure(this.learn(&texts));
                    this.is_learning.store(false, Ordering::Release);
                });
            }
            return Ok(None);
        }
        self.learn(texts)?;
        let (query, known) = (self.embed(&[query])?.concat(), self.known.read());
        Ok(texts.iter().map(|text| known.get(text).map(|vector| dot(vector, &query))).collect())
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let mut vectors = self.embedder.embed(texts)?;
        for vector in &mut vectors {
            let length = dot(vector, vector).sqrt().max(f32::EPSILON);
            vector.iter_mut().for_each(|part| *part /= length);
        }
        let is_sound = vectors.len() == texts.len()
            && vectors.iter().all(|own| !own.is_empty() && own.iter().all(|part| part.is_finite()));
        is_sound.then_some(vectors).ok_or_else(|| Error::invalid("The embedder gave no vector for some text."))
    }

    fn unknown<'a>(&self, texts: &'a [String]) -> Vec<&'a str> {
        let known = self.known.read();
        let unknown: IndexSet<&str> =
            texts.iter().map(String::as_str).filter(|text| !known.contains_key(*text)).collect();
        Vec::from_iter(unknown)
    }

    /// Takes from the store what it has, and gives the texts that are still unknown.
    fn recall<'a>(&self, texts: &'a [String]) -> Result<Vec<&'a str>> {
        if self.known.read().len() > MOST_KNOWN {
            self.known.write().clear();
        }
        for texts in self.unknown(texts).chunks(BATCH * 8) {
            let keys: Vec<String> = texts.iter().map(|text| self.key(text)).collect();
            let mut stored = self.store.read(|books| books.vectors(&keys))?;
            let found =
                texts.iter().zip(&keys).filter_map(|(text, key)| Some(((*text).to_owned(), stored.remove(key)?)));
            self.known.write().extend(found);
        }
        Ok(self.unknown(texts))
    }

    pub fn learn(&self, texts: &[String]) -> Result<()> {
        for texts in self.recall(texts)?.chunks(BATCH) {
            let vectors = self.embed(texts)?;
            let keyed: Vec<_> = texts.iter().map(|text| self.key(text)).zip(vectors.clone()).collect();
            Handle::current().block_on(self.store.write(move |ledger| ledger.put_vectors(&keyed)))?;
            self.known.write().extend(texts.iter().map(|text| (*text).to_owned()).zip(vectors));
        }
        Ok(())
    }
}
