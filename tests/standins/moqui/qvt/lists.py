"""`form-list`: a table made of divs, with stray `tr` and `th` elements for its navigation."""

from dataclasses import dataclass, field

from ..context import Context
from ..values import plain
from ..wire import Row
from .fields import Field, initial_values
from .forms import declared, form, stacked
from .inputs import Place, widget
from .markup import div, escape, js, js_options, tag

TABLE = "class=\"q-my-sm q-table__container q-table__card q-table--horizontal-separator q-table--dense q-table--flat\" :class=\"{'q-table--dark':$q.dark.isActive, 'q-dark':$q.dark.isActive,}\""


@dataclass
class ListForm:
    name: str
    source: str
    """The variable that holds the rows, and the prefix of those that hold the paging figures."""
    columns: list[list[Field]]
    """Several fields share a column, stacked in the header and in each cell."""
    hidden: list[Field] = field(default_factory=list)
    find: list[Field] = field(default_factory=list)
    transition: str = ""
    find_in_dialog: bool = True
    tools: bool = False
    """Saved finds, column choice, CSV and page size."""

    @property
    def fields(self) -> list[Field]:
        return self.hidden + [item for column in self.columns for item in column]


def table(context: Context, spec: ListForm) -> str:
    form_id = spec.name + context.section
    pages = pagination(context, spec)
    head = div("thead", navigation(context, spec, pages), div("tr", titles(context, spec)))
    rows = [div("tr", cells(context, spec, index, row)) for index, row in enumerate(context.vars.get(spec.source, []))]
    body = div("tbody", *rows, navigation_row(spec, pages) if pages else "")
    return tag("div", TABLE, tag("div", f'class="table q-table " id="{form_id}_table"', head, body))


def cells(context: Context, spec: ListForm, index: int, record: Row) -> str:
    # A row's missing fields are null, and so hide request parameters of the same name.
    row = context.vars | dict.fromkeys(item.name for item in spec.fields) | record
    url, row_id = context.url(spec.transition or "."), f"{spec.name}{context.section}_{index}"
    place = Place(
        context, spec.name, row, f"_{index}", row_id, bool(spec.transition), False, url.disabled, declared(url)
    )
    content = "".join(
        div("td", *(div("form-group", widget(place, item)) for item in column)) for column in spec.columns
    )
    if not spec.transition:
        return content
    values = (
        url.parameters
        | initial_values(spec.fields, row)
        | {"moquiFormName": spec.name, "pageIndex": plain(row.get("pageIndex")) or "0"}
    )
    return form("m-form", row_id, url.path, values, content)


def titles(context: Context, spec: ListForm) -> str:
    inline = {} if spec.find_in_dialog else {item.name: item for item in spec.find}
    header_id = f"{spec.name}{context.section}_header"
    place = Place(context, spec.name, context.vars, owner=header_id, single=False)

    def title(item: Field) -> str:
        arrows = (
            tag("m-link", f'href="{context.here(orderByField=sign + item.name)}"', f'<i class="fa fa-caret-{way}"></i>')
            for sign, way in (("", "up"), ("-", "down"))
        )
        text = div(
            "form-title",
            "&nbsp;" if item.kind == "submit" else item.label,
            tag("span", 'class="form-order-by"', *arrows) if item.sortable else "",
        )
        return div("", text, div("form-header-field", widget(place, inline[item.name])) if item.name in inline else "")

    content = "".join(div("th text-left", *map(title, column)) for column in spec.columns)
    return (
        form("m-form-link", header_id, context.screen.path, find_values(context, spec), content) if inline else content
    )


def find_values(context: Context, spec: ListForm) -> Row:
    order = plain(context.vars.get("orderByField"))
    extra = {
        "formListFindId": context.vars.get("formListFindId"),
        "pageSize": context.vars.get(f"{spec.source}PageSize"),
    }
    return (
        initial_values(spec.find, context.vars)
        | {"orderByField": order.split(",") if order else []}
        | {k: v for k, v in extra.items() if v}
    )


def navigation_row(spec: ListForm, *content: str) -> str:
    return tag("tr", 'class="form-list-nav-row"', tag("th", f'colspan="{len(spec.columns)}"', div("row", *content)))


def navigation(context: Context, spec: ListForm, pages: str) -> str:
    has_dialog = bool(spec.find) and spec.find_in_dialog
    if not has_dialog and not pages:
        return ""
    left = [find_dialog(context, spec) if has_dialog else "", tools(context, spec) if spec.tools else ""]
    if not context.vars.get(spec.source):
        left.append(tag("strong", 'class="text-warning on-right q-my-auto"', "No results found"))
    halves = (div("col-xs-12 col-sm-6", div("row", half)) for half in ("".join(left), pages) if half)
    return navigation_row(spec, *halves) + (summary(context, spec) if has_dialog else "")


def tool_dialog(element_id: str, title: str, icon: str, body: str) -> str:
    opener = tag("template", "v-slot:button", tag("q-btn", f'dense outline no-caps label="{title}" icon="{icon}"'))
    return tag("m-container-dialog", f'id="{element_id}" title="{title}"', opener, body)


