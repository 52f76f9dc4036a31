//! What an expression can name, and the ways to read one there. Each fault is told with its position.

use super::bind::{Binder, on_the_wall};
use super::parse::{Fault, Form, Parsed, Syntax, parse};
use super::{Comparison, Expr, Path, text_literal};
use crate::names::Notes;
use crate::text::quote_up_to;
use crate::{App, Field, JsonMap, Object, ObjectId, Problems, Result, Type};

/// What an expression can name.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub app: &'a App,
    pub object: Option<&'a Object>,
    /// An action's parameters, each known as `$name`.
    pub parameters: &'a [Field],
    /// Values that stand in for `$name` as if they were written there, so that a script need not build text.
    pub given: Option<&'a JsonMap>,
}

/// Where an expression has a dotted name, and the object that it starts from.
pub struct Mention {
    pub object: ObjectId,
    pub bytes: std::ops::Range<usize>,
}

impl<'a> Scope<'a> {
    pub fn of(app: &'a App, object: &'a Object) -> Self {
        Self { app, object: Some(object), parameters: &[], given: None }
    }

    /// Reads an expression that is true or false.
    pub fn condition(self, source: &str, notes: &mut Notes) -> Result<Expr> {
        self.bind(source, notes, |binder, syntax| binder.condition(syntax))
    }

    /// Reads an expression whose value can be stored as `kind`.
    pub fn value(self, source: &str, kind: &Type) -> Result<Expr> {
        self.bind(source, &mut Notes::default(), |binder, syntax| {
            let expr = match binder.expr_like(syntax, kind)? {
                instant if (kind, instant.kind()) == (&Type::LocalTime, Type::DateTime) => on_the_wall(instant),
                expr => expr,
            };
            Binder::alike(syntax.at, kind, &expr.kind()).map(|()| expr)
        })
    }

    /// The test that a value given for `path` stands for.
    pub fn test(self, path: &Path, comparison: Comparison, given: &str, notes: &mut Notes) -> Result<Expr> {
        let mut binder = Binder { records: Vec::new(), ..Binder::new(self, notes) };
        let given = Syntax { at: 0, form: Form::Text(given.to_owned()) };
        binder.compare_with(comparison, Expr::Field(path.clone()), &given).map_err(|fault| fault.error)
    }

    pub(super) fn bind(
        self,
        source: &str,
        notes: &mut Notes,
        read: impl Fn(&mut Binder, &Syntax) -> Parsed<Expr>,
    ) -> Result<Expr> {
        let locate = |mut fault: Fault| {
            let (position, rest) = (source[..fault.at].chars().count() + 1, &source[fault.at..]);
            let near: String = rest.chars().take(20).collect();
            let near = if near.is_empty() { String::new() } else { format!(" ({})", quote_up_to(&near, 20)) };
            fault.error.message.insert_str(0, &format!("At position {position}{near}: "));
            fault.error
        };
        let syntax = parse(source, self.given).map_err(|fault| {
            locate(Fault::new(fault.at, format!("{} Example: {}", fault.error.message, self.example())))
        })?;
        let mut binder = Binder::new(self, notes);
        let expr = read(&mut binder, &syntax).map_err(locate);
        let mut problems = Problems::default();
        binder.faults.into_iter().for_each(|fault| problems.push(locate(fault)));
        problems.finish(expr)
    }

    /// The names in an expression, from first to last, as far as it can be read.
    pub(crate) fn mentions(self, source: &str) -> Vec<Mention> {
        let notes = &mut Notes::default();
        let mut binder = Binder::new(self, notes);
        _ = parse(source, None).and_then(|syntax| binder.expr(&syntax));
        binder.mentions.sort_by_key(|(_, address, _)| *address);
        binder.mentions.dedup();
        let locate = |&(object, address, length): &(ObjectId, usize, usize)| {
            let start = address - source.as_ptr().addr();
            Mention { object, bytes: start..start + length }
        };
        binder.mentions.iter().map(locate).collect()
    }

    /// A valid filter on the object.
    pub fn example(self) -> String {
        let fields = self.object.map_or(&[][..], |object| &object.fields);
        let choice = fields.iter().find_map(|field| match &field.kind {
            Type::Choice(choices) => Some(format!("{} eq {}", field.name, text_literal(choices.first()?))),
            _ => None,
        });
        let text = fields.iter().find(|field| field.kind == Type::Text).map(|f| format!("contains({},'a')", f.name));
        let number = fields.iter().find(|field| field.kind.is_number()).map(|field| format!("{} gt 10", field.name));
        let parts: Vec<String> = choice.or(text).into_iter().chain(number).collect();
        if parts.is_empty() { "id ne null".to_owned() } else { parts.join(" and ") }
    }
}
