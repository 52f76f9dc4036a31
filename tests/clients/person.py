"""Plays a person: it keeps cookies, follows redirects and fills in the pages' own forms."""

from html.parser import HTMLParser

import httpx2
from server import Store


class Form(HTMLParser):
    """What a browser would send of a page's only form, left as it is."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.action = ""
        self.fields: dict[str, list[str]] = {}
        self.choices: set[tuple[str, str]] = set()
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "form":
            self.action = given.get("action", "")
        elif tag in ("input", "button") and "name" in given:
            name, value = given["name"], given.get("value", "")
            self.choices.add((name, value))
            if tag == "input" and (given.get("type") not in ("checkbox", "radio") or "checked" in given):
                self.fields.setdefault(name, []).append(value)


class Person:
    def __init__(self, store: Store, http: httpx2.AsyncClient) -> None:
        self.store, self.http = store, http
        self.pages: list[httpx2.Response] = []

    async def open(self, url: str) -> httpx2.Response:
        page = await self.http.get(url, follow_redirects=True)
        if page.url.path == "/sign-in":
            page = await self.http.get(self.store.run("login"), follow_redirects=True)
        self.pages.append(page)
        return page

    async def choose(self, url: str, **choices: str) -> None:
        page = (await self.open(url)).raise_for_status()
        form = Form(page.text)
        assert choices.items() <= form.choices, page.text
        origin = {"Origin": f"{page.url.scheme}://{page.url.netloc.decode()}"}
        sent = await self.http.post(
            page.url.join(form.action), data=form.fields | choices, headers=origin, follow_redirects=True
        )
        sent.raise_for_status()
