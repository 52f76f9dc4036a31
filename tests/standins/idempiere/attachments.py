"""Files attached to a record. The plugin asks only for read access, even to add or delete one."""

import base64
import mimetypes

from .access import open_record, open_table
from .call import Call, Routes
from .store import Row
from .wire import ApiError, Reply

routes = Routes("/api/v1/models/*/*/attachments")

# Not a dictionary table. It lives in the store so that a batch can roll it back.
FILES = "_attachments"


@routes.on("GET /")
def list_files(call: Call, table: str, key: str) -> Reply:
    files = _files(call, _owner(call, table, key))
    return Reply({"attachments": [{"name": name, "contentType": _content_type(name)} for name in files]})


@routes.on("GET /*")
def download(call: Call, table: str, key: str, name: str) -> Reply:
    file = _files(call, _owner(call, table, key)).get(name)
    return Reply(file["data"], content_type=_content_type(name)) if file else Reply(status=204)


@routes.on("POST /")
def upload(call: Call, table: str, key: str) -> Reply:
    name, data, owner = _required(call, "name"), _data(call), _owner(call, table, key)
    if name in _files(call, owner):
        raise ApiError(409, "Duplicate file name", f"Duplicate file name: {name}")
    call.store.insert(FILES, {"owner": owner, "name": name, "data": data})
    return Reply(status=201)


@routes.on("DELETE /*")
def delete(call: Call, table: str, key: str, name: str) -> Reply:
    file = _files(call, _owner(call, table, key)).get(name)
    if not file:
        raise ApiError(404, "No matching attachment entry", f"No attachment entry is found for name {name}")
    call.store.delete(FILES, file)
    return Reply({"msg": "Deleted"})


def _owner(call: Call, name: str, key: str) -> str:
    table = open_table(call, name)
    return f"{table.key}/{open_record(call, table, key)[table.id_column]}"


def _files(call: Call, owner: str) -> dict[str, Row]:
    return {file["name"]: file for file in call.store.where(FILES, "owner", owner)}


def _required(call: Call, name: str) -> str:
    text = call.json().get(name)
    if not isinstance(text, str) or not text.strip():
        raise ApiError(400, f"{name} property is mandatory")
    return text


def _data(call: Call) -> bytes:
    try:
        data = base64.b64decode(_required(call, "data"))
    except ValueError:
        data = b""
    if not data:
        raise ApiError(400, "Can't parse data", "The content is not base64")
    return data


def _content_type(name: str) -> str:
    return mimetypes.guess_type(name)[0] or "application/octet-stream"