def find_dialog(context: Context, spec: ListForm) -> str:
    header_id = f"{spec.name}_header"
    orders = {
        sign + item.name: f"{item.label} ({way})"
        for item in spec.fields
        if item.sortable
        for sign, way in (("", "Asc"), ("-", "Desc"))
    }
    options = js_options(orders).replace("}]", "},\n]")
    controls = div(
        "q-mx-sm",
        tag(
            "q-btn",
            'dense outline no-caps name="clearParameters" @click.prevent="formProps.clearForm" label="Clear Parameters"',
        ),
        tag(
            "q-select",
            f'dense outlined options-dense multiple clearable emit-value map-options v-model="formProps.fields.orderByField" name="orderByField" id="{header_id}_orderByField" stack-label label="Order By" :options="{options}"',
        ),
    )
    body = form(
        "m-form-link",
        header_id,
        context.screen.path,
        find_values(context, spec),
        controls,
        stacked(Place(context, header_id, context.vars), spec.find),
    )
    return tool_dialog(f"{spec.name}_hdialog", "Find Options", "search", body)


def summary(context: Context, spec: ListForm) -> str:
    """Names the filters in force, those from defaults and saved finds too."""
    given = ((item, plain(context.vars.get(item.name))) for item in spec.find if item.kind != "hidden")
    filters = [
        f'<span style="white-space:nowrap;"><strong>{item.label}:</strong> <span class="text-success">{escape(", ".join(item.options.get(v, v) for v in value.split(",")))}</span></span>\n'
        for item, value in given
        if value
    ]
    name = f"{spec.name}_header_clr"
    reset = tag(
        "m-form-link",
        f'name="{name}" id="{name}" action="{context.screen.path}" :fields-initial="{{}}"',
        tag(
            "q-btn", 'dense flat type="submit" icon="clear" color="negative"', "<q-tooltip>Reset to Default</q-tooltip>"
        ),
    )
    return tag(
        "tr",
        "",
        tag(
            "th",
            f'colspan="{len(spec.columns)}" style="font-weight: normal"',
            tag("span", "v-pre", *filters),
            reset if filters else "",
        ),
    )


def tools(context: Context, spec: ListForm) -> str:
    path, location = context.screen.path, f"{context.screen.location}.form_list${spec.name}"
    layout = ",".join(
        f"{{id:'column_{n}',label:'Column {n + 1}',children:["
        + ",".join(f"{{id:{js(item.name)},label:{js(item.label)}}}" for item in column)
        + "]}"
        for n, column in enumerate(spec.columns)
    )
    chooser = tag(
        "m-form-column-config",
        f'id="{spec.name}_SelColsForm" action="{path}/formSelectColumns" :columns-initial="[{layout}]" form-location="{location}"',
    )
    saver = tag("strong", "", "No find parameters")
    if current := context.here(pageIndex=None, formListFindId=None).parameters:
        values = f"{{formLocation:{js(location)},_findDescription:'',{js(current)[1:-1]},}}"
        saver = tag(
            "m-form",
            f'class="form-inline" id="{spec.name}_NewFind" action="{path}/formSaveFind" v-slot:default="formProps" :fields-initial="{values}"',
            div(
                "big-row",
                tag(
                    "q-input",
                    'v-model="formProps.fields._findDescription" dense outlined stack-label label="Description" size="30" name="_findDescription" required="required"',
                ),
                tag("q-btn", 'dense outline no-caps type="submit" label="Save New Find"'),
            ),
        )
    csv = context.here(renderMode="csv", pageNoLimit="true", lastStandalone="true", saveFilename=f"{spec.name}.csv")
    return (
        tool_dialog(f"{spec.name}_SelColsDialog", "Column Fields", "table_chart", chooser)
        + tool_dialog(f"{spec.name}_sfdialog", "Saved Finds", "find_in_page", saver)
        + tag("q-btn", f'dense outline type="a" href="{context.origin}{csv}" label="CSV"')
    )


def pagination(context: Context, spec: ListForm) -> str:
    if not context.vars.get(f"{spec.source}Count"):
        return ""
    names = ("count", "pageIndex", "pageSize", "pageMaxIndex", "pageRangeLow", "pageRangeHigh")
    figures = {name: context.vars[spec.source + name[0].upper() + name[1:]] for name in names}
    items = (
        tag(
            "q-item",
            "clickable v-close-popup",
            tag("q-item-section", "", tag("m-link", f'href="{context.here(pageSize=size)}"', str(size))),
        )
        for size in (10, 20, 50, 100, 200, 500)
    )
    sizes = tag(
        "span",
        'class="on-left q-my-auto"',
        tag("q-btn-dropdown", f'dense outline no-caps label="{figures["pageSize"]}"', tag("q-list", "dense", *items)),
    )
    literal = ", ".join(f"{name}:{figure}" for name, figure in figures.items())
    return tag("q-space", "") + (sizes if spec.tools else "") + tag("m-form-paginate", f':paginate="{{ {literal} }}"')
