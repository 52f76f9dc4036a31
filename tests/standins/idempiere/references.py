"""The entries of list and table references."""

from . import query, render
from .call import Call, Routes
from .logic import satisfying
from .wire import ApiError, Reply

routes = Routes("/api/v1/reference")


@routes.on("GET /*")
def get_reference(call: Call, key: str) -> Reply:
    store = call.store
    found = store.where("ad_reference", *(("ad_reference_id", int(key)) if key.isdecimal() else ("name", key)))
    if not found:
        raise ApiError(404, "Invalid reference id", f"No match found for AD_Reference_ID: {key}")
    reference, table = found[0], call.dictionary["ad_reference"]
    if reference["validationtype"] == "L":
        entries = query.active(store.where("ad_ref_list", "ad_reference_id", reference["ad_reference_id"]))
        pairs = [{"value": row["value"], "name": row["name"]} for row in sorted(entries, key=lambda row: row["value"])]
        columns = query.named(table, "Name Description Help ValidationType VFormat")
        return Reply(render.record(call, table, reference, columns) | {"reflist": pairs})
    if reference["validationtype"] != "T":
        raise ApiError(501, "References with data validation are not implemented.")
    if not (link := next(iter(store.where("ad_ref_table", "ad_reference_id", reference["ad_reference_id"])), None)):
        raise ApiError(404, "Invalid reference table id", f"No ref table match found for AD_Reference_ID: {key}")
    table = call.dictionary.by_id(link["ad_table_id"])
    names = " ".join(store.get("ad_column", link[end])["columnname"] for end in ("ad_key", "ad_display"))
    columns = query.named(table, f"{names} Value" if link["isvaluedisplayed"] == "Y" else names)
    rows = satisfying(query.search(call, table), link["whereclause"])
    return Reply({"reftable": [render.record(call, table, row, columns) for row in rows]})
