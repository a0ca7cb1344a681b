"""The page's server. It answers only its own page, on this computer, and only with the token."""

import asyncio
import json
import socket
from collections.abc import Callable
from contextlib import suppress
from os import name as system
from pathlib import Path
from secrets import compare_digest, token_urlsafe
from threading import Thread

import uvicorn
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cupcap.errors import CupcapError
from cupcap.workbench.bench import Bench
from cupcap.workbench.work import MAX_REQUEST_BYTES, digest

HOST = "127.0.0.1"
# A browser keeps work under the port, so a restarted server tries for the one that it had.
USUAL_PORTS = range(8729, 8749)

_STATIC = Path(__file__).with_name("static")
_MEDIA = {".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
    " style-src-attr 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "cache-control": "no-store",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def serve(bench: Bench, wanted_port: int | None, on_ready: Callable[[str, str], object]) -> None:
    """Serve until a signal comes. `on_ready` is given the page's address, and another that leads there only once.

    That is the one for a browser's command line, which other users of the computer can read.
    """
    with listen(wanted_port) as listener:
        token, ticket, port = token_urlsafe(24), token_urlsafe(24), listener.getsockname()[1]
        config = uvicorn.Config(
            guarded(application(bench, token), token, ticket, port),
            loop="asyncio",
            http="h11",
            ws="none",
            lifespan="off",
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        on_ready(*(f"http://{HOST}:{port}/?token={each}" for each in (token, ticket)))
        uvicorn.Server(config).run([listener])


def listen(port: int | None) -> socket.socket:
    """Open a port on the loopback interface: the one that is asked for, or else a free one."""
    for each in (*USUAL_PORTS, 0) if port is None else (port,):
        # Only with the protocol named does asyncio send a reply without a delay of 40 ms.
        listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        if system == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with suppress(OSError):
            listener.bind((HOST, each))
            listener.listen()
            return listener
        listener.close()
    raise CupcapError(f"Cannot listen on port {port or 0}. Choose another, or leave the choice to cupcap.")


def guarded(app: ASGIApp, token: str, ticket: str, port: int) -> ASGIApp:
    """Refuse a request from another site, for another host, or without the token.

    The page's address has the token in its query, and all that the page loads has it as the first part of the path.
    A cookie would not do, since a browser sends that to every port.
    """
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
    tickets = [ticket.encode()]

    def answerer(request: Request) -> ASGIApp:
        named = request.headers.getlist("host")
        if len(named) != 1 or named[0].lower() not in hosts:
            return PlainTextResponse("This request is for another host.", 403)
        if any(origin != f"http://{named[0].lower()}" for origin in request.headers.getlist("origin")):
            return PlainTextResponse("This request comes from another site.", 403)
        text = request.scope["path"].removeprefix("/").partition("/")[0] or request.query_params.get("token", "")
        given = text.encode(errors="replace")
        if compare_digest(given, token.encode()):
            return app
        if tickets and compare_digest(given, tickets[0]):
            tickets.clear()
            return RedirectResponse(f"/?token={token}", 303)
        return PlainTextResponse("Open the address that cupcap workbench printed. Your work will be there.", 403)

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await answerer(Request(scope))(scope, receive, send_with_headers)

    return guard


def application(bench: Bench, token: str) -> Starlette:
    """Route the page, its modules and its one call."""
    assets = {path.name: path for path in _STATIC.iterdir() if path.suffix in _MEDIA}
    preloads = "".join(
        f'<link rel="modulepreload" href="/{token}/{name}">'
        for name in assets
        if name.endswith(".js") and name != "widget.js"
    )
    given = digest(repr([*bench.materials.diagrams, *bench.materials.theories]))
    html = (_STATIC / "page.html").read_text(encoding="utf-8").format(token=token, preloads=preloads, given=given)
    warming = [Thread(target=bench.warm_up, daemon=True)]

    async def page(_: Request) -> Response:
        return HTMLResponse(html)

    async def asset(request: Request) -> Response:
        if (path := assets.get(request.path_params["name"])) is None:
            return PlainTextResponse("There is no such file.", 404)
        return Response(path.read_bytes(), media_type=_MEDIA[path.suffix])

    async def warm_up() -> None:
        while warming:
            warming.pop().start()

    async def ask(request: Request) -> Response:
        too_large = PlainTextResponse(f"This is past the workbench's limit of {MAX_REQUEST_BYTES:,} bytes.", 413)
        if int(request.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return too_large
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_REQUEST_BYTES:
                    return too_large
            question = json.loads(body)
        except (ClientDisconnect, RecursionError, ValueError):
            return PlainTextResponse("This request is not JSON.", 400)
        try:
            reply = await asyncio.to_thread(bench.answer, question)
        except CupcapError as error:
            return PlainTextResponse(str(error), 400)
        return Response(json.dumps(reply), media_type="application/json", background=BackgroundTask(warm_up))

    return Starlette(
        routes=[Route("/", page), Route("/{token}/ask", ask, methods=["POST"]), Route("/{token}/{name}", asset)]
    )
