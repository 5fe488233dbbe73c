"""Catches the address to which Google sends the browser after consent: on a loopback port, or pasted by the user."""

import os
import queue
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

from admob_pipeline.common.child import SECRET_PREFIXES
from admob_pipeline.common.errors import AdmobError

WAIT_SECONDS = 15 * 60


class Redirect(ThreadingHTTPServer):
    """Accepts only the answer that carries `state`, so other requests and old browser tabs change nothing."""

    allow_reuse_port = False

    def __init__(self, port: int, state: str) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise AdmobError(f"Can't listen on port {port} for the browser's return: {error.strerror}.") from None
        self._state = state
        # None says that the user pasted only wrong addresses, and can paste no more.
        self.answers = queue.Queue[dict[str, str] | None]()

    def answer_in(self, address: str) -> dict[str, str] | None:
        """The query of an address that ends this login. A pasted one may be in quotes."""
        _, _, after_path = address.strip().strip("'\"<>").partition("?")
        query = dict(parse_qsl(after_path.partition("#")[0]))
        is_answer = query.get("state") == self._state and ("code" in query or "error" in query)
        return query if is_answer else None

    def wait(self, url_to_open: str | None, say: Callable[..., None]) -> dict[str, str]:
        """The query of the answer, by whichever way it comes first."""
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        try:
            if url_to_open:
                _open_browser(url_to_open)
            threading.Thread(target=self._read_pastes, args=(say,), daemon=True).start()
            if answer := self.answers.get(timeout=WAIT_SECONDS):
                return answer
            raise AdmobError("The input ended without the right address. Run the login again.")
        except queue.Empty:
            raise AdmobError(f"No consent came within {WAIT_SECONDS // 60} minutes. Run the login again.") from None
        finally:
            self.shutdown()

    def _read_pastes(self, say: Callable[..., None]) -> None:
        has_pasted = False
        # Unbuffered, because Python can't exit while a thread waits inside sys.stdin.
        with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as lines:
            for line in filter(bytes.strip, lines):
                has_pasted = True
                if answer := self.answer_in(line.decode(errors="replace")):
                    self.answers.put(answer)
                    return
                say("That isn't the address that this login ended on. It has `state=` in it, and `code=` or `error=`.")
        if has_pasted:  # With no input at all, the browser may still come back.
            self.answers.put(None)


def _open_browser(url: str) -> None:
    """The browser inherits this process's environment, so secrets are taken out of that first."""
    for variable in list(os.environ):
        if variable.startswith(SECRET_PREFIXES):
            del os.environ[variable]
    webbrowser.open(url)


class _Handler(BaseHTTPRequestHandler):
    server: Redirect

    def do_GET(self) -> None:
        if not (answer := self.server.answer_in(self.path)):
            self.send_error(404, "Not this login")
            return
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"You can close this tab. The terminal shows how the login went.\n")
        self.server.answers.put(answer)

    def log_message(self, *arguments: Any) -> None:
        """The address holds the authorization code."""
