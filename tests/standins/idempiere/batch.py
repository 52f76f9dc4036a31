"""Several writes in one request."""

import json
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import parse_qsl

from .call import Call
from .wire import ApiError, Json, Reply, decode, encode


def run(call: Call, answer: Callable[[Call], Reply]) -> Reply:
    if not isinstance(call.body, list) or not all(isinstance(item, dict) for item in call.body):
        raise ApiError(400)
    if call.query.get("transaction", "true").lower() != "true":
        return Reply([_item(call, item, answer) for item in call.body])
    results: list[Json] = []
    with suppress(ApiError), call.store.transaction():
        for item in call.body:
            results.append(_item(call, item, answer))
            if results[-1]["statusCode"] > 202:
                raise ApiError(400)
        return Reply(results)
    return Reply(results, 400)


def _item(call: Call, item: Json, answer: Callable[[Call], Reply]) -> Json:
    method = str(item.get("method")).upper()
    if method not in ("POST", "PUT", "DELETE"):
        return _result(400, f"Unsupported Method: {method}")
    path, _, query = str(item.get("path")).partition("?")
    # Decimals pass through doubles on the way in, and all numbers on the way out.
    body = decode(json.dumps(json.loads(encode(item.get("body")))).encode())
    reply = answer(Call(call.world, method, f"/api/{path}", dict(parse_qsl(query)), body, call.authorization))
    return _result(reply.status, json.loads(reply.payload() or "null", parse_int=float))


def _result(status: int, body: object) -> Json:
    return {"status": HTTPStatus(status).phrase, "statusCode": status, "body": body}
