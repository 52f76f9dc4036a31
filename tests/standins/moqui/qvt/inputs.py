"""Writes one field's widget."""

from dataclasses import dataclass, field

from ..context import Context
from ..definitions import Parameter
from ..values import plain
from ..wire import Row
from . import widgets
from .fields import Field
from .markup import div, escape, js, js_options, optional, tag, tooltip

OPERATORS = {"equals": "Equals", "like": "Like", "contains": "Contains", "begins": "Begins With", "empty": "Empty"}
FIELDS = "formProps.fields"


@dataclass
class Place:
    """Where a widget is being written."""

    context: Context
    form: str
    row: Row
    suffix: str = ""
    owner: str = ""
    bound: bool = True
    """Whether values come from `:fields-initial`. Otherwise they are written in the markup."""
    single: bool = True
    disabled: bool = False
    declared: dict[str, Parameter] = field(default_factory=dict)

    def id(self, item: Field) -> str:
        return f"{self.form}_{item.name}{self.suffix}{self.context.section}"

    def model(self, name: str) -> str:
        tint = f"formProps.fieldChanged('{name}')?($q.dark.isActive?'blue-10':'blue-1'):''"
        return f'name="{name}" v-model="{FIELDS}.{name}"{" disable" * self.disabled}\n        :bg-color="{tint}"{optional("form", self.owner)}'


def widget(place: Place, item: Field) -> str:
    name, label, element_id = item.name, item.label, place.id(item)
    outlined = f"dense outlined{' stack-label' if label else ''}{optional('label', label)}"
    match item.kind:
        case "hidden":
            return (
                ""
                if place.bound
                else f'<input type="hidden" name="{name}" value="{escape(plain(place.row.get(name)))}" id="{element_id}">\n'
            )
        case "text-line":
            return tag(
                "m-text-line",
                f'{outlined} id="{element_id}" type="text" {place.model(name)} :fields="{FIELDS}" size="30" {validation(place, item)}{optional("tooltip", item.tooltip)}',
            )
        case "text-area":
            return tag(
                "q-input",
                f'type="textarea" {outlined} for="{element_id}" {place.model(name)} style="width:100%;" rows="3"',
                tooltip(item.tooltip),
            )
        case "text-find":
            return div(
                "row",
                tag(
                    "q-input",
                    f'{outlined} size="30" id="{element_id}" {place.model(name)}',
                    "" if item.hide_options else find_options(place, name),
                ),
            )
        case "date-time":
            return tag(
                "m-date-time",
                f'id="{element_id}" type="" size="" label="{label}" {place.model(name)} format="YYYY-MM-DD HH:mm" auto-year="true" :minuteStep="5"',
            )
        case "date-period":
            return tag(
                "m-date-period",
                f'name="{name}" id="{element_id}" :allow-empty="true" from-thru-type="date" label="{label}" :fields="{FIELDS}"',
            )
        case "range-find":
            return div(
                "row",
                *(
                    tag(
                        "q-input",
                        f'dense outlined stack-label label="{label} {end.title()}" id="{element_id}_{end}" size="10" {place.model(f"{name}_{end}")}',
                    )
                    for end in ("from", "thru")
                ),
            )
        case "radio" | "check":
            element = "q-radio" if item.kind == "radio" else "q-checkbox"
            choices = (
                tag(
                    element,
                    f'size="xs" val="{key}" label="{escape(text)}" name="{name}" id="{element_id}{f"_{n}" if n else ""}" v-model="{FIELDS}.{name}"',
                )
                for n, (key, text) in enumerate(item.options.items())
            )
            return tag("q-field", outlined + " disable" * place.disabled, tag("template", "v-slot:control", *choices))
        case "drop-down":
            return drop_down(place, item)
        case "display":
            return display(place, item)
        case "display-entity" if place.single:
            return tag(
                "q-input",
                f'readonly {outlined} id="{element_id}_display" v-model="{FIELDS}.{name}_display" class=""',
                "&nbsp;",
            )
        case "display-entity":
            text = (
                f"{{{{({FIELDS}.{name}_display || {FIELDS}.{name})}}}}"
                if place.bound
                else escape(item.shown(place.row))
            )
            return tag("span", 'class="text-inline"', text or "&nbsp;")
        case "link":
            return link(place, item)
        case "submit":
            return tag(
                "q-btn",
                f'dense :outline="!formProps.hasFieldsChanged" no-caps type="submit" name="{name}" value="{name}" id="{element_id}" color="primary"{" disabled" * place.disabled}{widgets.confirm(item.confirmation, ";")}{optional("form", place.owner)} label="{label}"',
            )
        case "markup":
            return item.shown(place.row) or "&nbsp;"


