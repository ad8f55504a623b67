import subprocess
import sys

import pytest

from harness.errors import RefusedError, UnavailableError
from harness.models import parser
from harness.models.cache import Cache


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path))
    return tmp_path


def test_a_cached_parse_imports_neither_spacy_nor_torch(checker, tmp_path):
    ref, path = checker.settings.parser, tmp_path / "cache.sqlite"
    parser.Parser(ref, cache=Cache(path)).parse(["The dog barked."])
    script = f"""
import sys
import harness.meaning.verifier
from harness.models.cache import Cache
from harness.models.parser import Parser, ParserRef
(tree,) = Parser({ref!r}, cache=Cache({str(path)!r})).parse(["The dog barked."])
print(tree.roots[0].lemma, sorted({{"spacy", "torch"}} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "bark []\n"


def test_an_archive_with_another_digest_is_refused(checker, empty_home, monkeypatch):
    async def tampered(ref, folder):
        (folder / "model.conda").write_bytes(b"something else")
        return folder / "model.conda"

    monkeypatch.setattr(parser, "_download", tampered)
    with pytest.raises(RefusedError, match=checker.settings.parser.sha256):
        parser.fetch_parser(checker.settings.parser)
    assert not [path for path in (empty_home / "parsers").iterdir() if path.is_dir()]


def test_no_network_gives_one_sentence(checker, empty_home, monkeypatch):
    async def offline(ref, folder):
        raise OSError("no route")

    monkeypatch.setattr(parser, "_download", offline)
    with pytest.raises(UnavailableError, match="connect to the network once"):
        parser.fetch_parser(checker.settings.parser)
