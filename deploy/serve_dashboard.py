"""Serves the dashboard's one file, at the HOST:PORT in the variable LISTEN.

Python's own file server would also list the folder, and would answer any web site that pointed its name at 127.0.0.1.
"""

import os
import re
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
NOT_WRITTEN_YET = (
    "There is no dashboard until a sync has built the marts. `docker compose logs` shows how that is going"
)


class DashboardServer(ThreadingHTTPServer):
    def __init__(self, host: str, port: int, page: Path) -> None:
        super().__init__((host, port), Handler)
        self.page = page


class Handler(BaseHTTPRequestHandler):
    server: DashboardServer

    def do_GET(self) -> None:
        if not LOOPBACK_HOST.fullmatch(self.headers.get("Host", "")):
            self.send_error(HTTPStatus.FORBIDDEN, explain="Open the dashboard as localhost or 127.0.0.1")
        elif self.path.partition("?")[0] != "/":
            self.send_error(HTTPStatus.NOT_FOUND)
        elif not self.server.page.exists():
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, explain=NOT_WRITTEN_YET)
        else:
            self._send_page(self.server.page.read_bytes())

    def _send_page(self, content: bytes) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(content)


if __name__ == "__main__":
    host, _, port = os.environ["LISTEN"].rpartition(":")
    DashboardServer(host, int(port), Path(sys.argv[1])).serve_forever()
