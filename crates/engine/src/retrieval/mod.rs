//! Finding the texts that fit a request: always by their words and, where an embedder is set, by their meaning too.

mod meaning;

use docent_model::text::words;
use docent_model::{Error, Result};
use heck::ToTitleCase;
pub(crate) use meaning::Meaning;
use rust_stemmers::{Algorithm, Stemmer};

use crate::Engine;
use crate::access::Policy;

const FILLERS: &str = "a an the of for to in on by with from and or at up is are was be do does i me my we our you it its this \
                       that all any please want need can could would like how many much some s named called \
                       not has have been still yet each every";
/// Texts that have nothing to do with each other are about this alike.
pub(crate) const UNRELATED: f32 = 0.25;
/// From here on, a name is worth suggesting for its meaning.
const SYNONYM: f32 = 0.45;

pub(crate) fn stems(text: &str) -> Vec<String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let meaningful = words(text).into_iter().filter(|word| !FILLERS.split(' ').any(|filler| filler == word));
    meaningful.map(|word| stemmer.stem(&word).into_owned()).collect()
}

/// Okapi BM25, with its usual constants.
fn by_words(texts: &[String], query: &str) -> Vec<f32> {
    let (texts, mut wanted): (Vec<Vec<String>>, _) = (texts.iter().map(|text| stems(text)).collect(), stems(query));
    wanted.sort();
    wanted.dedup();
    let (count, mut scores) = (texts.len() as f32, vec![0.0; texts.len()]);
    let usual = texts.iter().map(Vec::len).sum::<usize>().max(1) as f32 / count;
    for stem in &wanted {
        let having = texts.iter().filter(|text| text.contains(stem)).count() as f32;
        let rarity = (1.0 + (count - having + 0.5) / (having + 0.5)).ln();
        for (text, score) in texts.iter().zip(&mut scores) {
            let times = text.iter().filter(|own| *own == stem).count() as f32;
            *score += rarity * times * 2.2 / (times + 1.2 * (0.25 + 0.75 * text.len() as f32 / usual));
        }
    }
    scores
}

impl Engine {
    /// For each text, how alike it and the query are in meaning, up to 1. None while that cannot be told.
    pub(crate) fn likeness(&self, texts: &[String], query: &str) -> Option<Vec<f32>> {
        self.meaning.as_ref().filter(|_| !texts.is_empty())?.likeness(texts, query)
    }

    /// The indexes of the texts that fit at all, the best first.
    pub(crate) fn rank(&self, texts: &[String], query: &str) -> Vec<usize> {
        let (scores, likeness) = (by_words(texts, query), self.likeness(texts, query));
        let best = scores.iter().copied().fold(f32::EPSILON, f32::max);
        let meant = |index: usize| likeness.as_ref().map_or(0.0, |all| (all[index] - UNRELATED).max(0.0) * 2.0);
        let mut ranked: Vec<(f32, usize)> =
            (0..texts.len()).map(|index| (scores[index] / best + meant(index), index)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().filter(|(score, _)| *score > 0.0).map(|(_, index)| index).collect()
    }

    /// Where no name is spelt like an unknown one, names the one that means most like it. The call fails all the same.
    pub(crate) fn suggest_by_meaning(&self, error: &mut Error) {
        let error = &mut **error;
        for problem in &mut error.problems {
            let Some((given, names)) = problem.unknown.take() else { continue };
            let spoken: Vec<String> = names.iter().map(|name| name.to_title_case()).collect();
            let likeness = self.likeness(&spoken, &given.to_title_case()).unwrap_or_default();
            let nearest =
                likeness.iter().zip(&names).filter(|(own, _)| **own >= SYNONYM).max_by(|a, b| a.0.total_cmp(b.0));
            if let Some((_, name)) = nearest {
                let told = format!("{} The nearest in meaning is {name}.", problem.message);
                if error.message == problem.message {
                    error.message.clone_from(&told);
                }
                problem.message = told;
            }
        }
    }

    /// Embeds every app's screens now, which would otherwise happen in the background. Gives how many texts there are.
    pub fn index(&self) -> Result<usize> {
        let unset = || Error::invalid("No embeddings are set, and words need no index. Set DOCENT_EMBEDDINGS.");
        let (meaning, owner) = (self.meaning.as_ref().ok_or_else(unset)?, self.owner(Policy::Read)?);
        let texts: Vec<String> = owner.apps().flat_map(|access| access.intents().gists.clone()).collect();
        tokio::task::block_in_place(|| meaning.learn(&texts)).map(|()| texts.len())
    }
}
