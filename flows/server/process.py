"""The Prefect server's process: it serves on an inherited socket until its input closes."""

import os
import socket
import sys
import time
from threading import Thread

from flows.server.connection import STOP_TIMEOUT
from flows.server.prefect_internals import server_app


def main() -> None:
    import uvicorn

    app = server_app(has_ui=os.environ["PREFECT_SERVER_UI_ENABLED"] == "True")
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3))

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        server.should_exit = True
        time.sleep(STOP_TIMEOUT)
        os._exit(1)

    Thread(target=end_with_parent, daemon=True).start()
    server.run([socket.socket(fileno=int(sys.argv[1]))])


if __name__ == "__main__":
    main()
