"""A real RFC 3161 authority, `openssl ts`, and a proxy in front of it. Both are on loopback."""

import select
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.utils import timezone

from tests.needs import missing

PEM = serialization.Encoding.PEM
CONFIG = """\
[tsa]
default_tsa = ours
[ours]
serial = serial
signer_cert = clock.pem
signer_key = clock.key
signer_digest = sha256
default_policy = 1.2.3.4.1
digests = sha256
ess_cert_id_alg = sha256
"""
IS_AUTHORITY = x509.BasicConstraints(ca=True, path_length=None)
SIGNS = x509.KeyUsage(True, *[False] * 8)


def issue(name, extension, *, issuer=None, key=None, days=(-1, 30)):
    """A key and its certificate, signed by the pair `issuer` or by itself."""
    key, now = key or ec.generate_private_key(ec.SECP256R1()), timezone.now()
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    builder = x509.CertificateBuilder(
        issuer[1].subject if issuer else subject,
        subject,
        key.public_key(),
        x509.random_serial_number(),
        *(now + timedelta(days=each) for each in days),
    )
    signer = issuer[0] if issuer else key
    return key, builder.add_extension(extension, critical=True).sign(signer, hashes.SHA256())


class _Quiet(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass


class _Stamp(_Quiet):
    def do_POST(self):
        query = self.rfile.read(int(self.headers["Content-Length"]))
        if self.server.status != 200:
            self.send_error(self.server.status)
            return
        (self.server.folder / "query").write_bytes(query)
        command = ["openssl", "ts", "-reply", "-config", "tsa.cnf", "-queryfile", "query"]
        done = subprocess.run(command, cwd=self.server.folder, capture_output=True, check=True)
        reply = self.server.alter(done.stdout)
        self.send_response(200)
        self.send_header("Content-Type", "application/timestamp-reply")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)


class _Tunnel(_Quiet):
    def do_CONNECT(self):
        self.server.asked.append(self.path)
        with socket.create_connection(self.server.target) as far:
            self.send_response(200)
            self.end_headers()
            other = {far: self.connection, self.connection: far}
            while ready := select.select(list(other), [], [], 10)[0]:
                if not (data := ready[0].recv(65536)):
                    break
                other[ready[0]].sendall(data)


@contextmanager
def _running(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def timestamps(folder):
    """At `url`, over HTTPS under the private authority in `ca_bundle`. `root` vouches for it."""
    if not shutil.which("openssl"):
        missing("openssl is not on PATH")
    root = issue("Our clock's root", IS_AUTHORITY)
    usage = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.TIME_STAMPING])
    key, certificate = issue("Our clock", usage, issuer=root)
    secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "clock.key").write_bytes(secret)
    (folder / "clock.pem").write_bytes(certificate.public_bytes(PEM))
    (folder / "serial").write_text("01\n")
    (folder / "tsa.cnf").write_text(CONFIG)
    private, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    private.issue_cert("127.0.0.1").configure_cert(tls)
    private.cert_pem.write_to_path(folder / "https.pem")
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Stamp)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.folder, server.status, server.alter = folder, 200, bytes
    server.root, server.ca_bundle = root[1], str(folder / "https.pem")
    server.url = f"https://127.0.0.1:{server.server_port}/"
    with _running(server):
        yield server


def proxy(target):
    """Tunnels to the server `target` alone, and notes in `asked` what it was asked for."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Tunnel)
    server.target, server.asked = target.server_address, []
    return _running(server)
