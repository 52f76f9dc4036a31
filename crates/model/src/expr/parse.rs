//! The grammar: OData's `$filter`, with SQL's spellings beside it.

use super::lex::{Token, tokens};
use super::{Comparison, Function};
use crate::text::quote;
use crate::{Error, Json, JsonMap};

const MOST_BYTES: usize = 64 * 1024;
const MOST_DEPTH: usize = 32;
const MOST_TERMS: usize = 400;
const MOST_LISTED: usize = 1000;

pub type Parsed<T> = Result<T, Fault>;

/// What is wrong, and at which byte.
pub struct Fault {
    pub at: usize,
    pub error: Error,
}

impl Fault {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, error: Error::invalid(message) }
    }
}

#[derive(Clone)]
pub struct Syntax<'a> {
    pub at: usize,
    pub form: Form<'a>,
}

#[derive(Clone)]
pub enum Form<'a> {
    Null,
    Boolean(bool),
    Text(String),
    /// A number or an unquoted date.
    Number(String),
    Name(&'a str),
    Not(Box<Syntax<'a>>),
    And(Vec<Syntax<'a>>),
    Or(Vec<Syntax<'a>>),
    Compare(Comparison, Box<Syntax<'a>>, Box<Syntax<'a>>),
    In(Box<Syntax<'a>>, Vec<Syntax<'a>>),
    Operator(Function, Vec<Syntax<'a>>),
    Call(&'a str, Vec<Syntax<'a>>),
    /// `any` or, with `all`, its dual.
    Children {
        all: bool,
        path: &'a str,
        variable: Option<&'a str>,
        condition: Option<Box<Syntax<'a>>>,
    },
}

const COMPARISONS: &[(&[&str], Comparison)] = &[
    (&["eq", "=", "=="], Comparison::Eq),
    (&["ne", "!=", "<>", "neq"], Comparison::Ne),
    (&["lt", "<"], Comparison::Lt),
    (&["le", "<=", "lte"], Comparison::Le),
    (&["gt", ">"], Comparison::Gt),
    (&["ge", ">=", "gte"], Comparison::Ge),
];
const TEXT_TESTS: &[(&[&str], Function)] = &[
    (&["like", "ilike"], Function::Like),
    (&["contains"], Function::Contains),
    (&["startswith"], Function::StartsWith),
    (&["endswith"], Function::EndsWith),
];
const SUMS: &[(&[&str], Function)] = &[(&["+", "add"], Function::Add), (&["-", "sub"], Function::Subtract)];
const PRODUCTS: &[(&[&str], Function)] = &[(&["*", "mul"], Function::Multiply), (&["/", "div"], Function::Divide)];

pub fn parse<'a>(source: &'a str, given: Option<&'a JsonMap>) -> Parsed<Syntax<'a>> {
    if source.len() > MOST_BYTES {
        return Err(Fault::new(0, "An expression can be at most 64 KiB long."));
    }
    let mut parser = Parser { tokens: tokens(source)?, given, position: 0, depth: 0, terms: 0 };
    let syntax = parser.or()?;
    match parser.peek(0) {
        Token::End => Ok(syntax),
        _ => Err(parser.expected("an operator such as eq, gt, and, or")),
    }
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, usize)>,
    given: Option<&'a JsonMap>,
    position: usize,
    depth: usize,
    terms: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &Token<'a> {
        self.tokens.get(self.position + ahead).map_or(&Token::End, |(token, _)| token)
    }

    fn at(&self) -> usize {
        self.tokens[self.position].1
    }

    fn take(&mut self, spellings: &[&str]) -> bool {
        let found = match self.peek(0) {
            Token::Word(word) | Token::Symbol(word) => spellings.iter().any(|s| s.eq_ignore_ascii_case(word)),
            _ => false,
        };
        self.position += usize::from(found);
        found
    }

    fn take_one<T: Copy>(&mut self, table: &[(&[&str], T)]) -> Option<T> {
        table.iter().find(|(spellings, _)| self.take(spellings)).map(|(_, meaning)| *meaning)
    }

    fn require(&mut self, spelling: &str) -> Parsed<()> {
        if self.take(&[spelling]) { Ok(()) } else { Err(self.expected(&quote(spelling))) }
    }

    fn expected(&self, what: &str) -> Fault {
        let found = match self.peek(0) {
            Token::End => "the end".to_owned(),
            Token::Text(text) => format!("the text {}", quote(text)),
            Token::Word(text) | Token::Number(text) | Token::Symbol(text) => quote(text),
        };
        Fault::new(self.at(), format!("Expected {what}, but found {found}."))
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err(Fault::new(self.at(), format!("An expression can nest at most {MOST_DEPTH} deep.")));
        }
        Ok(())
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.descend()?;
        let inner = read(self);
        self.depth = depth;
        inner
    }

    fn separated(&mut self, by: &[&str], read: fn(&mut Self) -> Parsed<Syntax<'a>>) -> Parsed<Vec<Syntax<'a>>> {
        let mut items = vec![read(self)?];
        while self.take(by) {
            if items.len() == MOST_LISTED {
                return Err(Fault::new(self.at(), format!("A list can hold at most {MOST_LISTED} values.")));
            }
            items.push(read(self)?);
        }
        Ok(items)
    }

    fn joined(mut items: Vec<Syntax<'a>>, join: fn(Vec<Syntax<'a>>) -> Form<'a>) -> Syntax<'a> {
        if items.len() == 1 { items.remove(0) } else { Syntax { at: items[0].at, form: join(items) } }
    }

    fn or(&mut self) -> Parsed<Syntax<'a>> {
        Ok(Self::joined(self.separated(&["or", "||"], Self::and)?, Form::Or))
    }

    fn and(&mut self) -> Parsed<Syntax<'a>> {
        Ok(Self::joined(self.separated(&["and", "&&"], Self::not)?, Form::And))
    }

    fn not(&mut self) -> Parsed<Syntax<'a>> {
        let at = self.at();
        if self.take(&["not", "!"]) {
            return Ok(Syntax { at, form: Form::Not(Box::new(self.nested(Self::not)?)) });
        }
        self.terms += 1;
        if self.terms > MOST_TERMS {
            return Err(Fault::new(at, format!("At most {MOST_TERMS} conditions are allowed. Use in (…) for lists.")));
        }
        self.comparison()
    }

    fn comparison(&mut self) -> Parsed<Syntax<'a>> {
        let left = self.sum()?;
        let at = left.at;
        let compare = |how, left, right| Syntax { at, form: Form::Compare(how, Box::new(left), Box::new(right)) };
        if let Some(comparison) = self.take_one(COMPARISONS) {
            return Ok(compare(comparison, left, self.sum()?));
        }
        if self.take(&["is"]) {
            let comparison = if self.take(&["not"]) { Comparison::Ne } else { Comparison::Eq };
            return Ok(compare(comparison, left, self.sum()?));
        }
        let negated = self.take(&["not"]);
        let form = if self.take(&["in"]) {
            let close = if self.take(&["["]) { "]" } else { self.require("(").map(|()| ")")? };
            Form::In(Box::new(left), self.arguments(close, Self::sum)?)
        } else if self.take(&["between"]) {
            let low = compare(Comparison::Ge, left.clone(), self.sum()?);
            self.require("and")?;
            // The left side stands twice, so nesting would double the work at each level.
            if !matches!(left.form, Form::Name(_)) {
                return Err(Fault::new(at, "between needs a field on its left."));
            }
            Form::And(vec![low, compare(Comparison::Le, left, self.sum()?)])
        } else if let Some(test) = self.take_one(TEXT_TESTS) {
            Form::Operator(test, vec![left, self.sum()?])
        } else if negated {
            return Err(self.expected("in, like or between"));
        } else {
            return Ok(left);
        };
        let test = Syntax { at, form };
        Ok(if negated { Syntax { at, form: Form::Not(Box::new(test)) } } else { test })
    }

    fn sum(&mut self) -> Parsed<Syntax<'a>> {
        self.chain(SUMS, |parser| parser.chain(PRODUCTS, Self::operand))
    }

    fn chain(
        &mut self,
        operators: &[(&[&str], Function)],
        read: fn(&mut Self) -> Parsed<Syntax<'a>>,
    ) -> Parsed<Syntax<'a>> {
        let depth = self.depth;
        let mut left = read(self)?;
        while let Some(operator) = self.take_one(operators) {
            self.descend()?;
            left = Syntax { at: left.at, form: Form::Operator(operator, vec![left, read(self)?]) };
        }
        self.depth = depth;
        Ok(left)
    }

    fn arguments(&mut self, close: &str, read: fn(&mut Self) -> Parsed<Syntax<'a>>) -> Parsed<Vec<Syntax<'a>>> {
        if self.take(&[close]) {
            return Ok(Vec::new());
        }
        let items = self.nested(|parser| parser.separated(&[","], read))?;
        self.require(close).map(|()| items)
    }

    fn operand(&mut self) -> Parsed<Syntax<'a>> {
        let (token, at) = self.tokens[self.position].clone();
        if matches!(token, Token::End) || matches!(token, Token::Symbol(symbol) if !matches!(symbol, "(" | "-")) {
            return Err(self.expected("a field or a value"));
        }
        self.position += 1;
        let form = match token {
            Token::Text(text) => Form::Text(text),
            Token::Number(digits) => Form::Number(digits.to_owned()),
            Token::Word(word) if self.take(&["("]) => self.call(word)?,
            Token::Word(word) if word.eq_ignore_ascii_case("null") => Form::Null,
            Token::Word(word) if word.eq_ignore_ascii_case("true") => Form::Boolean(true),
            Token::Word(word) if word.eq_ignore_ascii_case("false") => Form::Boolean(false),
            Token::Word(word) => match word.strip_prefix('$').and_then(|name| self.given?.get(name)) {
                Some(Json::Null) => Form::Null,
                Some(Json::Bool(value)) => Form::Boolean(*value),
                Some(Json::Number(number)) => Form::Number(number.to_string()),
                Some(Json::String(text)) => Form::Text(text.clone()),
                Some(_) => return Err(Fault::new(at, format!("{word} must be one plain value."))),
                None => Form::Name(word),
            },
            Token::Symbol("-") => match self.nested(Self::operand)? {
                Syntax { form: Form::Number(digits), .. } if !digits.starts_with('-') => {
                    Form::Number(format!("-{digits}"))
                }
                inner => Form::Operator(Function::Subtract, vec![Syntax { at, form: Form::Number("0".into()) }, inner]),
            },
            _ => {
                let inner = self.nested(Self::or)?;
                return self.require(")").map(|()| inner);
            }
        };
        Ok(Syntax { at, form })
    }

    /// What follows `name(`. Children are tested as `any(lines, …)` or as `lines/any(l: …)`.
    fn call(&mut self, name: &'a str) -> Parsed<Form<'a>> {
        let (path, last) = name.rsplit_once(['.', '/']).map_or((None, name), |(path, last)| (Some(path), last));
        let all = last.eq_ignore_ascii_case("all");
        if !all && !last.eq_ignore_ascii_case("any") {
            return Ok(Form::Call(name, self.arguments(")", Self::or)?));
        }
        let path = match (path, self.peek(0).clone()) {
            (Some(path), _) => path,
            (None, Token::Word(path)) => {
                self.position += 1;
                self.take(&[",", "where"]);
                path
            }
            _ => return Err(self.expected("the name of a list of records, as in any(lines, quantity gt 1)")),
        };
        let variable = match (self.peek(0), self.peek(1)) {
            (Token::Word(variable), Token::Symbol(":")) => Some(*variable),
            _ => None,
        };
        self.position += if variable.is_some() { 2 } else { 0 };
        let is_bare = !all && *self.peek(0) == Token::Symbol(")");
        let condition = if is_bare { None } else { Some(Box::new(self.nested(Self::or)?)) };
        self.require(")")?;
        Ok(Form::Children { all, path, variable, condition })
    }
}
