"""Answers one HTTP request with the MIDI inline. It keeps no state and writes no file, so it suits a cloud function.

gunicorn descant_bridge.wsgi:app
"""

from collections.abc import Iterable
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from descant.errors import DescantError
from descant.options import WRITING
from descant.protocol.handler import Event, Handler, encode, error_event, parse_message
from descant_bridge import limits


def make_app(handler: Handler) -> WSGIApplication:
    def app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        status, answer = _respond(handler, environ)
        body = encode(answer).encode()
        headers = {"Content-Type": "application/json", "Content-Length": str(len(body)), "Allow": "POST"}
        start_response(f"{status.value} {status.phrase}", list(headers.items()))
        return [body]

    return app


def _respond(handler: Handler, environ: WSGIEnvironment) -> tuple[HTTPStatus, Event]:
    length = environ.get("CONTENT_LENGTH") or ""
    if environ["REQUEST_METHOD"] != "POST":
        return _refusal(HTTPStatus.METHOD_NOT_ALLOWED, "POST a request as JSON")
    # A foreign page cannot send this type without asking first, and no answer here allows it.
    if environ.get("CONTENT_TYPE", "").partition(";")[0].strip().lower() != "application/json":
        return _refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "the Content-Type must be application/json")
    if not length.isdecimal():
        return _refusal(HTTPStatus.LENGTH_REQUIRED, "the request needs a Content-Length")
    if float(length) > limits.MESSAGE_BYTES:
        return _refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, limits.TOO_LARGE)
    try:
        answer = _gather(handler, parse_message(environ["wsgi.input"].read(int(length))))
    except DescantError as error:
        answer = error_event(None, error)
    return HTTPStatus.OK if answer["event"] == "done" else HTTPStatus.BAD_REQUEST, answer


def _gather(handler: Handler, request: Event) -> Event:
    """The last event, with what `start` said and a list of the takes."""
    if request.get("type") in WRITING and request.get("include") is None:
        request = request | {"include": ["midi"]}
    start, takes = Event(), list[Event]()
    for event in handler.events(request):
        if event["event"] == "start":
            start = event | {"takes": takes}
        elif event["event"] == "take":
            takes.append({name: value for name, value in event.items() if name not in ("event", "id")})
    return start | event if event["event"] == "done" else event


def _refusal(status: HTTPStatus, cause: str) -> tuple[HTTPStatus, Event]:
    return status, error_event(None, DescantError(cause))


app = make_app(Handler())
