//! Reading a request: the kind of work that it wants, and the words that say what on.

use std::collections::HashMap;

use docent_model::Object;
use docent_model::definition::Event;

use super::numbers::Numbers;
use super::place::Spot;
use super::ranking::Target;
use crate::retrieval::stems;

#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Find,
    Write(Event),
}

const VERBS: [(Verb, &str); 4] = [
    (
        Verb::Find,
        "find search look lookup list show view see get check browse display which what where who read download",
    ),
    (Verb::Write(Event::Create), "create new add make take enter register insert place build"),
    (
        Verb::Write(Event::Update),
        "change set update edit modify adjust correct fix rename raise lower increase decrease reduce assign attach upload",
    ),
    (Verb::Write(Event::Delete), "delete remove erase"),
];
/// What can be built, the smallest first, since "add a field to the app" is about the field.
const BUILT: [(&str, &str); 7] = [
    ("property", "property field column attribute"),
    ("relation", "relation relationship"),
    ("action", "action"),
    ("page", "page screen dashboard board"),
    ("object", "object table entity"),
    ("module", "module"),
    ("app", "app application"),
];
const ACCESS: [(&str, &str); 3] =
    [("permission", "permission hide"), ("membership", "membership member user access"), ("role", "role")];
const ROUTINES: [&str; 3] = ["job", "workflow", "watcher"];
/// Beside the verbs above, words with which a request may start that say nothing of its subject.
const OPENERS: &str = "record log define handle open run start";
const WISHES: &str = "want wants need needs like";
const FIGURES: &str = "total sum average count per top most best biggest largest revenue turnover breakdown aggregate statistics \
                       monthly quarterly yearly";

/// A request, split into what it wants done and what to.
pub struct Intent {
    pub verbs: Vec<Verb>,
    /// Each word as it was typed, with its stems.
    pub words: Vec<(String, Vec<String>)>,
    /// The stems after "add … to" or "remove … from". What they name is changed, and is itself neither new nor deleted.
    pub holder: Vec<String>,
    pub numbers: Numbers,
}

pub fn verb_of(stem: &str) -> Option<Verb> {
    static STEMS: std::sync::LazyLock<HashMap<String, Verb>> = std::sync::LazyLock::new(|| {
        VERBS.iter().flat_map(|(verb, spellings)| stems(spellings).into_iter().map(|stem| (stem, *verb))).collect()
    });
    STEMS.get(stem).copied()
}

pub fn is_opener(stem: &str) -> bool {
    verb_of(stem).is_some() || OPENERS.split(' ').any(|own| own == stem)
}

