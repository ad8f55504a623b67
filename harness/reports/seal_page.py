"""One HTML file that verifies a seal offline, beside a forgery that the same key has validly signed."""

import json
from importlib.resources import files
from typing import TYPE_CHECKING

from jinja2 import Environment

from harness.reports.escaping import page_policy
from harness.trust import dsse
from harness.trust.digests import json_document
from harness.trust.keys import public_of, public_pem
from harness.trust.seal import Seal, signed
from harness.trust.verification import LIMIT_OF_A_SEAL

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

_SCRIPTS = (
    "statistics.js",
    "studies.js",
    "stability.js",
    "generation.js",
    "reading.js",
    "verify.js",
    "page.js",
)


def render(seal: Seal, key: "Ed25519PrivateKey") -> str:
    """The page's policy lets it run its own script and style, and load nothing at all."""
    script, style = "\n".join(map(_asset, _SCRIPTS)), _asset("page.css")
    example = {
        "seal": seal.model_dump(by_alias=True),
        "forged": forge(seal, key).envelope.model_dump(by_alias=True),
        "key": public_pem(public_of(key)),
    }
    template = Environment(autoescape=True, keep_trailing_newline=True).from_string(_asset("page.html"))
    policy = page_policy(script, style)
    return template.render(script=script, style=style, policy=policy, example=example, limit=LIMIT_OF_A_SEAL)


def forge(seal: Seal, key: "Ed25519PrivateKey") -> Seal:
    """The seal with the first byte of `config_ref` flipped, signed anew. Its proof cannot resolve."""
    statement = json.loads(dsse.decode(seal.envelope.payload))
    check = statement["predicate"]["checks"][0]
    check["config_ref"] = f"{int(check['config_ref'][:2], 16) ^ 0xFF:02x}{check['config_ref'][2:]}"
    return signed(
        json_document(statement), {name: text.encode() for name, text in seal.evidence.items()}, key
    )


def _asset(name: str) -> str:
    return (files("harness.reports") / "seal_assets" / name).read_text(encoding="utf-8")
