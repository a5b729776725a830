"""A proxy on loopback that stands before an MLflow server, and refuses what a test tells it to."""

import http.client
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = f"{self.command} {self.path} {body.decode(errors='replace')}"
        self.server.requests.append(request)
        status, headers, content = self.server.refuse(request) or self._passed_on(body)
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def _passed_on(self, body):
        with closing(http.client.HTTPConnection(self.server.behind)) as server:
            server.request(self.command, self.path, body, dict(self.headers))
            answer = server.getresponse()
            return answer.status, {}, answer.read()

    do_GET = do_POST = do_PUT = _answer

    def log_message(self, *_):
        pass


@contextmanager
def gateway(behind=None, tls=None):
    """Set its `refuse` to a function from a request's text to None or (status, headers, body)."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as proxy:
        proxy.behind, proxy.requests, proxy.refuse = behind, [], lambda _: None
        proxy.address = f"127.0.0.1:{proxy.server_port}"
        if tls:
            proxy.socket = tls.wrap_socket(proxy.socket, server_side=True)
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
