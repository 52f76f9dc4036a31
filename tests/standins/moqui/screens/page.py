"""What a screen does, and the fields that several screens share."""

from collections.abc import Callable
from dataclasses import dataclass

from ..context import Context
from ..qvt.fields import Field, choice
from ..qvt.lists import ListForm
from ..qvt.markup import tag
from ..services.parties import party_label


@dataclass
class Page:
    widgets: Callable[[Context], str]
    actions: Callable[[Context], None] | None = None
    own_find: Callable[[Context], ListForm] | None = None
    """Runs the query of a list that holds its own, which `/actions/<form>` can then serve."""


def panel(context: Context) -> str:
    """A parent screen holds only a place for its active child."""
    active = tag("m-subscreens-active", "")
    return (
        tag("div", f'id="{context.screen.name}Panel-tabpanel"', tag("m-subscreens-tabs", ""), active)
        if context.screen.tabs
        else active
    )


def party_search(context: Context, name: str, title: str, roles: str) -> Field:
    return Field(
        name,
        "drop-down",
        title,
        target="searchPartyList",
        parameters={"roleTypeId": roles},
        allow_empty=True,
        text=lambda row: party_label(context.db, row.get(name)),
    )


def organization(context: Context, name: str = "ownerPartyId", title: str = "Owned By Org") -> Field:
    roles = context.db.find("PartyRole", roleTypeId="OrgInternal")
    return choice(name, title, {row["partyId"]: party_label(context.db, row["partyId"]) for row in roles})


def stores(context: Context, template: str = "{productStoreId}: {storeName}") -> dict[str, str]:
    return {row["productStoreId"]: template.format_map(row) for row in context.db.tables["ProductStore"]}
