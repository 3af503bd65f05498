"""Who may connect: programs on this computer and the bridge's own page, and others only with the token."""

import hmac
import re
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import parse_qs

from websockets import Request

_LOOPBACK_HOST = re.compile(r"(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(:\d+)?")


@dataclass(frozen=True)
class Access:
    token: str | None = None
    origins: frozenset[str] = frozenset()  # foreign pages that may connect
    remote: bool = False  # whether it listens beyond loopback
    shares_library: bool = False  # with those who need the token

    def refusal(self, request: Request, peer: str, socket: bool) -> str | None:
        """Why a request is turned away, if it is. The page's files are no secret, so only a socket needs the token."""
        host, origin = (",".join(request.headers.get_all(name)).lower() for name in ("Host", "Origin"))
        # A page whose own name was made to resolve to this computer is told apart by its Host.
        loopback = _LOOPBACK_HOST.fullmatch(host)
        local = loopback and ip_address(peer).is_loopback
        if not local and not self.remote:
            return "Descant answers only at 127.0.0.1 and localhost. To change that, start it with --host."
        own = ["", f"http://{host}"]
        if loopback:
            own += [f"http://{name}{loopback[1] or ''}" for name in ("localhost", "127.0.0.1")]
        if origin not in own and origin not in self.origins:
            return "Descant does not answer pages from this origin. To let one in, start it with --allow-origin."
        if socket and not (local and origin in own) and not self._has_token(request):
            return "The token is missing or wrong. Add ?token=... to the address, as descant serve printed it."
        return None

    def trusts(self, request: Request, peer: str) -> bool:
        """With the library. The token alone opens the model, and not what the musician kept."""
        return self.shares_library or not Access().refusal(request, peer, socket=True)

    def _has_token(self, request: Request) -> bool:
        offered = parse_qs(request.path.partition("?")[2]).get("token", [])[:1]
        offered += [value.removeprefix("Bearer ") for value in request.headers.get_all("Authorization")]
        wanted = (self.token or "").encode()
        return bool(wanted) and any(hmac.compare_digest(text.encode(errors="replace"), wanted) for text in offered)
