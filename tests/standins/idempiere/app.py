"""Authenticates a request and finds its handler."""

import traceback

from . import (
    attachments,
    auth,
    batch,
    control,
    health,
    jobs,
    models,
    processes,
    windows,
    workflow,
    writes,
)
from .call import Call, Routes
from .wire import ApiError, Reply

batch_routes = Routes("/api/v1/batch")

ROUTES: list[Routes] = [
    control.routes,
    auth.routes,
    attachments.routes,
    models.routes,
    writes.routes,
    windows.routes,
    processes.routes,
    jobs.routes,
    workflow.routes,
    health.routes,
    batch_routes,
]
PUBLIC = {"POST /api/v1/auth/tokens", "POST /api/v1/auth/refresh", "GET /api/v1/health"}


def answer(call: Call) -> Reply:
    try:
        return _dispatch(call)
    except ApiError as error:
        return error.reply()
    except Exception as error:  # noqa: BLE001
        # The real server also turns whatever it did not expect into a 500.
        traceback.print_exc()
        return ApiError(500, "Server error", repr(error)).reply()


@batch_routes.on("POST /")
def run_batch(call: Call) -> Reply:
    return batch.run(call, answer)


def _dispatch(call: Call) -> Reply:
    settings = call.world.settings
    is_absent = settings.no_batch and call.path == "/api/v1/batch"
    if is_absent or not any(routes.knows(call.path) for routes in ROUTES):
        raise ApiError(404)
    if not call.path.startswith("/_standin/") and f"{call.method} {call.path}" not in PUBLIC:
        call.session = call.world.tokens.verify(call.authorization)
        barred = call.session.role < 0 or call.path.startswith(tuple(settings.barred_paths))
        if barred and not call.path.startswith("/api/v1/auth/"):
            raise ApiError(401)
    for routes in ROUTES:
        if reply := routes.serve(call):
            return reply
    raise ApiError(405)
