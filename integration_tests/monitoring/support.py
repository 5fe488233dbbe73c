"""What the tests of status, alerts and watch share."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from integration_tests.pipeline.running import admob

HOOK_SECRET = "T000/B000/hook-secret"


def status_json(destination):
    done = admob("status", "--json", "--destination", destination)
    health = json.loads(done.stdout)
    is_urgent = any(alert.get("is_urgent", True) for alert in health["alerts"])
    assert (done.returncode, health["healthy"]) == ((1, False) if is_urgent else (0, True))
    return health


def codes(report):
    """Of `status --json`, or of a webhook's payload."""
    return [alert["code"] for alert in report["alerts"]]


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        assert (self.path, self.headers["Content-Type"]) == (f"/{HOOK_SECRET}", "application/json")
        self.server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status)
        self.send_header("Location", "/moved")
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def webhook_server(status=200):
    """Has `url`, and `posts`, the payloads that it received."""
    with HTTPServer(("127.0.0.1", 0), _Hook) as server:
        server.status, server.posts = status, []
        server.url = f"http://127.0.0.1:{server.server_port}/{HOOK_SECRET}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
