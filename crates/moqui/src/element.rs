//! One tree for both of Moqui's markups: its rendered templates and its XML.

use docent_model::{Error, Result};
use html5gum::{DefaultEmitter, Token, Tokenizer};

/// Whatever lies deeper is taken to lie at this depth, or in XML is left out.
const MOST_DEPTH: usize = 150;
const VOID: [&str; 10] = ["area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "wbr"];

/// A piece of text is an element with no name.
#[derive(Default)]
pub struct Element {
    pub name: String,
    pub text: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
}

impl Element {
    /// Nests tags as they stand, as Vue does. HTML's own rules would drop the table rows that Moqui puts in `div`s.
    pub fn of_template(template: &str) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (mut open, mut emitter) =
            (vec![Self { name: "#page".to_owned(), ..Self::default() }], DefaultEmitter::default());
        let close_to = |open: &mut Vec<Self>, depth: usize| {
            while open.len() > depth
                && let Some(closed) = open.pop()
            {
                if let Some(parent) = open.last_mut() {
                    parent.children.push(closed);
                }
            }
        };
        emitter.naively_switch_states(true);
        for Ok(token) in Tokenizer::new_with_emitter(template, emitter) {
            let depth = open.len();
            match token {
                Token::StartTag(tag) => {
                    let attributes = tag.attributes.iter().map(|(name, value)| (text(name), text(value))).collect();
                    let name = text(&tag.name);
                    let is_empty = tag.self_closing || VOID.contains(&&*name) || depth > MOST_DEPTH;
                    open.push(Self { name, attributes, ..Self::default() });
                    close_to(&mut open, if is_empty { depth } else { depth + 1 });
                }
                Token::EndTag(tag) => {
                    let start = open.iter().rposition(|element| element.name.as_bytes() == &tag.name[..]);
                    close_to(&mut open, start.unwrap_or(depth).max(1));
                }
                Token::String(words) => {
                    open.push(Self { text: text(&words), ..Self::default() });
                    close_to(&mut open, depth);
                }
                _ => {}
            }
        }
        close_to(&mut open, 1);
        open.pop().unwrap_or_default()
    }

    /// A document with a DTD is refused.
    pub fn of_xml(xml: &str) -> Result<Self> {
        fn convert(node: roxmltree::Node, depth: usize) -> Element {
            let children = node.children().filter(|child| child.is_element() && depth < MOST_DEPTH);
            Element {
                name: node.tag_name().name().to_owned(),
                text: String::new(),
                attributes: node.attributes().map(|own| (own.name().to_owned(), own.value().to_owned())).collect(),
                children: children.map(|child| convert(child, depth + 1)).collect(),
            }
        }
        let document = roxmltree::Document::parse(xml).map_err(|error| Error::invalid(error.to_string()))?;
        Ok(convert(document.root_element(), 0))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// Empty where it has none.
    pub fn attribute(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn has_class(&self, class: &str) -> bool {
        self.attribute("class").split_whitespace().any(|own| own == class)
    }

    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// Everything inside it, in order.
    pub fn descendants(&self) -> impl Iterator<Item = &Element> {
        let mut ahead: Vec<&Element> = self.children.iter().rev().collect();
        std::iter::from_fn(move || ahead.pop().inspect(|next| ahead.extend(next.children.iter().rev())))
    }

    /// The outermost elements inside it that are wanted.
    pub fn outermost(&self, is_wanted: &dyn Fn(&Element) -> bool) -> Vec<&Element> {
        let within = |child| if is_wanted(child) { vec![child] } else { Element::outermost(child, is_wanted) };
        self.children.iter().flat_map(within).collect()
    }
}
