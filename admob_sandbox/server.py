"""HTTP/1.1 on loopback: keep-alive, chunked replies, and the faults that need a socket."""

import socket
import socketserver
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from http.server import BaseHTTPRequestHandler
from typing import Any

from admob_sandbox.faults import Answer
from admob_sandbox.messages import Reply
from admob_sandbox.routes import read_request

LARGEST_REQUEST = 10_000_000


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, port: int, answer: Answer, clock: Callable[[], datetime], tls: ssl.SSLContext | None) -> None:
        self.answer, self.clock = answer, clock
        self._connections: set[socket.socket] = set()
        super().__init__(("127.0.0.1", port), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), name="admob-sandbox", daemon=True).start()

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)

    def stop(self) -> None:
        """Closing the open connections also ends any hang."""
        self.shutdown()
        self.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *arguments: Any, **keywords: Any) -> None:
        """Requests are recorded in `Sandbox.requests` instead."""

    def do_GET(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not (length.isdecimal() and len(length) < 20 and int(length) <= LARGEST_REQUEST):
            self.send_error(400, f"Content-Length must be a number up to {LARGEST_REQUEST}")
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = read_request(self.command, self.path, headers, self.rfile.read(int(length)))
        reply = self.server.answer(request)
        if reply.ending in ("drop", "hang"):
            self.close_connection = True
        if reply.ending == "hang":
            self.rfile.read()
            return
        request.status = reply.status
        self._send(reply)

    def do_POST(self) -> None:
        self.do_GET()

    def _send(self, reply: Reply) -> None:
        self.send_response_only(reply.status)
        given = {name.title(): value for name, value in reply.headers.items()}
        framing = {"Connection": "close"} if "Content-Length" in given else {"Transfer-Encoding": "chunked"}
        now = self.date_time_string(self.server.clock().timestamp())
        headers = {"Content-Type": "application/json; charset=UTF-8", "Date": now, **framing, **given}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if "Content-Length" in given:
            self.wfile.writelines(reply.chunks)
            return
        for chunk in filter(None, reply.chunks):
            self._send_chunk(chunk)
        if reply.ending != "drop":
            self._send_chunk(b"")

    def _send_chunk(self, chunk: bytes) -> None:
        self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
