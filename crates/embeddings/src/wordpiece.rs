//! BERT's tokens: words and marks, each cut into the longest pieces that the vocabulary has.

use std::collections::HashMap;

use docent_model::text::fold;
use serde::Deserialize;

/// Sentence models are trained on no more.
const MOST_TOKENS: usize = 256;
const MOST_WORD_LETTERS: usize = 100;

/// As `tokenizer.json` has it.
#[derive(Deserialize)]
pub struct Tokenizer {
    normalizer: Normalizer,
    model: Pieces,
}

#[derive(Deserialize)]
struct Normalizer {
    lowercase: bool,
}

#[derive(Deserialize)]
struct Pieces {
    continuing_subword_prefix: String,
    vocab: HashMap<String, usize>,
}

fn stands_alone(letter: char) -> bool {
    !letter.is_alphanumeric() || ('\u{3400}'..='\u{9fff}').contains(&letter)
}

impl Tokenizer {
    fn pieces(&self, mut word: &str) -> Option<Vec<usize>> {
        let mut pieces = Vec::new();
        while !word.is_empty() {
            let prefix = if pieces.is_empty() { "" } else { &self.model.continuing_subword_prefix };
            let mut ends = (1..=word.len()).rev().filter(|end| word.is_char_boundary(*end));
            let (end, id) =
                ends.find_map(|end| Some((end, *self.model.vocab.get(&[prefix, &word[..end]].concat())?)))?;
            pieces.push(id);
            word = &word[end..];
        }
        Some(pieces)
    }

    pub fn tokens(&self, text: &str) -> Vec<usize> {
        let text = if self.normalizer.lowercase { fold(text) } else { text.to_owned() };
        let special = |name: &str| self.model.vocab.get(name).copied();
        let spaced: String =
            text.chars().flat_map(|own| if stands_alone(own) { vec![' ', own, ' '] } else { vec![own] }).collect();
        let pieces = |word: &str| {
            let known =
                Some(word).filter(|word| word.chars().count() <= MOST_WORD_LETTERS).and_then(|word| self.pieces(word));
            known.unwrap_or_else(|| Vec::from_iter(special("[UNK]")))
        };
        special("[CLS]")
            .into_iter()
            .chain(spaced.split_whitespace().flat_map(pieces).take(MOST_TOKENS - 2))
            .chain(special("[SEP]"))
            .collect()
    }
}
