"""Which addresses `web_fetch` may connect to."""

import socket
from collections.abc import Callable, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

from pipeline.sessions.tools.toolbox import Refusal

Resolver = Callable[[str], list[str]]

_PORTS = {"http": 80, "https": 443}
_UNICAST = ip_network("2000::/3")
_TRANSLATED = ip_network("64:ff9b::/96")  # how a network with only IPv6 reaches IPv4
# Not every Python knows the first three to be special; the last is Azure's host agent.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2002::/16", "168.63.129.16/32")))


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _TRANSLATED:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _UNICAST:  # which leaves out every other way to wrap an IPv4 address
            return False
    return address.is_global and not address.is_multicast and not any(address in it for it in _SPECIAL)


def look_up(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def addresses(url: httpx2.URL, allowed: Iterable[str], resolve: Resolver = look_up) -> list[str]:
    """Where to connect. What is judged is what the name resolves to, so its spelling makes no difference."""
    if url.scheme not in _PORTS or not url.host:
        raise Refusal("only http:// and https:// addresses can be fetched")
    if url.userinfo:
        raise Refusal("an address may not hold a user name or a password")
    if (port := url.port or _PORTS[url.scheme]) > 65535:
        raise Refusal(f"there is no port {port}")
    host = url.raw_host.decode("ascii")
    try:
        found = list(dict.fromkeys(resolve(host)))
    except (OSError, UnicodeError):
        raise Refusal(f"there is no host named {host}") from None
    names = {f"[{it}]" if ":" in it else it.lower().rstrip(".") for it in (host, url.host)}
    if not {it.lower() for it in allowed}.isdisjoint({*names, *(f"{name}:{port}" for name in names)}):
        return found
    if not all(is_public(ip_address(address)) for address in found):
        raise Refusal(f"{host} is a private address, and `web: allow:` in the settings does not list it")
    return found
