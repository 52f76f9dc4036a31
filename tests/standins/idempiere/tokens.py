"""Access and refresh tokens. They look like JWTs but are only ever looked up."""

import base64
import secrets
import time
from dataclasses import dataclass

from .wire import ApiError, Json, encode, present

ACCESS_SECONDS = 3600


@dataclass(frozen=True)
class Session:
    """A role of -1 marks a login that has not chosen its parameters yet."""

    name: str
    user: int
    client: int = -1
    role: int = -1
    org: int = -1
    warehouse: int | None = None


NOBODY = Session("", -1)


def _claims(session: Session) -> Json:
    if session.role < 0:
        return {"sub": session.name, "iss": "idempiere.org"}
    ids = {"AD_Client_ID": session.client, "AD_User_ID": session.user, "AD_Role_ID": session.role}
    place = present({"AD_Org_ID": session.org, "M_Warehouse_ID": session.warehouse})
    return {"sub": session.name, "iss": "idempiere.org"} | ids | place


@dataclass
class Chain:
    """One login and every token refreshed from it."""

    session: Session
    newest_refresh: str = ""
    revoked: bool = False


def refused(detail: str) -> ApiError:
    return ApiError(401, "Authenticate error", detail)


class Tokens:
    def __init__(self) -> None:
        self._access: dict[str, tuple[Chain, float]] = {}
        self._refresh: dict[str, Chain] = {}
        self._static: dict[str, Session] = {}

    def issue_static(self) -> str:
        session = Session("GardenAdmin", 101, 11, 102, 11, 103)
        token = _jwt(_claims(session))
        self._static[token] = session
        return token

    def issue(self, chain: Chain) -> Json:
        expiry = int(time.time()) + ACCESS_SECONDS
        token = _jwt(_claims(chain.session) | {"exp": expiry})
        self._access[token] = chain, expiry
        if chain.session.role < 0:
            return {"token": token}
        chain.newest_refresh = _jwt({"iss": "idempiere.org"})
        self._refresh[chain.newest_refresh] = chain
        return {"token": token, "refresh_token": chain.newest_refresh}

    def verify(self, authorization: str) -> Session:
        scheme, _, token = authorization.partition(" ")
        if scheme != "Bearer" or not token:
            raise ApiError(401)
        if token in self._static:
            return self._static[token]
        if token not in self._access:
            raise ApiError(401, "The token's signature is invalid")
        chain, expiry = self._access[token]
        if chain.revoked:
            raise ApiError(401, "Token is revoked")
        if expiry <= time.time():
            raise ApiError(401, f"The Token has expired on {time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime(expiry))}.")
        return chain.session

    def refresh(self, token: str, client: int, user: int) -> Json:
        chain = self._refresh.get(token)
        if chain and token != chain.newest_refresh:
            chain.revoked = True
        if not chain or chain.revoked or (client, user) != (chain.session.client, chain.session.user):
            raise refused("Invalid refresh token")
        return self.issue(chain)

    def expire(self) -> None:
        self._access = {token: (chain, time.time() - 1) for token, (chain, _) in self._access.items()}


def _jwt(claims: Json) -> str:
    parts = encode({"alg": "HS512", "typ": "JWT"}), encode(claims), secrets.token_bytes(32)
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
