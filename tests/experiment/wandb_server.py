"""A mock of W&B's server on loopback."""

import gzip
import json
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockServer(ThreadingHTTPServer):
    """`failure` is None, an HTTP status, or "timeout" to accept requests and never respond.

    With `fails_after_init`, the failure applies only after the first run has been created.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), RequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.failure, self.fails_after_init = None, False
        self.bodies, self.uploads = [], []
        self.runs = defaultdict(dict)  # by run id
        self.sweep_config, self.agent_commands = "", []
        self.is_closed = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *details):
        self.is_closed.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients that time out close their connections."""

    def handle_graphql(self, query, variables):
        if "upsertBucket" in query and variables.get("name"):
            self.runs[variables["name"]] |= {
                key: value for key, value in variables.items() if value
            }
        commands = []
        if "agentHeartbeat" in query:
            commands, self.agent_commands = self.agent_commands, []
        files = [
            {"name": name, "uploadUrl": f"{self.url}/upload/{name}"}
            for name in variables.get("files", [])
        ]
        entity = {"id": "1", "name": variables.get("entity") or "lab"}
        project = {"id": "1", "name": variables.get("project"), "entity": entity}
        bucket = {"id": "1", "name": variables.get("name"), "project": project}
        sweep = {"config": self.sweep_config, "runs": {"edges": []}}
        return {
            "viewer": {"id": "1", "entity": "lab", "username": "lab", "teams": {"edges": []}},
            "serverInfo": {"features": []},
            "upsertBucket": {"bucket": bucket | {"displayName": variables.get("displayName")}},
            "upsertView": {"view": {"id": "1", "name": "nw-view-v", "updatedAt": None}},
            "createRunFiles": {"runID": "1", "uploadHeaders": [], "files": files},
            "project": {"sweep": sweep, "artifact": None},
            "createArtifact": {"artifact": {"id": "1", "state": "COMMITTED"}},
            "createAgent": {"agent": {"id": "agent"}},
            "agentHeartbeat": {"agent": {"id": "agent"}, "commands": json.dumps(commands)},
        }

    def handle_file_stream(self, run_id, request):
        run = self.runs[run_id]
        for line in request.get("files", {}).get("wandb-summary.json", {}).get("content", []):
            run["summary"] = json.loads(line)
        for line in request.get("files", {}).get("wandb-history.jsonl", {}).get("content", []):
            run.setdefault("history", []).append(json.loads(line))
        if request.get("complete"):
            run["exit_code"] = request["exitcode"]


class RequestHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, response = self.server, {}
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body
        server.bodies.append(body.decode(errors="replace"))
        failure = None if server.fails_after_init and not server.runs else server.failure
        if failure == "timeout":
            server.is_closed.wait()
            return
        if failure:
            response = {"errors": [{"message": "mock failure"}]}
        elif self.path == "/graphql":
            request = json.loads(body)
            data = server.handle_graphql(request["query"], request.get("variables") or {})
            response = {"data": data}
        elif self.path.endswith("/file_stream"):
            server.handle_file_stream(self.path.split("/")[-2], json.loads(body))
        elif self.path.startswith("/upload/"):
            server.uploads.append(self.path.removeprefix("/upload/"))
        content = json.dumps(response).encode()
        self.send_response(failure or 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_PUT = do_POST

    def log_message(self, *details):
        pass
