"""`web_fetch`, against servers on loopback; and its guard as a function, with no socket."""

import gzip
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
import typst

from pipeline.sessions.tools.toolbox import Refusal
from pipeline.sessions.tools.web_guard import addresses
from tests.sessions.outside.acting import outcomes, prepare
from tests.sessions.studio import published

PAGE = """<title>Tide tables</title><script>track()</script><p>Spring tides at Sète reach 4.7 metres.
See <a href="../neaps">the neaps</a>.</p>"""


class Site(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.asked.append((self.headers["host"], self.path))
        status, headers, body = self.server.pages.get(self.path, (404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for _ in range(100 * (self.path == "/slow")):
            self.wfile.write(b"x")
            time.sleep(0.1)
        self.wfile.write(body)


@contextmanager
def serving(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as site:
        site.pages, site.asked, site.host = {}, [], f"localhost:{site.server_port}"
        site.handle_error = lambda *_: None
        if tls:
            site.socket = tls.wrap_socket(site.socket, server_side=True)
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()


@pytest.fixture
def sites():
    with serving() as one, serving() as other:
        yield one, other


def page(kind, body, **headers):
    return 200, {"content-type": kind, **{key.replace("_", "-"): it for key, it in headers.items()}}, body


def fetch(url):
    return "web_fetch", {"url": url}


def test_pages_are_read_cited_and_replayed(studio, server, sites):
    site, _ = sites
    site.pages = {
        "/old": (301, {"location": "/sea/tides.html?year=next"}, b""),
        "/sea/tides.html?year=next": page("text/html; charset=windows-1252", PAGE.encode("cp1252")),
        "/paper": page("application/octet-stream", typst.compile(b"The harbour silts up in winter.")),
        "/notes": page("text/plain; charset=utf-8", "潮汐 notes".encode()),
    }
    base = f"http://{site.host}"
    url = f"{base}/sea/tides.html?year=next"
    prepare(studio, server, "web_fetch", web={"allow": [site.host]})
    steps = [fetch(f"{base}/{name}") for name in ("old", "paper", "notes")]
    html, pdf, text = outcomes(studio, server, *steps, text=f"Spring tides reach 4.7 metres.^[{url}]")
    assert all(part in html for part in (f"^[{url}]", "Sète", f"[the neaps]({base}/neaps)"))
    assert "track()" not in html
    assert "The harbour silts up in winter." in pdf
    assert "潮汐 notes" in text
    assert {host for host, _ in site.asked} == {site.host}
    assert "4.7 metres" in published(studio)
    assert f"Tide tables ({url})" in published(studio)
    site.asked.clear()
    studio.run("build", "--locked", "--strict")
    assert not site.asked


def test_a_host_that_is_not_allowed_is_never_reached(studio, server, sites):
    allowed, other = sites
    allowed.pages = {"/away": (302, {"location": f"http://{other.host}/"}, b"")}
    prepare(studio, server, "web_fetch", web={"allow": [allowed.host]})
    urls = [f"http://{other.host}/", f"http://{allowed.host}/away", f"http://127.0.0.1:{other.server_port}/"]
    assert all("is a private address" in it for it in outcomes(studio, server, *map(fetch, urls)))
    prepare(studio, server, "web_fetch")
    assert "is a private address" in outcomes(studio, server, fetch(f"http://{allowed.host}/"))[0]
    assert (allowed.asked, other.asked) == ([(allowed.host, "/away")], [])


@pytest.mark.needs("openssl")
def test_a_certificate_is_checked_against_the_name(studio, server, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=tides -addext subjectAltName=DNS:localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    prepare(studio, server, "web_fetch", web={"allow": ["localhost", "127.0.0.1"]})
    with serving(tls) as site:
        site.pages = {"/": page("text/plain", b"Sealed words.")}
        steps = fetch(f"https://{site.host}/"), fetch(f"https://127.0.0.1:{site.server_port}/")
        named, other = outcomes(studio, server, *steps, env={"SSL_CERT_FILE": str(certificate)})
    assert "Sealed words." in named
    assert "CERTIFICATE_VERIFY_FAILED" in other


def test_what_cannot_be_read_is_explained(studio, server, sites):
    site, _ = sites
    site.pages = {
        "/round": (302, {"location": "/round"}, b""),
        "/large": page("text/plain", gzip.compress(bytes(21_000_000)), content_encoding="gzip"),
        "/slow": page("text/plain", b""),
        "/film": page("video/mp4", b"x"),
        "/broken": page("application/pdf", b"%PDF-1.7 and no more"),
    }
    prepare(studio, server, "web_fetch", web={"allow": ["LocalHost"], "seconds": 3})
    for expected in (
        {"round": "more than 5 times", "large": "limit of 20 MB", "slow": "within 3 seconds"},
        {"film": "video/mp4", "gone": "404", "broken": "damaged"},
    ):
        found = outcomes(studio, server, *(fetch(f"http://{site.host}/{name}") for name in expected))
        for words, result in zip(expected.values(), found, strict=True):
            assert words in result


PRIVATE = """0.0.0.0 127.0.0.1 127.9.9.9 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.9
198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fc00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1
64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_one_private_address_among_a_name_s_refuses_it(address):
    url = httpx2.URL("https://tides.example/")
    with pytest.raises(Refusal, match="private"):
        addresses(url, ["tides.example:80", "example"], lambda _: ["93.184.215.14", address])
    assert addresses(url, ["Tides.Example:443"], lambda _: [address]) == [address]


@pytest.mark.parametrize("host", ["2130706433", "0x7f.1", "127.1", "localhost.", "[::ffff:7f00:1]"])
def test_no_spelling_goes_round_the_resolver(host):
    with pytest.raises(Refusal, match="private"):
        addresses(httpx2.URL(f"http://{host}/"), [], lambda _: ["127.0.0.1"])


@pytest.mark.parametrize(
    "url", ["file:///notes.txt", "ftp://a.example/", "a.example", "http://u:p@a.example"]
)
def test_only_plain_web_addresses_are_looked_up(url):
    with pytest.raises(Refusal):
        addresses(httpx2.URL(url), ["a.example"], pytest.fail)


def test_public_addresses_pass():
    public = ["93.184.215.14", "2606:2800:21f::1", "64:ff9b::5db8:d70e"]
    assert addresses(httpx2.URL("https://潮汐.example/"), [], lambda _: public) == public
