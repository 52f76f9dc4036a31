"""Elements, and the two ways in which Moqui escapes text."""

JS_ESCAPES = str.maketrans(
    {"'": "\\'", '"': "&quot;", "&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "\\n", "\r": "\\r"}
)
HTML_ESCAPES = str.maketrans({"'": "&#39;", '"': "&quot;", "&": "&amp;", "<": "&lt;", ">": "&gt;"})


def escape(text: str) -> str:
    return text.translate(HTML_ESCAPES)


def js(value: object) -> str:
    """A JavaScript literal for an attribute. Like Moqui's, it leaves backslashes unescaped."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{js(k)}:{js(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(js, value)) + "]"
    return "null" if value is None else f"'{str(value).translate(JS_ESCAPES)}'"


def js_options(options: dict[str, str]) -> str:
    """Unlike those of `js`, these keys are bare."""
    return "[" + ",".join(f"{{value:{js(value)},label:{js(label)}}}" for value, label in options.items()) + "]"


def tag(name: str, attributes: str, *children: str) -> str:
    return f"<{name}{' ' if attributes else ''}{attributes}>{''.join(children)}</{name}>\n"


def div(classes: str, *children: str) -> str:
    return tag("div", f'class="{classes}"' if classes else "", "\n    ", *children)


def optional(name: str, value: object) -> str:
    return f' {name}="{value}"' if value else ""


def tooltip(text: str) -> str:
    return f"<q-tooltip><span v-pre>{text}</span></q-tooltip>" if text else ""
