"""A stand-in for the Hugging Face Hub, which answers the requests that huggingface_hub makes."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

ROUTE = re.compile(
    r"/(?:api/)?datasets/(?P<repo>[^/]+/[^/]+)"
    r"(?:/(?P<verb>revision|tree|resolve)/(?P<revision>[^/]+)(?:/(?P<name>.+))?)?"
)
PAGE = 7


class Hub(ThreadingHTTPServer):
    daemon_threads = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commits, self.refs, self.tokens, self.licences = {}, {}, {}, {}
        #: The Authorization header of each request, and the name of each file that was sent.
        self.requests, self.sent = [], []
        #: Files that are refused, as by a mirror that lacks them.
        self.refused = set()

    def push(self, repo, folder, *, token=None, licence=None):
        """Commit the folder's files to `main`, and give the commit."""
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        commit = hashlib.sha1(f"{repo}{len(self.commits)}".encode()).hexdigest()
        self.commits[commit] = {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths}
        self.refs.setdefault(repo, {}).update({"main": commit, commit: commit})
        self.tokens[repo], self.licences[repo] = token, licence
        return commit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, address = self.server, urlsplit(self.path)
        hub.requests.append(given := self.headers["Authorization"])
        repo, verb, revision, name = ROUTE.fullmatch(address.path).groups()
        token = hub.tokens.get(repo)
        if repo not in hub.refs or (token and given != f"Bearer {token}"):
            return self.answer(401, {"X-Error-Code": "RepoNotFound"})
        if not (commit := hub.refs[repo].get(unquote(revision or "main"))):
            return self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        files = hub.commits[commit]
        if verb == "resolve":
            return self.file(commit, unquote(name))
        if verb == "tree":
            at = int(parse_qs(address.query).get("cursor", [0])[0])
            listed = [
                {"type": "file", "path": name, "size": len(content), "oid": etag(content)}
                for name, content in list(files.items())[at : at + PAGE]
            ]
            link = {"Link": f'<{hub.url}{address.path}?cursor={at + PAGE}>; rel="next"'}
            return self.answer(200, link if at + PAGE < len(files) else {}, json.dumps(listed))
        card = {"cardData": {"license": hub.licences[repo]}} if hub.licences[repo] else {}
        return self.answer(200, {}, json.dumps({"id": repo, "sha": commit, **card}))

    do_HEAD = do_GET

    def file(self, commit, name):
        if name in self.server.refused:
            return self.answer(404, {"X-Error-Code": "EntryNotFound"})
        content = self.server.commits[commit][name]
        if self.command == "GET":
            self.server.sent.append(name)
        return self.answer(200, {"X-Repo-Commit": commit, "ETag": f'"{etag(content)}"'}, content)

    def answer(self, status, headers, body=b""):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *args):
        pass


def etag(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


@pytest.fixture
def hub(monkeypatch, settings, tmp_path):
    """Switches Hub links on, and points the client at the stand-in alone."""
    from huggingface_hub import close_session, constants

    server = Hub()
    thread = threading.Thread(target=server.serve_forever, args=[0.01])
    thread.start()
    settings.DELIVERY_HUB = True
    # The client has read the environment by now, so set what it made of it.
    for name, value in {
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_OFFLINE": False,
        "HF_TOKEN_PATH": str(tmp_path / "no-token"),
        "HF_HUB_CACHE": str(tmp_path / "hub-cache"),
    }.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    yield server
    close_session()
    server.shutdown()
    server.server_close()
    thread.join()
