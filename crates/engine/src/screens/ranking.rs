//! Ranks an app's screens and actions against what a user wants, from the words of its definition alone.

use std::collections::{HashMap, HashSet};

use docent_model::app::{About, Operation};
use docent_model::definition::Event;
use docent_model::text::{plural, words};
use docent_model::{App, Object};
use docent_source::site::Signpost;
use heck::ToTitleCase;
use indexmap::IndexSet;

use super::place::Spot;
use super::request::{Intent, Verb, is_opener, verb_of};
use crate::retrieval::{UNRELATED, stems};

/// How much a word counts, by where it stands.
const NAME: f32 = 3.0;
const SUBJECT: f32 = 2.5;
const PARAMETER: f32 = 2.0;
const FIELD: f32 = 1.0;
const DESCRIPTION: f32 = 0.5;
/// How much it counts that a request and a screen agree on the kind of work.
const SAME_VERB: f32 = 4.0;
/// What a title loses for each word that the request lacks, so that "Customer" comes before "Customer group".
const OTHER_WORD: f32 = 0.2;
/// The share that counts of a word with only the same stem, as "customization" has with "customer".
const KIN: f32 = 0.5;
/// What it counts that a request and a screen mean the very same.
const SAME_MEANING: f32 = 50.0;
const MOST_GISTS: usize = 2;

/// A screen, or one of its actions.
pub struct Target {
    pub spot: Spot,
    pub action: Option<String>,
    /// Where it is one of a system's own screens.
    pub signpost: Option<Signpost>,
    verb: Option<Verb>,
    pub terms: HashMap<String, f32>,
    /// The stems of the first title that it was given.
    title: Vec<String>,
    /// Its words, each in the singular and the plural.
    spellings: Vec<String>,
    /// What it is: each of its first sentences, of which the nearest to a request counts.
    gists: Vec<String>,
    /// Purpose-built pages come before plain lists, and lines after their owners.
    standing: f32,
}

pub struct IntentIndex {
    /// Each with the indexes of its gists.
    targets: Vec<(Target, Vec<usize>)>,
    pub gists: Vec<String>,
    /// In how many targets each term stands.
    frequency: HashMap<String, usize>,
    /// The stems that name a number that can be edited, and no object.
    numeric: HashSet<String>,
    /// Anything can be done in a window, so no verb speaks against one.
    has_windows: bool,
}

fn gists(about: &About) -> Vec<String> {
    let sentences = about.description.split(". ").filter(|sentence| !sentence.is_empty()).take(MOST_GISTS);
    let gists: Vec<String> = sentences.map(|sentence| format!("{}: {sentence}", about.title)).collect();
    if gists.is_empty() { vec![about.title.clone()] } else { gists }
}

impl Target {
    fn new(spot: Spot, action: Option<&str>, verb: Option<Verb>, standing: f32) -> Self {
        Self {
            spot,
            action: action.map(str::to_owned),
            signpost: None,
            verb,
            terms: HashMap::new(),
            title: Vec::new(),
            spellings: Vec::new(),
            gists: Vec::new(),
            standing,
        }
    }

    /// Verbs count only in an action's own name: elsewhere they say nothing of the subject.
    fn add(&mut self, text: &str, weight: f32) {
        for stem in stems(&text.to_title_case())
            .into_iter()
            .filter(|stem| self.verb.is_none() && weight == NAME || verb_of(stem).is_none())
        {
            let known = self.terms.entry(stem).or_default();
            *known = known.max(weight);
        }
    }

    /// An action's first word says what kind of work it is, as `create` does in `createOrder`.
    fn signposted(signpost: Signpost) -> Self {
        let name = stems(&signpost.title.to_title_case());
        let verb = match (&signpost.action, name.first()) {
            (None, _) => Some(Verb::Find),
            // One places an order that exists already.
            (_, first) => first.filter(|first| *first != "place").and_then(|first| verb_of(first)),
        };
        // Of two that match alike, the one with less in its name, or that needs no record, is meant.
        let brevity = 1.0 - 0.04 * (name.len() + signpost.needs.len()).min(10) as f32;
        let mut target = Self::new(Spot::App, None, verb, brevity * if signpost.is_minor { 0.7 } else { 1.1 });
        target.add(&signpost.title, NAME);
        target.add(&signpost.path, PARAMETER);
        target.add(&signpost.words, FIELD);
        Self { gists: vec![signpost.title.to_title_case()], signpost: Some(signpost), title: name, ..target }
    }

    fn entitle(&mut self, about: &About) {
        (self.title, self.gists) = (stems(&about.title), gists(about));
        let forms = |word: String| [plural(&word), word.trim_end_matches('s').to_owned(), word];
        self.spellings = words(&about.title).into_iter().flat_map(forms).collect();
    }

    fn about(mut self, about: &About, weight: f32) -> Self {
        if self.title.is_empty() && weight == NAME {
            self.entitle(about);
        }
        [&about.name, &about.title].into_iter().chain(&about.aliases).for_each(|name| self.add(name, weight));
        self.add(&about.description, DESCRIPTION);
        self
    }

