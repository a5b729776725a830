"""A failed connection is reported by its cause, and the variable that it names mends it."""

import ipaddress
import ssl
from datetime import UTC, datetime, timedelta

import pytest

from gateway import gateway
from support import write

pytestmark = pytest.mark.slow  # they import MLflow

TRUST, SKIP = "MLFLOW_TRACKING_SERVER_CERT_PATH", "MLFLOW_TRACKING_INSECURE_TLS"


def self_signed(address="127.0.0.1", days_left=1):
    """A server's TLS context. Its certificate is in server.pem."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives import serialization as saved
    from cryptography.hazmat.primitives.asymmetric import ec

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    end = datetime.now(UTC) + timedelta(days_left)
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))])
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, end - timedelta(9), end)
    certificate = draft.add_extension(names, critical=False).sign(key, hashes.SHA256())
    secret = key.private_bytes(saved.Encoding.PEM, saved.PrivateFormat.PKCS8, saved.NoEncryption())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(
        write("server.pem", certificate.public_bytes(saved.Encoding.PEM)), write("key.pem", secret)
    )
    return context


@pytest.fixture
def failure(monkeypatch):
    """Why a server cannot be asked, or None if it can."""
    from mlflow import MlflowClient

    from copylab.runs.mlflow.calls import Caller, Failure

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "5")

    def ask(scheme, tls=None, answer=(200, {}, b"{}")):
        with gateway(tls=tls) as server:
            server.refuse = lambda _: answer
            monkeypatch.setenv("MLFLOW_TRACKING_URI", f"{scheme}://ada:s3cret@{server.address}")
            try:
                Caller(None)(MlflowClient().search_experiments)
            except Failure as failed:
                return str(failed)
        return None

    return ask


def test_a_self_signed_certificate(failure, monkeypatch):
    tls = self_signed()
    cause = failure("https", tls)
    assert "TLS certificate is not trusted (self" in cause
    assert TRUST in cause
    monkeypatch.setenv(TRUST, "server.pem")
    assert failure("https", tls) is None


@pytest.mark.filterwarnings("ignore:Unverified HTTPS request")
@pytest.mark.parametrize(
    ("flaw", "words"),
    [({"days_left": -1}, "has expired"), ({"address": "127.0.0.2"}, "is for another host name")],
)
def test_a_trusted_certificate_with_a_flaw(failure, monkeypatch, flaw, words):
    tls = self_signed(**flaw)
    monkeypatch.setenv(TRUST, "server.pem")
    cause = failure("https", tls)
    assert f"TLS certificate {words}" in cause
    assert f"{SKIP}=true" in cause
    monkeypatch.delenv(TRUST)
    monkeypatch.setenv(SKIP, "true")
    assert failure("https", tls) is None


def test_http_to_a_port_with_tls(failure):
    assert "must start with https://" in failure("http", self_signed())


def test_a_refused_login_names_the_variables_and_quotes_nothing(failure):
    cause = failure("http", answer=(401, {}, b"Wrong: Basic YWRhOnMzY3JldA=="))
    assert cause.startswith("the server answered 401 Unauthorized. Check MLFLOW_TRACKING_USERNAME")
    assert "YWRh" not in cause


def test_no_secret_is_quoted(failure, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", "t0ken.value")
    said = "t0ken.value s3cret Basic YWRhOnMzY3JldA== ftp://bo:pw@host/a https://host/b?Signature=1"
    body = f'{{"error_code": "BAD_REQUEST", "message": "{said}"}}'.encode()
    assert failure("http", answer=(400, {}, body)).endswith(
        "BAD_REQUEST: … … Basic … ftp://…host/a https://host/b…"
    )
