"""Files attached to a record. The plugin asks only for read access, even to add or delete one."""

import base64
import io
import mimetypes
import zipfile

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


@routes.on("GET /zip")
def download_all(call: Call, table: str, key: str) -> Reply:
    files = _files(call, _owner(call, table, key))
    if not files:
        return Reply(status=204)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, file in files.items():
            archive.writestr(name, file["data"])
    return _download(call, buffer.getvalue(), "application/octet-stream")


@routes.on("GET /*")
def download(call: Call, table: str, key: str, name: str) -> Reply:
    file = _files(call, _owner(call, table, key)).get(name)
    return _download(call, file["data"], _content_type(name)) if file else Reply(status=204)


@routes.on("POST /")
def upload(call: Call, table: str, key: str) -> Reply:
    name, data = _required(call, "name"), _data(call)
    _add(call, _owner(call, table, key), name, data)
    return Reply(status=201)


@routes.on("POST /zip")
def upload_all(call: Call, table: str, key: str) -> Reply:
    data, owner = io.BytesIO(_data(call)), _owner(call, table, key)
    if zipfile.is_zipfile(data):
        with call.store.transaction(), zipfile.ZipFile(data) as archive:
            for name in archive.namelist():
                _add(call, owner, name, archive.read(name))
    return Reply(status=201)


@routes.on("DELETE /")
def delete_all(call: Call, table: str, key: str) -> Reply:
    for file in _existing(call, table, key).values():
        call.store.delete(FILES, file)
    return Reply({"msg": "Deleted"})


@routes.on("DELETE /*")
def delete(call: Call, table: str, key: str, name: str) -> Reply:
    file = _existing(call, table, key).get(name)
    if not file:
        raise ApiError(404, "No matching attachment entry", f"No attachment entry is found for name {name}")
    call.store.delete(FILES, file)
    return Reply({"msg": "Deleted"})


def _owner(call: Call, name: str, key: str) -> str:
    table = open_table(call, name)
    return f"{table.key}/{open_record(call, table, key)[table.id_column]}"


def _files(call: Call, owner: str) -> dict[str, Row]:
    return {file["name"]: file for file in call.store.where(FILES, "owner", owner)}


def _existing(call: Call, table: str, key: str) -> dict[str, Row]:
    if files := _files(call, _owner(call, table, key)):
        return files
    raise ApiError(404, "No attachments", f"No attachment is found for record with id {key}")


def _add(call: Call, owner: str, name: str, data: bytes) -> None:
    if old := _files(call, owner).get(name):
        if str(call.json().get("overwrite")).lower() != "true":
            raise ApiError(409, "Duplicate file name", f"Duplicate file name: {name}")
        call.store.delete(FILES, old)
    call.store.insert(FILES, {"owner": owner, "name": name, "data": data})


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


def _download(call: Call, data: bytes, content_type: str) -> Reply:
    if "json" in call.query:
        return Reply({"data": base64.b64encode(data).decode()})
    return Reply(data, content_type=content_type)


def _content_type(name: str) -> str:
    return mimetypes.guess_type(name)[0] or "application/octet-stream"
