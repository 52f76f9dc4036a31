"""`form-single`."""

from ..context import Context, Url
from ..definitions import Parameter, parameters
from ..values import plain
from ..wire import Row
from .fields import Field, initial_values
from .inputs import Place, widget
from .markup import div, js, tag


def single(context: Context, name: str, target: str, fields: list[Field], record: Row | None = None) -> str:
    url, row = context.url(target), context.vars | (record or {})
    values: Row = {"moquiFormName": name}
    if "lastUpdatedStamp" in row:
        values["lastUpdatedStamp"] = plain(row["lastUpdatedStamp"])
    place = Place(context, name + context.section, row, disabled=url.disabled, declared=declared(url))
    element = "m-form" if url.transition else "m-form-link"
    return div(
        "q-my-md", form(element, place.form, url.path, values | initial_values(fields, row), stacked(place, fields))
    )


def form(element: str, name: str, action: str, values: Row, *body: str) -> str:
    return tag(
        element,
        f'name="{name}" id="{name}" action="{action}" v-slot:default="formProps" :fields-initial="{js(values)}"',
        "\n",
        *body,
    )


def stacked(place: Place, fields: list[Field]) -> str:
    return "".join(div("q-ma-sm", widget(place, item)) for item in fields if item.kind != "hidden")


def declared(url: Url) -> dict[str, Parameter]:
    return parameters(url.transition.service) if url.transition and url.transition.service else {}
