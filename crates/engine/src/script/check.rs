//! Finds the mistakes that can be seen in a script without running it.

use std::collections::HashSet;

use docent_model::app::Action;
use docent_model::names::{self, Named, Notes};
use docent_model::{App, Error, Object, Problems};
use rhai::{AST, ASTNode, Expr, FnCallExpr, Position, Stmt};

/// What Rhai answers itself, without a function in its library.
const BUILT_IN: [&str; 10] =
    ["print", "debug", "type_of", "is_def_var", "is_def_fn", "is_shared", "Fn", "call", "curry", "contains"];
/// The likeness from which a field that no object has is taken for a typing error.
const MISTYPED: f64 = 0.8;

pub struct Checker<'a> {
    pub app: &'a App,
    /// Every function that the library has.
    pub functions: &'a HashSet<String>,
    /// Every field's and list's name in the app.
    pub members: &'a HashSet<&'a str>,
    /// The app's own functions.
    pub shared: &'a AST,
}

fn first_property(chain: &Expr) -> Option<&str> {
    match chain {
        Expr::Property(property, _) => Some(&property.2),
        Expr::Dot(inner, ..) | Expr::Index(inner, ..) => first_property(&inner.lhs),
        _ => None,
    }
}

impl Checker<'_> {
    pub fn check(&self, ast: &AST, source: &str, object: Option<&Object>, action: Option<&Action>) -> Problems {
        let (mut problems, mut seen) = (Problems::default(), HashSet::new());
        ast.walk(&mut |path| {
            let fault = match path.last() {
                Some(ASTNode::Expr(Expr::FnCall(call, at)) | ASTNode::Stmt(Stmt::FnCall(call, at))) => {
                    self.call(ast, call).map(|error| (error, *at))
                }
                Some(ASTNode::Expr(Expr::MethodCall(call, at))) if !self.is_known(ast, &call.name) => {
                    Some((Error::invalid(format!("There is no method {}.", call.name)), *at))
                }
                Some(ASTNode::Expr(Expr::Dot(chain, _, at))) => {
                    self.chain(&chain.lhs, &chain.rhs, source, object, action).map(|error| (error, *at))
                }
                _ => None,
            };
            if let Some((error, at)) = fault.filter(|(error, _): &(Error, Position)| seen.insert(error.message.clone()))
            {
                problems.add("", format!("Line {}: {}", at.line().unwrap_or(1), error.message));
            }
            true
        });
        problems
    }

    fn is_known(&self, ast: &AST, function: &str) -> bool {
        let mut own = ast.iter_functions().chain(self.shared.iter_functions());
        BUILT_IN.contains(&function) || self.functions.contains(function) || own.any(|own| own.name == function)
    }

    fn call(&self, ast: &AST, call: &FnCallExpr) -> Option<Error> {
        let name = call.name.as_str();
        if call.op_token.is_some() || name.contains('$') || !name.starts_with(char::is_alphabetic) {
            return None;
        }
        match call.args.first() {
            _ if !self.is_known(ast, name) => Some(names::unknown("function", name, super::api::names())),
            Some(Expr::StringConstant(object, _)) if super::api::takes_object(name) => {
                self.app.object(object, &mut Notes::default()).err()
            }
            _ => None,
        }
    }

    fn chain(
        &self,
        start: &Expr,
        rest: &Expr,
        source: &str,
        object: Option<&Object>,
        action: Option<&Action>,
    ) -> Option<Error> {
        let name = first_property(rest)
            .filter(|name| !self.functions.contains(&format!("get${name}")) && !matches!(*name, "code" | "message"))?;
        let variable = if let Expr::Variable(variable, ..) = start { variable.1.as_str() } else { "" };
        let is_shadowed = ["let ", "for ", "(", ", ", "|"].iter().any(|before| {
            [" =", " in", ") {", "|"].iter().any(|after| source.contains(&format!("{before}{variable}{after}")))
        });
        let among = |what: &str, known: Vec<&str>| {
            (!known.contains(&name)).then(|| names::unknown(what, name, known.into_iter()))
        };
        match (variable, object) {
            ("record" | "old", Some(object)) if !is_shadowed => {
                let lines = object.lines().map(|lines| lines.name.as_str()).filter(|_| variable == "record");
                among(
                    &format!("field of {}", object.name),
                    object.fields.iter().map(Named::name).chain(lines).collect(),
                )
            }
            ("params", _) if !is_shadowed => {
                among("parameter", action.into_iter().flat_map(|action| &action.parameters).map(Named::name).collect())
            }
            _ if self.members.contains(name)
                || source.contains(&format!("{name}:"))
                || source.contains(&format!(".{name} =")) =>
            {
                None
            }
            _ => {
                let meant = self.members.iter().filter(|member| names::likeness(name, member) >= MISTYPED).min()?;
                Some(Error::invalid(format!(
                    "No object has a field {name}. Did you mean {meant}? For a map's own key, write [\"{name}\"]."
                )))
            }
        }
    }
}