    /// The object that is worked on. Its description speaks of its other actions too, so it is left out.
    fn subject(mut self, object: &Object, weight: f32) -> Self {
        if self.title.is_empty() {
            self.entitle(object);
        }
        for name in [&object.name, &object.title].into_iter().chain(&object.aliases) {
            self.terms.extend(stems(&name.to_title_case()).into_iter().map(|stem| (stem, weight)));
        }
        self
    }

    fn each<'a>(self, abouts: impl Iterator<Item = &'a About>, weight: f32) -> Self {
        abouts.fold(self, |target, about| target.about(about, weight))
    }

    /// The words of what an operation takes or does.
    fn running(self, app: &App, object: &Object, operation: Operation) -> Self {
        let writable = |object: &'_ Object| {
            (1..object.fields.len()).filter(|&field| object.is_writable(field)).collect::<Vec<_>>()
        };
        match operation {
            Operation::Write(Event::Delete) => self,
            Operation::Write(_) => [object]
                .into_iter()
                .chain(object.lines().map(|lines| &app.objects[lines.object]))
                .fold(self, |target, part| {
                    let weight = if part.id == object.id { FIELD } else { DESCRIPTION };
                    target.each(writable(part).into_iter().map(|field| &part.fields[field].about), weight)
                }),
            Operation::Action(index) => {
                let action = &object.actions[index];
                self.about(action, NAME).each(action.parameters.iter().map(|parameter| &parameter.about), FIELD)
            }
        }
    }
}

fn verb_for(operation: Operation) -> Option<Verb> {
    if let Operation::Write(event) = operation { Some(Verb::Write(event)) } else { None }
}

fn numeric_stems(app: &App) -> HashSet<String> {
    let of = |about: &About| stems(&format!("{} {}", about.name, about.aliases.join(" ")).to_title_case());
    let mut numeric = HashSet::new();
    for object in &app.objects {
        let fields = object.fields.iter().enumerate();
        let numbers = fields.filter(|(id, field)| field.kind.is_number() && object.is_writable(*id));
        numeric.extend(numbers.flat_map(|(_, field)| of(field)));
    }
    app.objects.iter().flat_map(|object| of(object)).for_each(|stem| _ = numeric.remove(&stem));
    numeric
}

impl IntentIndex {
    pub fn build(app: &App, signposts: Vec<Signpost>) -> Self {
        let mut targets: Vec<Target> = signposts.into_iter().map(Target::signposted).collect();
        // In an ERP people work in windows and processes, and its tables are only what lies behind those.
        let has_windows = app.actions.iter().any(|action| action.call.is_some());
        for object in &app.objects {
            let is_minor = object.owner.is_some() || object.read_only;
            let standing = if has_windows {
                0.55
            } else if is_minor {
                0.7
            } else {
                1.0
            };
            let spot = Spot::List(object.id);
            let fields = object.fields.iter().skip(1).map(|field| &field.about);
            targets.push(
                Target::new(spot.clone(), None, Some(Verb::Find), standing).about(object, NAME).each(fields, FIELD),
            );
            let is_open = |(_, operation): &(&str, Operation)| !matches!(operation, Operation::Action(index) if object.actions[*index].internal);
            for (name, operation) in object.operations().filter(is_open) {
                let weight = if verb_for(operation).is_some() { NAME } else { SUBJECT };
                let target = Target::new(spot.clone(), Some(name), verb_for(operation), standing);
                targets.push(target.running(app, object, operation).subject(object, weight));
            }
        }
        for (index, page) in app.pages.iter().enumerate() {
            let object = page.object.map(|object| &app.objects[object]);
            let is_finder = page.actions.iter().all(|action| action.runs == Operation::Write(Event::Create));
            let mut target = Target::new(Spot::Page(index), None, Some(Verb::Find), if is_finder { 1.15 } else { 0.8 })
                .about(page, NAME)
                .each(page.parameters.iter().map(|parameter| &parameter.about), PARAMETER)
                .each(page.lists.iter().map(|list| &list.about), PARAMETER);
            if let Some(object) = object.filter(|_| has_windows) {
                // Its description names its tabs, and the more tables refer to its own, the more work is done in it.
                target.add(&page.description, PARAMETER);
                target.standing = 1.0 + (1.0 + object.children.len() as f32).ln() / 25.0;
            }
            page.figures.iter().for_each(|figure| target.add(&figure.label, FIELD));
            page.lists.iter().flat_map(|list| &list.columns).for_each(|column| target.add(&column.name(app), FIELD));
            let standing = target.standing;
            targets.push(object.into_iter().fold(target, |target, object| target.subject(object, NAME)));
            // An ERP's window is the place to create what it lists.
            let creating = page
                .actions
                .iter()
                .filter(|action| action.fields.is_empty() && action.runs == Operation::Write(Event::Create));
            for (action, object) in creating.zip(object.filter(|_| has_windows)) {
                let target = Target::new(Spot::Page(index), Some(&action.name), verb_for(action.runs), standing);
                targets.push(target.about(page, NAME).subject(object, SUBJECT));
            }
            for (action, object) in
                page.actions.iter().filter(|action| !action.fields.is_empty()).zip(object.into_iter().cycle())
            {
                let target = Target::new(Spot::Page(index), Some(&action.name), verb_for(action.runs), 1.0);
                let fields = action.fields.iter().map(|&field| &object.fields[field].about);
                targets.push(
                    page.aliases
                        .iter()
                        .fold(target, |mut target, alias| {
                            target.add(alias, NAME);
                            target
                        })
                        .about(page, DESCRIPTION)
                        .about(action, FIELD)
                        .each(fields, NAME)
                        .subject(object, PARAMETER),
                );
            }
        }
        for action in app.actions.iter().filter(|action| !action.internal) {
            let target = Target::new(Spot::App, Some(&action.name), None, 1.0).about(action, NAME);
            targets.push(target.each(action.parameters.iter().map(|parameter| &parameter.about), FIELD));
        }
        let mut frequency = HashMap::new();
        targets
            .iter()
            .flat_map(|target| target.terms.keys())
            .for_each(|term| *frequency.entry(term.clone()).or_default() += 1);
        let mut gists = IndexSet::new();
        let placed = |mut target: Target| {
            let own = std::mem::take(&mut target.gists).into_iter().map(|gist| gists.insert_full(gist).0).collect();
            (target, own)
        };
        let targets = targets.into_iter().map(placed).collect();
        Self { targets, gists: Vec::from_iter(gists), frequency, numeric: numeric_stems(app), has_windows }
    }

