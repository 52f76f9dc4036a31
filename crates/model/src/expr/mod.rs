//! One expression language for filters, formulas, defaults, guards and validations.
//!
//! Text is parsed into syntax, then bound to an object, which gives a typed [`Expr`].

mod bind;
mod eval;
mod function;
mod lex;
mod parse;
mod scope;
mod totals;

use std::cmp::Ordering;

pub use eval::Values;
pub use function::{Function, QUOTIENT_PLACES, Reduce};
pub use lex::text_literal;
pub use scope::Scope;

use crate::app::{ID, Member};
use crate::names::Notes;
use crate::{App, Error, FieldId, Object, ObjectId, Result, Type, Value};

#[derive(Clone, Debug)]
pub enum Expr {
    Literal(Value),
    Field(Path),
    /// `$name`, `now()` or `today()`. The path starts at the record that the variable names, if it has steps.
    Variable(String, Path),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    /// None of the values is null.
    In(Box<Expr>, Vec<Value>),
    Call(Function, Vec<Expr>, Type),
    /// Whether a list of records holds that id.
    Holds(Path, Box<Expr>),
    /// Whether some record of `object`, whose `link` holds the id at `parent`, meets the condition.
    /// Where `parent` is a list of records, it is about those.
    Any {
        parent: Path,
        object: ObjectId,
        link: FieldId,
        condition: Box<Expr>,
    },
    /// A total over the same records that [`Expr::Any`] would test.
    Over {
        parent: Path,
        object: ObjectId,
        link: FieldId,
        total: Box<Expr>,
    },
}

/// A field, reached through any number of relations.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// Where it starts: 0 is the record itself, and each enclosing `any` adds one.
    pub scope: usize,
    pub steps: Vec<(ObjectId, FieldId)>,
    pub kind: Type,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Comparison {
    /// The comparison that holds with its sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            same => same,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Eq => "=",
            Self::Ne => "<>",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
        }
    }

    /// As in OData: null equals null, and is neither less nor greater than anything.
    pub fn holds(self, a: &Value, b: &Value) -> bool {
        let order = if a.is_null() && b.is_null() { Some(Ordering::Equal) } else { a.compare(b) };
        match self {
            Self::Eq => order.is_some_and(Ordering::is_eq),
            Self::Ne => order.is_none_or(Ordering::is_ne),
            Self::Lt => order.is_some_and(Ordering::is_lt),
            Self::Le => order.is_some_and(Ordering::is_le),
            Self::Gt => order.is_some_and(Ordering::is_gt),
            Self::Ge => order.is_some_and(Ordering::is_ge),
        }
    }
}

impl Path {
    const MOST_STEPS: usize = 6;

    pub fn to(object: &Object, field: FieldId) -> Self {
        Self { scope: 0, steps: vec![(object.id, field)], kind: object.fields[field].kind.clone() }
    }

    /// Reads `customer.name`.
    pub fn parse(app: &App, object: &Object, dotted: &str, notes: &mut Notes) -> Result<Self> {
        let mut names = dotted.split(['.', '/']).map(str::trim);
        let first = Self::to(object, Self::field(object, names.next().unwrap_or_default(), notes)?);
        names.try_fold(first, |path, name| path.then(app, name, notes))
    }

    fn field(object: &Object, name: &str, notes: &mut Notes) -> Result<FieldId> {
        match object.member(name, notes)? {
            Member::Field(field, _) => Ok(field),
            Member::Children(children) => Err(Error::invalid(format!(
                "{0} is a list of records, not one value. A filter can test it with any({0}, CONDITION).",
                children.name
            ))),
        }
    }

    /// One step further, through the relation that this path ends in.
    fn then(mut self, app: &App, name: &str, notes: &mut Notes) -> Result<Self> {
        let Type::Relation(object) = self.kind else {
            let (path, name) = (self.name(app), crate::text::quote(name));
            return Err(Error::invalid(match self.kind {
                Type::Relations(_) => {
                    format!("{path} is a list of records. A filter can test it with any({path}, CONDITION).")
                }
                _ => format!("{path} is not a relation, so it has no {name}."),
            }));
        };
        if self.steps.len() == Self::MOST_STEPS {
            return Err(Error::invalid(format!("A path can have at most {} steps.", Self::MOST_STEPS)));
        }
        let field = Self::field(&app.objects[object], name, notes)?;
        self.steps.push((object, field));
        self.kind = app.objects[object].fields[field].kind.clone();
        Ok(self)
    }

    pub fn name(&self, app: &App) -> String {
        let names = self.steps.iter().map(|&(object, field)| app.objects[object].fields[field].name.as_str());
        names.collect::<Vec<_>>().join(".")
    }

    /// The field, where the path crosses no relation.
    pub fn local(&self) -> Option<FieldId> {
        if let [(_, field)] = self.steps[..] { Some(field) } else { None }
    }

    /// The object whose ids the path holds, if it holds ids.
    pub fn identifies(&self) -> Option<ObjectId> {
        match (&self.kind, self.steps.last()) {
            (Type::Relation(object) | Type::Relations(object), _) | (_, Some((object, ID))) => Some(*object),
            _ => None,
        }
    }

    /// The path to the label of the record that this one names, if that has a label.
    pub fn label(&self, app: &App) -> Option<Self> {
        let Type::Relation(target) = self.kind else { return None };
        let target = Some(&app.objects[target]).filter(|target| target.label != ID)?;
        let label = Self::to(target, target.label);
        Some(Self { scope: self.scope, steps: [&self.steps[..], &label.steps].concat(), kind: label.kind })
    }

