"""As much of the Hugging Face Hub as its client needs to push and fetch, in memory and on loopback."""

import json
import re
from base64 import b64decode
from dataclasses import dataclass, field
from hashlib import sha1, sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

TOKEN = "hf_stand_in"


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {".gitattributes": b"*.safetensors filter=lfs"}})

    @property
    def head(self):
        return list(self.commits)[-1]

    @property
    def files(self):
        return self.commits[self.head]

    def commit(self, files):
        self.commits[sha1(self.head.encode()).hexdigest()] = self.files | files


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.large, self.requests = {}, {}, []


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self.path)
        status, content, headers = self.route(urlsplit(self.path).path, body)
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass

    def route(self, path, body):
        hub, known = self.server, self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if self.command == "PUT":
            hub.large[sha256(body).hexdigest()] = body
            return 200, {}, {}
        if self.command == "POST" and not known:
            return 401, {"error": "Invalid username or password."}, {}
        if path == "/api/validate-yaml":
            return 200, {}, {}
        if path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked['organization']}/{asked['name']}"
            status = 409 if name in hub.repositories else 200
            hub.repositories.setdefault(name, Repository(asked.get("visibility") == "private"))
            return status, {"url": f"{hub.url}/{name}"}, {}
        if path.endswith("/info/lfs/objects/batch"):
            upload = {"actions": {"upload": {"href": f"{hub.url}/large"}}}
            return 200, {"objects": [item | upload for item in json.loads(body)["objects"]]}, {}

        parts = re.fullmatch(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(\w+)/([^/]+)/?(.*))?", path)
        name, action, revision, file = parts.groups()
        repository = hub.repositories.get(name)
        if not repository or (repository.private and not known):
            return 404, {}, {"X-Error-Code": "RepoNotFound"}
        commit = repository.head if revision in (None, "main") else revision
        if (files := repository.commits.get(commit)) is None:
            return 404, {}, {"X-Error-Code": "RevisionNotFound"}
        if action == "resolve":
            if file not in files:
                return 404, {}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}
            return 200, files[file], {"X-Repo-Commit": commit, "ETag": sha1(files[file]).hexdigest()}
        if action == "tree":
            rows = [{"type": "file", "path": k, "size": len(v), "oid": sha1(v).hexdigest()} for k, v in files.items()]
            return 200, rows, {}
        if action == "preupload":
            paths = [item["path"] for item in json.loads(body)["files"]]
            modes = {path: "lfs" if path.endswith(".safetensors") else "regular" for path in paths}
            return 200, {"files": [{"path": k, "uploadMode": v, "shouldIgnore": False} for k, v in modes.items()]}, {}
        if action == "commit":
            _, *added = (json.loads(line)["value"] for line in body.splitlines())
            repository.commit(
                {a["path"]: hub.large[a["oid"]] if "oid" in a else b64decode(a["content"]) for a in added}
            )
            return 200, {"commitUrl": f"{hub.url}/{name}/commit/{repository.head}", "commitOid": repository.head}, {}
        siblings = [{"rfilename": file} for file in files]
        return 200, {"id": name, "sha": commit, "private": repository.private, "siblings": siblings}, {}
