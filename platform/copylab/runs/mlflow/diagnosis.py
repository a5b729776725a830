"""Saying why a call of MLflow's client failed, and what mends it."""

import os
import re
import socket
import ssl
from collections.abc import Iterator
from http.client import responses

import requests
from mlflow.exceptions import RestException

from copylab.runs.mlflow.target import without_secrets

_UNCHECKED = "set MLFLOW_TRACKING_INSECURE_TLS=true to skip the check"
# OpenSSL's X509_V_ERR_ numbers.
_NOT_YET_VALID, _EXPIRED, _OTHER_HOST, _OTHER_ADDRESS = 9, 10, 62, 64
_NO_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "UNKNOWN_PROTOCOL")
_LOG_IN = "MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD, or MLFLOW_TRACKING_TOKEN"
_ADVICE = {
    401: f"Check {_LOG_IN}",
    403: "Check your permissions on the server",
    500: "The server's log gives the reason",
}
_QUOTED_CHARACTERS = 300


def cause(error: Exception, status: int | None) -> str:
    """`status` is that of the last HTTP response, if there was one."""
    for link in _chain(error):
        if isinstance(link, ssl.SSLError):
            return _tls(link)
    if unanswered := no_answer(error):
        return unanswered
    if status and status >= 400:
        answer = f"the server answered {status} {responses.get(status, '')}".strip()
        if status in _ADVICE:
            return f"{answer}. {_ADVICE[status]}"
        return f"{answer}: {_quoted(error)}" if isinstance(error, RestException) else answer
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"MLflow needs the Python package {error.name} for this store. Install it with pip"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror  # without the path, which would differ for each run
    return _quoted(error)


def no_answer(error: Exception) -> str | None:
    """The cause, if the request got no response at all."""
    for kinds, words in (
        (socket.gaierror, "the server's host name is not known. Check MLFLOW_TRACKING_URI"),
        (
            (TimeoutError, requests.Timeout),
            "the server does not answer in time. If it is only slow, set "
            "MLFLOW_HTTP_REQUEST_TIMEOUT to more seconds",
        ),
        (
            ConnectionResetError,
            "the server does not answer, and closes the connection. If it uses TLS, "
            "MLFLOW_TRACKING_URI must start with https://",
        ),
        ((ConnectionError, requests.ConnectionError), "the server does not answer"),
    ):
        if any(isinstance(link, kinds) for link in _chain(error)):
            return words
    return None


def _tls(error: ssl.SSLError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        if error.verify_code in (_EXPIRED, _NOT_YET_VALID):
            state = "has expired" if error.verify_code == _EXPIRED else "is not valid yet"
            return f"the server's TLS certificate {state}. Have it renewed, or {_UNCHECKED}"
        if error.verify_code in (_OTHER_HOST, _OTHER_ADDRESS):
            return (
                "the server's TLS certificate is for another host name. Use that name in "
                f"MLFLOW_TRACKING_URI, or {_UNCHECKED}"
            )
        return (
            f"the server's TLS certificate is not trusted ({error.verify_message}). Set "
            "MLFLOW_TRACKING_SERVER_CERT_PATH to the file of that certificate or of its issuer"
        )
    reason = getattr(error, "reason", None) or "the connection was closed"
    if reason in _NO_TLS:
        return "the server does not use TLS on this port. Start MLFLOW_TRACKING_URI with http://"
    return (
        f"the TLS connection failed ({reason}). Check the files that "
        "MLFLOW_TRACKING_SERVER_CERT_PATH and MLFLOW_TRACKING_CLIENT_CERT_PATH name. "
        "Some servers need the second"
    )


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """MLflow, requests and urllib3 each wrap the error of the layer below."""
    seen: list[BaseException] = []
    waiting = [error]
    while waiting:
        if (link := waiting.pop()) is not None and link not in seen:
            seen.append(link)
            waiting += [link.__cause__, link.__context__]
            yield link


def _quoted(error: Exception) -> str:
    text = str(error)
    for name, value in os.environ.items():
        if re.search("PASSWORD|TOKEN$|SECRET|_KEY$|CONNECTION_STRING", name) and len(value) > 3:
            text = text.replace(value, "…")
    text = without_secrets(text, os.environ.get("MLFLOW_TRACKING_URI", ""))
    # An artifact store's URL can hold a password or a signature too, and a header can be echoed.
    text = re.sub(r"(?<=://)\S*@|(?<=[\w/])\?\S+|(?<=Basic |earer )[\w+/=.-]{8,}", "…", text)
    return " ".join(text.split())[:_QUOTED_CHARACTERS].rstrip(".") or type(error).__name__
