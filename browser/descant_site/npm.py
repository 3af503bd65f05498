"""Fetches from the npm registry as npm itself would, by the user's settings, with no need of Node."""

import os
import re
import ssl
from base64 import b64encode
from collections.abc import Mapping
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

from descant import DescantError

_REGISTRY = "https://registry.npmjs.org/"
_PREFIX = "npm_config_"
_SCHEMES = {"_auth": "Basic", "_authToken": "Bearer"}
_TIMEOUT = 60  # seconds of silence


def npm_tarball(name: str, version: str) -> bytes:
    settings = _settings()
    proxy, host = settings.get("https-proxy") or settings.get("proxy"), "the registry"
    try:
        registry = urlsplit(settings.get("registry", _REGISTRY).rstrip("/"))
        login, _, host = registry.netloc.rpartition("@")
        place = f"//{host}{registry.path}/{name}/-/{name}-{version}.tgz"
        request = Request(f"{registry.scheme}:{place}")
        if authorization := _authorization(place, login, settings):
            request.add_unredirected_header("Authorization", authorization)
        opener = build_opener(
            ProxyHandler({"http": proxy, "https": proxy} if proxy else None),
            HTTPSHandler(context=ssl.create_default_context(cafile=settings.get("cafile"))),
        )
        with opener.open(request, timeout=_TIMEOUT) as response:
            return bytes(response.read())
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, HTTPError):
            error.close()
        cause = getattr(error, "reason", error)
        raise DescantError(f"{host}: {cause} (check the connection and npm's settings)") from None


def _authorization(place: str, login: str, settings: Mapping[str, str]) -> str | None:
    for key, secret in settings.items():
        scope, _, field = key.rpartition(":")
        if field in _SCHEMES and scope and place.startswith(f"{scope.rstrip('/')}/"):
            return f"{_SCHEMES[field]} {secret}"
    return f"Basic {b64encode(unquote(login).encode()).decode()}" if login else None


def _settings() -> dict[str, str]:
    """The user's .npmrc, then this folder's, then the environment."""
    names = (name for name in os.environ if name.lower().startswith(_PREFIX))
    overrides = {name[len(_PREFIX) :].lower().replace("_", "-"): os.environ[name] for name in names}
    settings = {}
    for path in (Path(overrides.get("userconfig", Path.home() / ".npmrc")), Path(".npmrc")):
        text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
        for key, value in re.findall(r"^[ \t]*([^#;=\s]+)[ \t]*=(.*)", text, re.MULTILINE):
            settings[key] = os.path.expandvars(re.split(r"\s[#;]", value)[0].strip().strip("\"'"))
    return {key: value for key, value in (settings | overrides).items() if value not in ("", "null", "false")}