    /// `likeness` is that of each gist to the request.
    pub fn rank(&self, intent: &Intent, likeness: Option<Vec<f32>>) -> impl Iterator<Item = (f32, &Target)> {
        let mut wanted: Vec<&String> = intent.words.iter().flat_map(|(_, stems)| stems).collect();
        // Among hundreds of windows and processes, the "change" of "change an address" is no subject.
        let order = wanted.first().copied().filter(|first| self.has_windows && wanted.len() > 1 && is_opener(first));
        wanted.sort();
        wanted.dedup();
        let typed = intent.words.iter().flat_map(|(word, _)| words(word));
        let typed: Vec<(String, String)> =
            typed.filter_map(|word| stems(&word).pop().map(|stem| (word, stem))).collect();
        let verbs = intent.verbs_about(|stem| self.numeric.contains(stem));
        self.targets.iter().filter_map(move |(target, gists)| {
            let worth = |term: &&String| {
                let rarity = (1.0 + self.targets.len() as f32 / *self.frequency.get(*term)? as f32).ln();
                let weight = target.terms.get(*term)? * rarity.sqrt();
                let is_spelt = |(word, stem): &(String, String)| stem == *term && target.spellings.contains(word);
                let is_mere_kin = self.has_windows && target.title.contains(term) && !typed.iter().any(is_spelt);
                Some(if is_mere_kin { weight * KIN } else { weight })
            };
            let likenesses = likeness.iter().flat_map(|all| gists.iter().map(|gist| all[*gist] - UNRELATED));
            let meant = likenesses.fold(0.0, f32::max) * SAME_MEANING;
            let matched = wanted.iter().filter(|stem| Some(**stem) != order).filter_map(worth).sum::<f32>() + meant;
            let is_holder = intent.holder.iter().any(|stem| target.terms.get(stem) == Some(&NAME));
            let is_named_by_verb = || {
                let mut edits = wanted.iter().filter(|stem| verb_of(stem) == Some(Verb::Write(Event::Update)));
                edits.any(|stem| target.terms.contains_key(*stem))
            };
            let agreement = match target.verb {
                Some(Verb::Write(event)) if is_holder => {
                    if event == Event::Update {
                        SAME_VERB
                    } else {
                        -matched / 2.0
                    }
                }
                // A system's action has its verb first: "Record Change" is no way to change something.
                None if target.signpost.is_some() => {
                    let verb = target.title.first().filter(|first| verb_of(first).is_some() && wanted.contains(first));
                    verb.map_or(0.0, |_| SAME_VERB)
                }
                None if self.has_windows => {
                    let verb = target.title.first().and_then(|first| verb_of(first));
                    if verb.is_some() && verb == order.and_then(|order| verb_of(order)) {
                        SAME_VERB
                    } else {
                        SAME_VERB / 2.0
                    }
                }
                Some(Verb::Find) if self.has_windows && matches!(target.spot, Spot::Page(_)) => SAME_VERB / 2.0,
                None if is_named_by_verb() => SAME_VERB,
                Some(verb) if verbs.contains(&verb) => SAME_VERB,
                Some(Verb::Find) if verbs.is_empty() => SAME_VERB / 2.0,
                Some(_) if !verbs.is_empty() => -matched / 4.0,
                _ => 0.0,
            };
            let distance = target.title.iter().filter(|stem| !wanted.contains(stem)).count() as f32 * OTHER_WORD;
            let is_in_title = target.title.iter().any(|stem| wanted.contains(&stem));
            let distance = if self.has_windows && is_in_title { distance * 4.0 } else { distance };
            (matched > 0.0).then_some(((matched + agreement - distance) * target.standing, target))
        })
    }
}
