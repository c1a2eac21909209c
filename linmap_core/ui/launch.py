"""Starting the server."""

import os
import socket
from pathlib import Path

from streamlit import net_util
from streamlit.web import cli

from linmap_core.errors import InputError
from linmap_core.files import APP_ROOT
from linmap_core.ui.access import LOOPBACK, READ_ONLY


def serve(studies: list[Path], host: str, port: int | None, read_only: bool | None) -> None:
    if studies:
        from linmap_core.study.library import GIVEN_STUDIES, find_study
        from linmap_core.ui.studies import load

        studies = [find_study(path) for path in studies]
        for path in studies:
            load(path)
        os.environ[GIVEN_STUDIES] = os.pathsep.join(str(path.resolve()) for path in studies)
    if read_only is not None:
        os.environ[READ_ONLY] = "1" if read_only else "0"
    if host in LOOPBACK and READ_ONLY not in os.environ:
        # A private server must not show its studies to a site whose name was pointed at loopback.
        os.environ.setdefault("STREAMLIT_SERVER_ALLOWED_HOSTS", " ".join(LOOPBACK))
    # For its banner and its check of origins, Streamlit would ask Amazon for our public address.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    _check_address(host, port or 0)
    arguments = ["run", str(APP_ROOT / "app.py"), "--server.address", host]
    cli.main(arguments + (["--server.port", str(port)] if port else []), prog_name="streamlit")


def _check_address(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise InputError(
            f"The server cannot listen on {host}, port {port or 'any'} ({error.strerror}). Choose "
            "another --host or --port."
        ) from error
