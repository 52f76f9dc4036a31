"""Who is calling: sessions, the three logins and the CSRF token."""

import base64
import re
import secrets
import time

from .wire import Refusal, Reply, Request, json_reply
from .world import Account, Session, World

IDLE_SECONDS = 3600
MAX_FAILURES = 3
DISABLE_SECONDS = 300


class Visit:
    def __init__(self, world: World, request: Request) -> None:
        self.world, self.request = world, request
        self.headers: dict[str, str] = {}
        self.error = ""
        cookie = re.search(r"JSESSIONID=([^;\s]+)", request.headers.get("cookie", ""))
        self.id = cookie[1] if cookie else ""
        session = world.sessions.get(self.id)
        self.session = session if session and time.monotonic() - session.seen < IDLE_SECONDS else self.renew()
        self.session.seen = time.monotonic()
        self.parameters = self.session.saved_parameters | request.parameters
        self.session.saved_parameters = {}
        self.authenticate()

    @property
    def account(self) -> Account | None:
        return self.session.account

    def renew(self, account: Account | None = None) -> Session:
        """Replaces the session. This reply is the only one to carry its token."""
        self.world.sessions.pop(self.id, None)
        self.id = f"node0{secrets.token_hex(12)}.node0"
        self.session = self.world.sessions[self.id] = Session(secrets.token_urlsafe(15), account)
        self.headers = {
            "Set-Cookie": f"JSESSIONID={self.id}; Path=/; HttpOnly; SameSite=Lax",
            "X-CSRF-Token": self.session.token,
            "moquiSessionToken": self.session.token,
        }
        return self.session

    def authenticate(self) -> None:
        headers, body = self.request.headers, self.request.body
        scheme, _, encoded = headers.get("authorization", "").partition(" ")
        if scheme == "Basic":
            try:
                name, _, password = base64.b64decode(encoded).decode().partition(":")
            except ValueError:
                name = password = ""
            account = self.check_password(name, password)
            if account and not account.code:
                self.renew(account)
        key = next((source[n] for source in (headers, body) for n in ("api_key", "login_key") if source.get(n)), None)
        if key and not self.account:
            if account := next((a for a in self.world.accounts.values() if a.key == key), None):
                self.renew(account)
            else:
                self.error = "Login key not valid\n"

    def check_password(self, name: str, password: str) -> Account | None:
        account = self.world.accounts.get(name.lower())
        if not account:
            self.error = f"No account found for username {name}\n"
        elif account.disabled_until > time.monotonic():
            self.error = f"Authenticate failed for user {name} because account is disabled [DISTMP].\n"
        elif account.password != password:
            self.error = f"Password incorrect for username {name}\n"
            account.failed_logins += 1
            if account.failed_logins > MAX_FAILURES:
                account.disabled_until = time.monotonic() + DISABLE_SECONDS
        else:
            account.failed_logins = 0
            return account
        return None

    def login(self) -> Reply:
        given = self.parameters
        account = self.check_password(str(given.get("username", "")), str(given.get("password", "")))
        if not account:
            return json_reply({"loggedIn": False, "errors": self.error}, 500)
        if not account.code:
            self.renew(account)
            return json_reply({"loggedIn": True})
        if given.get("code") == account.code:
            self.renew(account)
            return Reply()  # Moqui's transition returns before it writes anything.
        factors = {
            "secondFactorRequired": True,
            "factorTypeEnumIds": ["UafTotp"],
            "factorTypeDescriptions": ["Authenticator App (TOTP)"],
            "sendableFactors": [],
        }
        return json_reply(factors | ({"messages": "Authentication code is not valid\n"} if given.get("code") else {}))

    def logout(self) -> Reply:
        """Ends every session of the account, not only this one."""
        if account := self.account:
            self.world.sessions = {k: s for k, s in self.world.sessions.items() if s.account is not account}
        return Reply()

    def check_token(self) -> None:
        if self.request.method == "GET" or self.headers:
            return
        headers = self.request.headers
        token = (
            self.parameters.get("moquiSessionToken")
            or headers.get("moquisessiontoken")
            or headers.get("sessiontoken")
            or headers.get("x-csrf-token")
        )
        if token != self.session.token:
            problem = "does not match" if token else "required"
            raise Refusal(
                401, f"Session token {problem} (in X-CSRF-Token) for URL {self.request.origin}{self.request.path}"
            )
