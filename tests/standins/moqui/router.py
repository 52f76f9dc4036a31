"""Sends each request to the part of Moqui that would answer it."""

from . import menu, render, rest
from .visit import Visit
from .wire import Refusal, Reply, Request, servlet_error, text_reply
from .world import World


def serve(world: World, request: Request) -> Reply:
    visit = Visit(world, request)
    try:
        reply = route(visit)
    except Refusal as refusal:
        reply = servlet_error(request, refusal.status, str(refusal)) if refusal.status >= 400 else Reply(refusal.status)
        reply.headers |= refusal.headers
    if reply.status == 200:
        reply.body = world.settings["templates"].get(request.path, reply.body)
    request.user = visit.account.name if visit.account else None
    reply.headers |= visit.headers
    return reply


def route(visit: Visit) -> Reply:
    match [name for name in visit.request.path.split("/") if name]:
        case ["rest", "login"] if visit.request.method == "POST":
            return visit.login()
        case ["rest", "logout"] | ["Login", "logout"]:
            return visit.logout()
        case ["Login"]:
            return text_reply("<html><head><title>Login</title></head><body><h1>Sign In</h1></body></html>")
        case ["rest", *names]:
            return rest.serve(visit, names)
        case ["menuData", *names]:
            return menu.serve(visit, names)
        case names:
            return render.serve(visit, names)