    /// Whether no record can have null here.
    pub fn is_required(&self, app: &App) -> bool {
        self.steps.iter().all(|&(object, field)| app.objects[object].fields[field].required)
    }
}

impl Expr {
    pub fn compare(comparison: Comparison, left: Expr, right: Expr) -> Self {
        Expr::Compare(comparison, Box::new(left), Box::new(right))
    }

    pub fn equals(object: &Object, field: FieldId, value: Value) -> Self {
        match Path::to(object, field) {
            list @ Path { kind: Type::Relations(_), .. } => Expr::Holds(list, Box::new(Expr::Literal(value))),
            path => Self::compare(Comparison::Eq, Expr::Field(path), Expr::Literal(value)),
        }
    }

    /// The test that a field is null or, for a list of records, holds none.
    pub fn is_empty(path: Path) -> Self {
        match path.kind {
            Type::Relations(object) => {
                let condition = Box::new(Expr::Literal(Value::Boolean(true)));
                Expr::Any { parent: path, object, link: ID, condition }.negated()
            }
            _ => Self::compare(Comparison::Eq, Expr::Field(path), Expr::Literal(Value::Null)),
        }
    }

    /// The test that a word of one of the fields begins with that folded word, as `search` has it, but with no index.
    pub fn has_word(object: &Object, fields: impl Iterator<Item = FieldId>, word: &str) -> Self {
        let arguments = |field| vec![Expr::Field(Path::to(object, field)), Expr::Literal(word.into())];
        Expr::Or(fields.map(|field| Expr::Call(Function::HasWord, arguments(field), Type::Boolean)).collect())
    }

    pub fn negated(self) -> Self {
        Expr::Not(Box::new(self))
    }

    /// The conditions that must all hold for this one to.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        if let Expr::And(parts) = self { parts.iter().flat_map(Expr::conjuncts).collect() } else { vec![self] }
    }

    pub fn kind(&self) -> Type {
        match self {
            Expr::Literal(value) => value.kind(),
            Expr::Field(path) | Expr::Variable(_, path) => path.kind.clone(),
            Expr::Call(_, _, kind) => kind.clone(),
            Expr::Over { total, .. } => total.kind(),
            _ => Type::Boolean,
        }
    }

    /// Visits this expression and everything in it.
    pub fn visit<'a>(&'a self, see: &mut impl FnMut(&'a Expr)) {
        see(self);
        match self {
            Expr::Literal(_) | Expr::Field(_) | Expr::Variable(..) => {}
            Expr::Not(inner)
            | Expr::In(inner, _)
            | Expr::Holds(_, inner)
            | Expr::Any { condition: inner, .. }
            | Expr::Over { total: inner, .. } => inner.visit(see),
            Expr::And(items) | Expr::Or(items) | Expr::Call(_, items, _) => items.iter().for_each(|e| e.visit(see)),
            Expr::Compare(_, left, right) => [left, right].iter().for_each(|side| side.visit(see)),
        }
    }

    /// Lets `edit` change each part, the outermost first.
    pub fn rewrite(&mut self, edit: &mut impl FnMut(&mut Expr) -> Result<()>) -> Result<()> {
        edit(self)?;
        match self {
            Expr::Literal(_) | Expr::Field(_) | Expr::Variable(..) => Ok(()),
            Expr::Not(inner)
            | Expr::In(inner, _)
            | Expr::Holds(_, inner)
            | Expr::Any { condition: inner, .. }
            | Expr::Over { total: inner, .. } => inner.rewrite(edit),
            Expr::And(items) | Expr::Or(items) | Expr::Call(_, items, _) => {
                items.iter_mut().try_for_each(|item| item.rewrite(edit))
            }
            Expr::Compare(_, left, right) => left.rewrite(edit).and_then(|()| right.rewrite(edit)),
        }
    }

    /// The path that this part itself starts from.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Expr::Field(path) | Expr::Variable(_, path) | Expr::Holds(path, _) => Some(path),
            Expr::Any { parent, .. } | Expr::Over { parent, .. } => Some(parent),
            _ => None,
        }
    }

    pub(crate) fn path_mut(&mut self) -> Option<&mut Path> {
        match self {
            Expr::Field(path) | Expr::Variable(_, path) | Expr::Holds(path, _) => Some(path),
            Expr::Any { parent, .. } | Expr::Over { parent, .. } => Some(parent),
            _ => None,
        }
    }

    /// Whether its value depends on the records.
    fn varies(&self) -> bool {
        self.has(|part| match part {
            Expr::Variable(..) => false,
            part => part.path().is_some() || matches!(part, Expr::Call(Function::Total(_), ..)),
        })
    }

    /// The same condition, for the records that lead to its own by that relation.
    pub(crate) fn through(mut self, relation: (ObjectId, FieldId)) -> Self {
        _ = self.rewrite(&mut |part| {
            let own = part.path_mut().filter(|path| path.scope == 0 && !path.steps.is_empty());
            own.into_iter().for_each(|path| path.steps.insert(0, relation));
            Ok(())
        });
        self
    }

    pub fn has(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |part| found |= test(part));
        found
    }

    /// Whether it reads child records, which only a source can do.
    pub fn reads_children(&self) -> bool {
        self.has(|part| matches!(part, Expr::Any { .. } | Expr::Holds(..)))
    }

    /// Every field that it reads.
    pub fn paths(&self) -> Vec<&Path> {
        let mut paths = Vec::new();
        self.visit(&mut |part| {
            if let Expr::Field(path) = part {
                paths.push(path);
            }
        });
        paths
    }
}
