"""The screen tree and its transitions, read from `components/`."""

from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, parse

from .definitions import COMPONENTS
from .values import pretty


@dataclass
class Transition:
    name: str
    service: str | None
    in_map: str
    parameters: list[str]
    has_actions: bool
    read_only: bool
    url: str | None


@dataclass
class Screen:
    name: str
    path: str
    file: Path
    title: str
    index: int
    in_menu: bool
    tabs: bool
    default: str | None
    parameters: dict[str, bool]
    """Whether each is required, those of the screens above included."""
    transitions: dict[str, Transition] = field(default_factory=dict)
    children: dict[str, "Screen"] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """Names the definition, wherever it is mounted."""
        return f"{self.file.parent.name}/{self.file.stem}"

    @property
    def location(self) -> str:
        return f"component://{self.file.relative_to(COMPONENTS)}"

    def leaf(self) -> "Screen":
        return self.children[self.default].leaf() if self.default else self


def locate(location: str) -> Path:
    return COMPONENTS / location.removeprefix("component://")


def read_transition(node: Element) -> Transition:
    name = node.attrib["name"]
    if node.tag == "transition-include":
        return read_transition(parse(locate(node.attrib["location"])).findall(f"transition[@name='{name}']")[0])
    call = next((child.attrib for child in node.findall("service-call")), {})
    has_actions = bool(call) or node.find("actions") is not None
    return Transition(
        name,
        call.get("name"),
        call.get("in-map", "context"),
        [child.attrib["name"] for child in node.findall("parameter")],
        has_actions,
        not has_actions or node.get("read-only") == "true",
        node.findall("default-response")[0].get("url"),
    )


def read_screen(name: str, path: str, file: Path, item: dict[str, str], inherited: dict[str, bool]) -> Screen:
    root = parse(file).getroot()

    def menu(key: str, default: str) -> str:
        return item.get(f"menu-{key}", root.get(f"default-menu-{key}", default))

    screen = Screen(
        name,
        path,
        file,
        menu("title", pretty(name)),
        int(menu("index", "5")),
        menu("include", "true") == "true",
        root.find(".//subscreens-panel[@type='tab']") is not None,
        next((node.get("default-item") for node in root.findall("subscreens")), None),
        inherited | {node.attrib["name"]: node.get("required") == "true" for node in root.findall("parameter")},
    )
    screen.transitions = {n.attrib["name"]: read_transition(n) for n in root if n.tag.startswith("transition")}
    mounts = [node for conf in CONFS for node in conf.findall(f".//screen[@location='{screen.location}']/*")]
    found: dict[str, tuple[Path, dict[str, str]]] = {f.stem: (f, {}) for f in file.with_suffix("").glob("*.xml")}
    for node in root.findall("subscreens/subscreens-item") + mounts:
        found[node.attrib["name"]] = (locate(node.attrib["location"]), node.attrib)
    children = [read_screen(n, f"{path}/{n}", f, attributes, screen.parameters) for n, (f, attributes) in found.items()]
    screen.children = {child.name: child for child in sorted(children, key=lambda c: (c.index, c.title))}
    return screen


CONFS = [parse(path) for path in COMPONENTS.glob("*/MoquiConf.xml")]
ROOT = read_screen("", "", locate("webroot/screen/webroot.xml"), {}, {})


def walk(names: list[str]) -> tuple[Screen, list[str]]:
    """Returns the deepest screen that the names reach, and the names left over."""
    screen = ROOT
    while names and names[0] in screen.children:
        screen, names = screen.children[names[0]], names[1:]
    return screen, names