impl Intent {
    pub fn read(query: &str) -> Self {
        let words: Vec<(String, Vec<String>)> =
            query.split_whitespace().map(|word| (word.to_owned(), stems(word))).collect();
        let mut verbs: Vec<Verb> = words.iter().flat_map(|(_, stems)| stems).filter_map(|stem| verb_of(stem)).collect();
        // "Find the order and change it" is about the change.
        if verbs.iter().any(|verb| *verb != Verb::Find) {
            verbs.retain(|verb| *verb != Verb::Find);
        }
        let after = |verb: &str, preposition: &'static str| {
            let rest = words.iter().skip_while(|(word, _)| !word.eq_ignore_ascii_case(verb));
            let rest = rest.skip_while(|(word, _)| !word.eq_ignore_ascii_case(preposition));
            rest.flat_map(|(_, stems)| stems.clone()).collect::<Vec<_>>()
        };
        let mut holder = [after("add", "to"), after("remove", "from"), after("delete", "from")].concat();
        // In "add an order line to the order", the first mention is of what is added.
        let stems: Vec<&String> = words.iter().flat_map(|(_, stems)| stems).collect();
        let before = &stems[..stems.len().saturating_sub(holder.len())];
        holder.retain(|stem| !before.contains(&stem));
        Self { verbs, words, holder, numbers: Numbers::read(query) }
    }

    /// Its verbs, where `is_field` tells the stems of an app's numeric fields. A "new price" is no new record.
    pub fn verbs_about(&self, is_field: impl Fn(&String) -> bool) -> Vec<Verb> {
        if !self.numbers.restates(is_field) {
            return self.verbs.clone();
        }
        let others = self.words.iter().flat_map(|(_, stems)| stems).filter(|stem| *stem != "new");
        let verbs: Vec<Verb> = others.filter_map(|stem| verb_of(stem)).collect();
        if verbs.is_empty() { vec![Verb::Write(Event::Update)] } else { verbs }
    }

    /// Whether it asks for some number of a thing with no verb for that, but "want" or the object's own name.
    pub fn wants_some(&self, object: &Object) -> bool {
        let is_name = |word: &str| object.aliases.iter().chain([&object.name]).any(|name| stems(name) == stems(word));
        let is_wish = |word: &str| WISHES.split(' ').any(|own| own == word) || is_name(word);
        self.verbs.is_empty() && self.numbers.lead().is_some_and(is_wish)
    }

    fn has(&self, spellings: &str) -> bool {
        stems(spellings).iter().any(|wanted| self.words.iter().any(|(_, stems)| stems.contains(wanted)))
    }

    pub fn asks_for_figures(&self) -> bool {
        let is_how_many = self.words.windows(2).any(|pair| {
            pair[0].0.eq_ignore_ascii_case("how")
                && ["many", "much"].iter().any(|word| pair[1].0.eq_ignore_ascii_case(word))
        });
        let is_grouped =
            self.verbs.is_empty() && self.words.iter().skip(1).any(|(word, _)| word.eq_ignore_ascii_case("by"));
        self.verbs.iter().all(|verb| *verb == Verb::Find) && (is_how_many || is_grouped || self.has(FIGURES))
    }

    pub fn asks_for_profile(&self) -> bool {
        self.has("profile quality duplicates oddities outliers anomalies")
    }

    pub fn asks_for_export(&self) -> bool {
        self.has("export")
    }

    /// The tool that the request asks for, if it speaks of the app itself, and the screen of an app that offers it.
    pub fn own_tool(&self) -> Option<(String, Option<Spot>)> {
        let has = |spellings: &str| self.has(spellings);
        let kind = BUILT.iter().find(|(_, spellings)| has(spellings)).map(|(kind, _)| *kind);
        let about_access = ACCESS.iter().find(|(_, spellings)| has(spellings)).map(|(kind, _)| *kind);
        let verb = self
            .verbs
            .first()
            .copied()
            .or_else(|| has("give grant let allow hide").then_some(Verb::Write(Event::Update)));
        Some(match (verb, about_access, kind) {
            _ if has("undo revert rollback") => ("undo_change".to_owned(), None),
            _ if has("import") => ("import_records".to_owned(), Some(Spot::App)),
            _ if has("refused denied forbidden") => ("list_calls".to_owned(), None),
            _ if has("history audit") => ("list_changes".to_owned(), Some(Spot::App)),
            _ if has("alert warn whenever") => ("upsert_watcher".to_owned(), Some(Spot::Jobs)),
            _ if has("notification inbox") && !has("send") => ("list_notifications".to_owned(), Some(Spot::Inbox)),
            _ if has("notification notify") => ("notify".to_owned(), Some(Spot::Inbox)),
            (verb, ..) if let Some(kind) = ROUTINES.iter().find(|kind| has(kind)) => match verb {
                Some(Verb::Write(Event::Delete)) => (format!("delete_{kind}"), Some(Spot::Jobs)),
                Some(Verb::Write(_)) => (format!("upsert_{kind}"), Some(Spot::Jobs)),
                _ if has("schedule") => (format!("upsert_{kind}"), Some(Spot::Jobs)),
                _ => ("list_jobs".to_owned(), Some(Spot::App)),
            },
            (Some(Verb::Write(Event::Delete)), Some(kind), _) => (format!("delete_{kind}"), Some(Spot::Access)),
            (Some(Verb::Write(_)), Some(kind), _) => (format!("upsert_{kind}"), Some(Spot::Access)),
            (_, Some(kind), _) => (format!("list_{kind}s"), Some(Spot::Access)),
            (Some(Verb::Write(Event::Create)), _, Some("app")) => ("create_app".to_owned(), None),
            (Some(Verb::Write(event)), _, Some("app")) => (format!("{}_app", event.name()), Some(Spot::Design)),
            (Some(Verb::Write(Event::Delete)), _, Some(kind)) => (format!("delete_{kind}"), Some(Spot::Design)),
            (Some(Verb::Write(_)), _, Some(kind)) => (format!("upsert_{kind}"), Some(Spot::Design)),
            _ => return None,
        })
    }

    /// The words that the target does not account for, which may name a record. Bare numbers are values.
    pub fn rest(&self, target: Option<&Target>) -> Vec<&str> {
        let is_known =
            |stem: &String| verb_of(stem).is_some() || target.is_some_and(|target| target.terms.contains_key(stem));
        let rest =
            self.words.iter().filter(|(word, stems)| word.contains(char::is_alphabetic) && !stems.iter().all(is_known));
        rest.map(|(word, _)| word.trim_end_matches("'s").trim_matches(|c: char| !c.is_alphanumeric())).collect()
    }
}