def validation(place: Place, item: Field) -> str:
    declared = place.declared.get(item.name, Parameter())
    classes, rules = [], []
    if declared.required:
        classes.append("required")
        rules.append("value => !!value||'Please enter a value'")
    if check := {"BigDecimal": "Number", "Long": "Integer", "Integer": "Integer"}.get(declared.type):
        classes.append("number" if check == "Number" else "digits")
        rules.append(f"value => !value||$root.moqui.isString{check}(value)||'Please enter a valid number'")
    return f'class="{" ".join(classes)}"{" required" * declared.required}' + (
        f' :rules="[{",".join(rules)}]"' if rules else ""
    )


def find_options(place: Place, name: str) -> str:
    def flag(suffix: str, label: str) -> str:
        return tag(
            "q-field",
            "dense outlined",
            tag(
                "q-checkbox",
                f'size="xs" name="{name}{suffix}" label="{label}" true-value="Y" false-value="N" v-model="{FIELDS}.{name}{suffix}"',
            ),
        )

    operator = tag(
        "q-select",
        f'class="on-left" dense outlined options-dense emit-value map-options {place.model(name + "_op")} :options="{js_options(OPERATORS)}"',
    )
    return tag("template", "v-slot:after", flag("_not", "Not"), operator, flag("_ic", "Ignore Case"))


def dependencies(item: Field) -> str:
    return ':depends-on="{' + ", ".join(f"'{name}':'{name}'" for name in item.depends) + '}"'


def loose_map(values: dict[str, str]) -> str:
    """The macros leave a trailing comma here."""
    return "{" + "".join(f"{js(k)}:{js(v)}, " for k, v in values.items()) + "}"


def drop_down(place: Place, item: Field) -> str:
    options, current = item.options, plain(place.row.get(item.name))
    if current and current not in options and not item.multiple:
        options = {current: item.shown(place.row)} | options
    classes = "dynamic-options" * bool(item.target) + " required" * place.declared.get(item.name, Parameter()).required
    attributes = f'{place.model(item.name)} id="{place.id(item)}"{optional("label", item.label)} class="{classes}" :fields="{FIELDS}"'
    attributes += optional(":multiple", item.multiple and "true") + optional(
        ":allow-empty", item.allow_empty and "true"
    )
    if item.target:
        url = place.context.url(item.target, place.row, item.parameters)
        attributes += f' options-url="{place.context.origin}{url.path}" value-field="{item.value_field}" label-field="label"{optional(":depends-optional", item.depends and "true")} {dependencies(item)} :options-parameters="{loose_map(url.parameters)}"'
        if item.target.endswith("List"):
            attributes += f' :server-search="true" :server-min-length="{2 if item.target == "searchPartyList" else 0}"'
    return tag("m-drop-down", f'{attributes}\n        :options="{js_options(options)}"')


def display(place: Place, item: Field) -> str:
    name, text = item.name, escape(item.shown(place.row))
    attributes = (
        f'name="{name}" id="{place.id(item)}_display"{optional("label", item.label)}{" label-wrapper" * place.single}'
    )
    if place.bound:
        attributes += f' v-model="{FIELDS}.{name}" :display="{FIELDS}.{name}_display" :fields="{FIELDS}"'
    if item.target:
        url = place.context.url(item.target, place.row, item.parameters)
        attributes += f' value-url="{place.context.origin}{url.path}" {dependencies(item)} :value-parameters="{loose_map(url.parameters)}"'
    return tag(
        "m-display",
        f'{attributes} class="String"',
        tag("template", "v-slot:default", text) if text and not place.bound else "",
    )


def link(place: Place, item: Field) -> str:
    text = item.shown(place.row)
    if not text:
        return "&nbsp;"
    url = place.context.url(
        item.target, place.row, {name: place.row.get(source) for name, source in item.parameters.items()}
    )
    element_id = place.id(item) + ("" if place.single else "_" + item.target.replace(".", "_"))
    if not url.transition or url.disabled:
        anchor = widgets.anchor(url, text, element_id)
        return (
            tag(
                "q-field",
                f'dense outlined readonly stack-label label="{item.label}"',
                tag("template", "v-slot:control", anchor),
            )
            if place.single
            else anchor
        )
    # Forms cannot nest, so the link's own form goes after the whole screen.
    place.context.after_screen.append(widgets.hidden_form(url, element_id))
    icon = "" if text.strip() else '<i class="fa fa-trash q-icon"></i> '
    return tag(
        "q-btn",
        f'dense outline no-caps type="submit" form="{element_id}" id="{element_id}_button" color="primary" class=""{widgets.confirm(item.confirmation)}',
        icon,
        f"<span v-pre>{escape(text)}</span>",
    )
