"""The Wine lab's whole network: a file server on loopback that answers while it is online."""

import socket
import threading
from pathlib import Path

from ..context import HOME, Context

_KEPT_AS = "fixture server"


def switch(context: Context, *, online: bool) -> None:
    listener = context.kept.pop(_KEPT_AS, None)
    if listener:
        listener.close()
    listener = socket.create_server(("127.0.0.1", 0))
    context.variables["TIGERSETUP_LAB_FIXTURES"] = f"http://127.0.0.1:{listener.getsockname()[1]}"
    if online:
        context.kept[_KEPT_AS] = listener
        threading.Thread(target=_serve, args=(listener, HOME / "fixtures"), daemon=True).start()
    else:
        listener.close()


def answers(context: Context) -> bool:
    port = int(context.variables["TIGERSETUP_LAB_FIXTURES"].rpartition(":")[2])
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _serve(listener: socket.socket, folder: Path) -> None:
    while True:
        try:
            connection, address = listener.accept()
        except OSError:
            return
        with connection:
            if connection.recv(1, socket.MSG_PEEK):
                _answer(connection, address, folder)


def _answer(connection: socket.socket, address: tuple[str, int], folder: Path) -> None:
    # Imported by the first real request: most machines never get one.
    from http.server import SimpleHTTPRequestHandler

    SimpleHTTPRequestHandler(connection, address, None, directory=folder)  # type: ignore[arg-type]
