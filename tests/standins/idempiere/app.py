"""Authenticates a request and finds its handler."""

import traceback

from . import auth, control, models, writes
from .call import Call, Routes
from .wire import ApiError, Reply

ROUTES: list[Routes] = [module.routes for module in (control, auth, models, writes)]
PUBLIC = {"POST /api/v1/auth/tokens", "POST /api/v1/auth/refresh", "POST /api/v1/auth/logout", "GET /api/v1/health"}


def answer(call: Call) -> Reply:
    try:
        return _dispatch(call)
    except ApiError as error:
        return error.reply()
    except Exception as error:  # noqa: BLE001
        # The real server also turns whatever it did not expect into a 500.
        traceback.print_exc()
        return ApiError(500, "Server error", repr(error)).reply()


def _dispatch(call: Call) -> Reply:
    settings = call.world.settings
    absent = {"/api/v1/batch": settings.no_batch, "/api/v1/health": settings.no_health}
    if absent.get(call.path) or not any(routes.knows(call.path) for routes in ROUTES):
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
