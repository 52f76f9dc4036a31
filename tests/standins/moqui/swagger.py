"""The Swagger 2.0 document of `/rest/s1/mantle`. Like Moqui's, it has nulls and no operation ids."""

import re

from .definitions import ENTITIES, SERVICES, Parameter, parameters, short
from .resources import ROUTES
from .wire import Row

TYPES = {
    "Integer": "integer",
    "Long": "integer",
    "BigDecimal": "number",
    "Boolean": "boolean",
    "List": "array",
    "Set": "array",
    "Map": "object",
}
FORMATS = {"Integer": "int32", "Long": "int64", "Timestamp": "date-time"}
ERRORS = {
    "401": "Authentication required",
    "403": "Access Forbidden (no authz)",
    "429": "Too Many Requests (tarpit)",
    "500": "General Error",
}
PAGING = {
    "pageIndex": Parameter("Integer"),
    "pageSize": Parameter("Integer"),
    "orderByField": Parameter(),
    "pageNoLimit": Parameter(),
}


def document(origin: str) -> Row:
    definitions: Row = {}
    paths = {
        path: {method: operation(path, method, name, definitions) for method, name in methods.items()}
        for path, methods in ROUTES.items()
    }
    return {
        "swagger": "2.0",
        "info": {
            "title": "Mantle USL REST API",
            "version": "1.2.0",
            "description": "Business services and entity operations.",
        },
        "host": origin.removeprefix("http://"),
        "basePath": "/rest/s1/mantle",
        "schemes": ["http"],
        "securityDefinitions": {
            "basicAuth": {"type": "basic", "description": "HTTP Basic Authentication"},
            "api_key": {"type": "apiKey", "name": "api_key", "in": "header", "description": "HTTP Header api_key"},
        },
        "consumes": ["application/json", "multipart/form-data"],
        "produces": ["application/json"],
        "tags": [{"name": name, "description": name} for name in ("parties", "products", "orders")],
        "paths": paths,
        "definitions": definitions,
    }


def operation(path: str, method: str, name: str, definitions: Row) -> Row:
    def reference(title: str, fields: dict[str, Parameter]) -> Row:
        definitions[title] = schema(fields)
        return {"$ref": f"#/definitions/{title}"}

    keys, inputs = re.findall(r"{(\w+)}", path), parameters(name)
    verb, _, noun = name.partition("#")
    responses: Row = {status: {"description": text} for status, text in ERRORS.items()}
    if name in SERVICES:
        body_title, summary = name.replace("#", "") + ".In", f"{short(verb)} {noun}"
        result = reference(name.replace("#", "") + ".Out", parameters(name, "out"))
        query = {n: p for n, p in inputs.items() if n not in keys and p.type not in ("List", "Map")}
    else:
        entity = ENTITIES[short(name)]
        body_title, summary = entity.alias, f"{verb} {short(name)}"
        result = (
            reference(f"{entity.alias}.PK", {key: inputs[key] for key in entity.keys})
            if verb == "create"
            else reference(entity.alias, inputs)
        )
        result = {"type": "array", "items": result} if verb == "list" else result
        query = PAGING | {n: p for n, p in inputs.items() if n not in keys} if verb == "list" else {}
        responses["404"] = {"description": "Value Not Found"}
    listed: list[Row] = [
        {"name": key, "in": "path", "required": True, "type": "string", "description": None} for key in keys
    ]
    if method in ("post", "put", "patch"):
        # The body repeats the path's parameters, and may call them required.
        listed.append({"name": "body", "in": "body", "required": True, "schema": reference(body_title, inputs)})
    else:
        listed += [
            {
                "name": n,
                "in": "query",
                "required": False,
                "type": TYPES.get(p.type, "string"),
                "format": FORMATS.get(p.type, ""),
                "description": None,
            }
            for n, p in query.items()
        ]
    if verb not in ("update", "delete"):
        responses["200"] = {"description": "Success", "schema": result}
    return {
        "tags": [path.split("/")[1]],
        "summary": summary,
        "description": None,
        "security": [{"basicAuth": []}, {"api_key": []}],
        "parameters": listed,
        "responses": responses,
    }


def schema(fields: dict[str, Parameter]) -> Row:
    properties: Row = {}
    for name, field in fields.items():
        optional = {"format": FORMATS.get(field.type), "default": field.default}
        properties[name] = {"type": TYPES.get(field.type, "string")} | {k: v for k, v in optional.items() if v}
    required = [name for name, field in fields.items() if field.required]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})
