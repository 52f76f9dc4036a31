//! A service's in-parameters: its own, those of its interfaces, and those that it takes from entities.

use docent_model::Type;
use indexmap::IndexMap;

use super::Components;
use crate::atlas::Parameter;
use crate::element::Element;

const MOST_INHERITANCE: usize = 8;

type Parameters = IndexMap<String, Parameter>;

/// For a Java class, or for an entity field's type.
fn typed(name: &str, kind: &str) -> Parameter {
    let class = kind.rsplit('.').next().unwrap_or_default();
    let kind = match class {
        "Integer" | "Long" | "BigInteger" | "number-integer" => Type::Integer,
        "BigDecimal" | "Double" | "Float" | "number-decimal" | "number-float" | "currency-amount"
        | "currency-precise" => Type::Decimal(None),
        "Timestamp" | "date-time" => Type::LocalTime,
        "Date" | "date" => Type::Date,
        "Boolean" => Type::Boolean,
        "Map" | "EntityValue" | "EntityList" | "FileItem" | "binary-very-long" => Type::Json,
        _ => Type::Text,
    };
    Parameter {
        name: name.to_owned(),
        kind,
        is_required: false,
        is_list: matches!(class, "List" | "Set" | "Collection"),
    }
}

impl Components {
    pub(super) fn index(&mut self) {
        for (file, (location, root)) in self.files.iter().enumerate() {
            let package =
                location.split_once("/service/").map(|(_, rest)| rest.trim_end_matches(".xml").replace('/', "."));
            if root.name == "resource" && location.ends_with(".rest.xml") {
                self.apis.extend(root.get("name").filter(|name| crate::address::is_plain(name)).map(str::to_owned));
            }
            for (position, child) in root.children.iter().enumerate() {
                match (&*child.name, &package) {
                    ("service" | "service-include", Some(package)) => {
                        self.services.insert(
                            format!("{package}.{}{}", child.attribute("verb"), child.attribute("noun")),
                            (file, position),
                        );
                    }
                    ("entity" | "extend-entity", _) => {
                        let (name, package) = (
                            child.attribute("entity-name"),
                            child.get("package").unwrap_or(child.attribute("package-name")),
                        );
                        for name in [format!("{package}.{name}"), name.to_owned()]
                            .into_iter()
                            .chain(child.get("short-alias").map(str::to_owned))
                        {
                            self.entities.entry(name).or_default().push((file, position));
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    fn at(&self, (file, position): (usize, usize)) -> &Element {
        &self.files[file].children[position]
    }

    fn fields(&self, entity: &str) -> Option<impl Iterator<Item = &Element>> {
        Some(self.entities.get(entity)?.iter().flat_map(|place| self.at(*place).named("field")))
    }

    /// With whether Moqui makes the service up from an entity. None where its definition is not among the components.
    pub(super) fn parameters(&self, service: &str) -> Option<(Vec<Parameter>, bool)> {
        match service.split_once('#') {
            Some((verb @ ("create" | "update" | "store" | "delete"), entity)) => {
                Some((self.implicit(verb, entity)?, true))
            }
            _ => {
                let definition = self.at(*self.services.get(&service.replace('#', ""))?);
                Some((self.declared(definition, 0)?.into_values().collect(), false))
            }
        }
    }

    /// A new record is given a sequenced id, a line number and the date from which it holds.
    fn implicit(&self, verb: &str, entity: &str) -> Option<Vec<Parameter>> {
        let is_key = |field: &Element| field.attribute("is-pk") == "true";
        let fields = self.fields(entity)?.filter(|field| verb != "delete" || is_key(field));
        let parameter = |field: &Element| Parameter {
            is_required: is_key(field) && matches!(verb, "update" | "delete"),
            ..typed(field.attribute("name"), field.attribute("type"))
        };
        let by_name: Parameters = fields.map(parameter).map(|parameter| (parameter.name.clone(), parameter)).collect();
        Some(by_name.into_values().collect())
    }

    fn declared(&self, service: &Element, depth: usize) -> Option<Parameters> {
        let inherit = |other: &Element| self.declared(other, depth + 1);
        if depth > MOST_INHERITANCE {
            return None;
        }
        if service.name == "service-include" {
            let is_same = |other: &&Element| ["verb", "noun"].iter().all(|key| other.get(key) == service.get(key));
            return inherit(self.files.get(service.attribute("location"))?.named("service").find(is_same)?);
        }
        let mut parameters = Parameters::new();
        for implemented in service.named("implements") {
            let mut inherited =
                inherit(self.at(*self.services.get(&implemented.attribute("service").replace('#', ""))?))?;
            if let Some(required) = implemented.get("required") {
                inherited.values_mut().for_each(|parameter| parameter.is_required = required == "true");
            }
            parameters.extend(inherited);
        }
        for own in service.named("in-parameters").flat_map(|all| &all.children) {
            match &*own.name {
                "auto-parameters" => parameters.extend(self.automatic(own, service.attribute("noun"))?),
                "parameter" => self.declare(own, &mut parameters),
                _ => {}
            }
        }
        Some(parameters)
    }

    fn automatic(&self, auto: &Element, noun: &str) -> Option<Parameters> {
        let is_wanted = |field: &&Element| {
            let unwanted = if field.attribute("is-pk") == "true" { "nonpk" } else { "pk" };
            auto.attribute("include") != unwanted
                && !auto.named("exclude").any(|excluded| excluded.get("field-name") == field.get("name"))
        };
        let parameter = |field: &Element| {
            let (name, is_required) = (field.attribute("name"), auto.attribute("required") == "true");
            (name.to_owned(), Parameter { is_required, ..typed(name, field.attribute("type")) })
        };
        Some(self.fields(auto.get("entity-name").unwrap_or(noun))?.filter(is_wanted).map(parameter).collect())
    }

    /// It may add to one that is there already.
    fn declare(&self, declared: &Element, parameters: &mut Parameters) {
        let name = declared.attribute("name");
        let field = self
            .fields(declared.attribute("entity-name"))
            .into_iter()
            .flatten()
            .find(|field| field.get("name") == declared.get("field-name"));
        let parameter = parameters.entry(name.to_owned()).or_insert_with(|| typed(name, ""));
        if let Some(kind) = declared.get("type").or(field.and_then(|field| field.get("type"))) {
            *parameter = Parameter { is_required: parameter.is_required, ..typed(name, kind) };
        }
        let has_default = declared.has("default") || declared.has("default-value");
        parameter.is_required =
            !has_default && declared.get("required").map_or(parameter.is_required, |required| required == "true");
    }
}
