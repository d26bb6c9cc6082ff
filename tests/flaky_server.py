"""A web server on this machine that fails when it is told to."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

COMMIT = "c" * 40


@contextmanager
def serving(folder, faults):
    """Yields its address. Each GET takes the first of `faults`: a status, "hang up", "cut", or None for no fault."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            match faults.pop(0) if faults else None:
                case None:
                    super().do_GET()
                case int(status):
                    self.send_error(status)
                case "cut":
                    self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 6\r\n\r\nhel")

        def end_headers(self):
            self.send_header("X-Repo-Commit", COMMIT)  # Hugging Face's library asks for these two.
            self.send_header("ETag", "tag")
            super().end_headers()

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
