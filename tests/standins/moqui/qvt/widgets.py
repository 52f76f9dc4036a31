"""Labels, containers, dialogs and links."""

from ..context import Context, Url
from ..wire import Row
from .markup import div, escape, js, optional, tag


def label(text: str, element: str = "span", style: str = "") -> str:
    return tag(element, f'v-pre class="text-inline {style}"', escape(text).replace("\n", "<br>")) if text else ""


def columns(*contents: str) -> str:
    return div(
        "row", *(div(f"q-px-xs  col-md-{12 // len(contents)} col-sm-12 col-xs-12", content) for content in contents)
    )


def box(title: str, *body: str, toolbar: str = "") -> str:
    slots = '<template slot="header"></template>\n' + (tag("template", 'slot="toolbar"', toolbar) if toolbar else "")
    return tag(
        "m-container-box",
        f'type="default" title="{escape(title)}" :initial-open="true"',
        slots,
        tag("m-box-body", "", *body),
    )


def dialog_attributes(text: str) -> str:
    return f'color="primary" width=""\n        button-text="{text}" button-class="" title="{text}"'


def dialog(context: Context, name: str, text: str, *body: str) -> str:
    return tag("m-container-dialog", f'id="{name}{context.section}" {dialog_attributes(text)}', "\n", *body)


def dynamic_dialog(context: Context, name: str, text: str, target: str, extra: Row | None = None) -> str:
    """The URL is absolute and has no extension: the client adds `.qvt`."""
    return tag(
        "m-dynamic-dialog",
        f'id="{name}{context.section}" url="{context.origin}{context.url(target, extra=extra)}" {dialog_attributes(text)}',
    )


def dynamic_container(context: Context, name: str, target: str) -> str:
    return tag(
        "m-dynamic-container",
        f'id="{name}" url="{context.origin}{context.url(target, extra={"_dynamic_container_id": name})}"',
    )


def disabled_button(text: str) -> str:
    return tag(
        "span", "", tag("q-btn", f'dense no-caps disabled outline class="m-link"{optional("label", escape(text))}')
    )


def anchor(url: Url, text: str, element_id: str = "") -> str:
    """As in Moqui, the `&` between parameters is not escaped."""
    if url.disabled:
        return disabled_button(text)
    return tag(
        "m-link", f'href="{url}"{optional("id", element_id)} class=""', f"\n    <span v-pre>{escape(text)}</span>"
    )


def confirm(message: str, end: str = "") -> str:
    return optional("onclick", message and f"return confirm({js(message)}){end}")


def hidden_form(url: Url, name: str, button: str = "") -> str:
    """A link that writes. Its values are inputs, not `:fields-initial`."""
    inputs = (f'\n    <input type="hidden" name="{k}" value="{escape(v)}"/>' for k, v in url.parameters.items())
    return tag("m-form", f'action="{url.path}" name="{name}"{optional("id", name)}', *inputs, button)


def button(context: Context, target: str, text: str, confirmation: str = "", extra: Row | None = None) -> str:
    url, caption = context.url(target, extra=extra), f"<span v-pre>{escape(text)}</span>"
    if url.disabled:
        return disabled_button(text)
    if url.transition:
        return hidden_form(
            url,
            "",
            tag(
                "q-btn",
                f'dense no-caps type="submit" outline color="primary" class="m-link"{confirm(confirmation)}',
                caption,
            ),
        )
    return tag("m-link", f'href="{url}"', tag("q-btn", 'dense outline no-caps color="primary" class="m-link"', caption))
