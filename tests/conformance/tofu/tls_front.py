"""Serves a sandbox at https://localhost:8443, since the providers speak only TLS.

Usage: tls_front.py CERTIFICATE KEY SANDBOX_ORIGIN. Links in replies are rewritten to point here.
"""

import http.client
import http.server
import ssl
import sys

CERTIFICATE, KEY, SANDBOX = sys.argv[1:]
PUBLIC = "https://localhost:8443"


class Forward(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def forward(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        sandbox = http.client.HTTPConnection(SANDBOX.removeprefix("http://"))
        sandbox.request(self.command, self.path, body or None, dict(self.headers.items()))
        reply = sandbox.getresponse()
        content = reply.read().replace(SANDBOX.encode(), PUBLIC.encode())
        sandbox.close()
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            if name not in ("content-length", "transfer-encoding"):
                self.send_header(name, value.replace(SANDBOX, PUBLIC))
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_POST = do_PATCH = do_DELETE = forward


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128


server = Server(("127.0.0.1", 8443), Forward)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain(CERTIFICATE, KEY)
server.socket = tls.wrap_socket(server.socket, server_side=True)
print("ready", flush=True)
server.serve_forever()
