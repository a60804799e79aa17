"""Serve an installer on the guest's loopback, in place of a release that is not yet published."""

import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import quote

from ..context import Context

_KEPT_AS = "release downloads"


def serve(context: Context, *, path: str, manifests: str) -> dict[str, Any]:
    installer, served = context.path(path), context.kept.setdefault(_KEPT_AS, [])

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path: str) -> str:
            return str(installer)

        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            served.append({"method": self.command, "status": int(code)})

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/{quote(installer.name)}"
    for manifest in context.path(manifests).glob("*.yaml"):
        text = manifest.read_bytes()
        manifest.write_bytes(re.sub(rb"(?<=InstallerUrl:)[^\r\n]*", f" {url}".encode(), text))
    return {"path": url}


def requests(context: Context) -> dict[str, Any]:
    return {"requests": context.kept[_KEPT_AS]}
