//! As much of a tab's SQL condition as a filter can say. The SQL itself is never run.

use docent_model::Value;

use crate::dictionary::{Column, Dictionary, Kind, Tab};

pub struct Clause<'a> {
    /// Each column with the values that it has or, if negated, does not have.
    parts: Vec<(&'a Column, bool, Vec<Value>)>,
    pub is_whole: bool,
}

impl<'a> Clause<'a> {
    pub fn of(dictionary: &'a Dictionary, tab: &Tab) -> Self {
        let sql = tab.clause.split_whitespace().collect::<Vec<_>>().join(" ");
        let upper = sql.to_ascii_uppercase();
        // Beside these, a part between two ANDs need not hold by itself.
        if ["SELECT ", " OR ", "NOT ", " BETWEEN "].iter().any(|word| upper.contains(word)) {
            return Self { parts: Vec::new(), is_whole: false };
        }
        let sql = sql.replace(" and ", " AND ");
        let parts: Vec<_> =
            sql.split(" AND ").filter(|part| !part.is_empty()).map(|part| read(dictionary, tab, part)).collect();
        Self { is_whole: parts.iter().all(Option::is_some), parts: parts.into_iter().flatten().collect() }
    }

    pub fn filter(&self) -> String {
        let literal =
            |value: &Value| if let Value::Text(code) = value { format!("'{code}'") } else { value.to_string() };
        let part = |(column, is_negated, values): &(&Column, bool, Vec<Value>)| match (&column.name, &values[..]) {
            (name, [value]) if *is_negated => format!("{name} ne {} and {name} ne null", literal(value)),
            (name, [value]) => format!("{name} eq {}", literal(value)),
            (name, values) => format!("{name} in ({})", values.iter().map(literal).collect::<Vec<_>>().join(",")),
        };
        self.parts.iter().map(part).collect::<Vec<_>>().join(" and ")
    }

    /// Whether a record could be on the tab. `value` gives null for what is not known yet.
    pub fn admits(&self, value: impl Fn(&str) -> Value) -> bool {
        self.parts.iter().all(|(column, is_negated, values)| {
            let value = value(&column.name);
            value.is_null() || values.contains(&value) != *is_negated
        })
    }

    /// What every record on the tab has.
    pub fn equalities(&self) -> impl Iterator<Item = (&str, &Value)> {
        let fixed = self.parts.iter().filter(|(_, is_negated, values)| !is_negated && values.len() == 1);
        fixed.map(|(column, _, values)| (column.name.as_str(), &values[0]))
    }
}

fn read<'a>(dictionary: &'a Dictionary, tab: &Tab, part: &str) -> Option<(&'a Column, bool, Vec<Value>)> {
    let split = |operator: &'static str| part.split_once(operator).map(|sides| (operator, sides));
    let (operator, (name, literals)) = ["<>", "!=", "=", " IN "].into_iter().find_map(split)?;
    let name = name.trim().strip_prefix(&format!("{}.", tab.table)).unwrap_or(name.trim());
    let column =
        dictionary.tables.get(&tab.table)?.columns.iter().find(|column| column.name.eq_ignore_ascii_case(name))?;
    let value = |literal: &str| match (&column.kind, literal.trim().strip_prefix('\'')?.strip_suffix('\'')?) {
        (Kind::Flag, code @ ("Y" | "N")) => Some(Value::Boolean(code == "Y")),
        (Kind::List(list), code) if !code.contains('\'') => dictionary.lists.get(list)?.get(code).map(|_| code.into()),
        _ => None,
    };
    let values =
        literals.trim().trim_start_matches('(').trim_end_matches(')').split(',').map(value).collect::<Option<_>>()?;
    Some((column, matches!(operator, "<>" | "!="), values))
}
