"""Entities and services, read from `components/` so that what is declared is what is served."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree.ElementTree import Element, parse

COMPONENTS = Path(__file__).parent / "components"
JAVA_TYPES = {
    "date-time": "Timestamp",
    "number-integer": "Long",
    "number-decimal": "BigDecimal",
    "currency-amount": "BigDecimal",
    "currency-precise": "BigDecimal",
}


@dataclass(frozen=True)
class Parameter:
    type: str = "String"
    required: bool = False
    default: str | None = None
    is_email: bool = False


@dataclass
class Entity:
    full_name: str
    alias: str
    keys: list[str] = field(default_factory=list)
    fields: dict[str, Parameter] = field(default_factory=dict)
    references: dict[str, str] = field(default_factory=dict)


def short(name: str) -> str:
    """Drops the package from an entity's or a service's name."""
    return name.rsplit(".", 1)[-1]


def read_entities() -> dict[str, Entity]:
    roots = [parse(path).getroot() for path in sorted(COMPONENTS.glob("*/entity/*.xml"))]
    entities: dict[str, Entity] = {}
    for node in (node for tag in ("entity", "extend-entity") for root in roots for node in root.findall(tag)):
        name = node.attrib["entity-name"]
        full_name = f"{node.get('package')}.{name}"
        entity = entities.setdefault(name, Entity(full_name, node.get("short-alias", full_name)))
        for child in node.findall("field"):
            entity.fields[child.attrib["name"]] = Parameter(JAVA_TYPES.get(child.attrib["type"], "String"))
            if child.get("is-pk"):
                entity.keys.append(child.attrib["name"])
        for child in node.findall("relationship"):
            entity.references[child[0].attrib["field-name"]] = short(child.attrib["related"])
    return entities


ENTITIES = read_entities()
SERVICES: dict[str, Element] = {
    f"{'.'.join(path.relative_to(directory).with_suffix('').parts)}.{node.get('verb')}#{node.get('noun')}": node
    for directory in COMPONENTS.glob("*/service")
    for path in directory.rglob("*.xml")
    for node in parse(path).getroot()
}


def parameters(service: str, side: str = "in") -> dict[str, Parameter]:
    """Expands `implements` and `auto-parameters`. An implicit service takes its entity's fields."""
    if service not in SERVICES:
        return ENTITIES[short(service)].fields
    node = SERVICES[service]
    found: dict[str, Parameter] = {}
    for parent in node.findall("implements"):
        found |= parameters(parent.attrib["service"], side)
    for child in node.findall(f"{side}-parameters/*"):
        required = child.get("required") == "true"
        if child.tag == "auto-parameters":
            entity = ENTITIES[short(child.get("entity-name", node.attrib["noun"]))]
            keys = child.get("include") == "pk"
            found |= {n: replace(p, required=required) for n, p in entity.fields.items() if (n in entity.keys) == keys}
        else:
            name = child.attrib["name"]
            kind = child.get("type", found.get(name, Parameter()).type)
            found[name] = Parameter(kind, required, child.get("default-value"), child.find("text-email") is not None)
    return found
