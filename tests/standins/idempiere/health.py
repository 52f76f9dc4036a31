"""The health check, which takes a key instead of a token."""

from .call import Call, Routes
from .wire import ApiError, Reply

routes = Routes("/api/v1/health")


@routes.on("GET /")
def health(call: Call) -> Reply:
    settings = call.world.settings
    if settings.health_key and call.query.get("key") != settings.health_key:
        raise ApiError(401)
    status, word, database = (503, "DOWN", "disconnected") if settings.health_down else (200, "UP", "connected")
    return Reply({"status": word} | ({"database": database} if call.query.get("db") == "true" else {}), status)
