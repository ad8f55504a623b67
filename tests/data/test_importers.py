import functools
import http.server
import threading
from dataclasses import replace

import pandas as pd
import pytest

from harness.data.cases import canonical
from harness.data.importers import IMPORTERS, draw_sample, select
from harness.errors import InputError, UnavailableError

# In the makers' formats, with sentences of our own.
HANS = (
    "gold_label\tsentence1_binary_parse\tsentence1\tsentence2\tpairID\theuristic\tsubcase\n"
    "non-entailment\t( )\tIf the pilot waved , the cook left .\tThe cook left .\tex7\tconstituent\tcn_x\n"
)
HANS_AS_CASE = (
    '{"id": "hans-ex7", "reference": "If the pilot waved, the cook left.", "rewrite": "The cook left.", '
    '"label": "broken", "relation": "supported", "tag": "cn_x", "heuristic": "constituent"}\n'
)
PAWS = 'id\tsentence1\tsentence2\tlabel\n4\t"Fen" is Oda \'s ( old ) boat .\tOda owns "Fen .\t1\n'


def read(name, path, text):
    path.write_text(text)
    return IMPORTERS[name].read(path)


def test_the_makers_hans_file_and_a_converted_copy_give_the_same_bytes(tmp_path):
    official = read("hans", tmp_path / "heuristics_evaluation_set.txt", HANS)
    assert canonical(official) == canonical(read("hans", tmp_path / "sample.jsonl", HANS_AS_CASE))


def test_paws_keeps_its_quotes_and_loses_its_token_spacing(tmp_path):
    [case] = read("paws", tmp_path / "dev.tsv", PAWS)
    assert (case.id, case.reference, case.label) == ("paws-4", '"Fen" is Oda\'s (old) boat.', "kept")


def test_a_download_reads_parquet_and_a_failed_one_says_what_to_do(tmp_path):
    row = {"id": 4, "sentence1": "It sank .", "sentence2": "It floats .", "label": 0}
    pd.DataFrame([row]).to_parquet(tmp_path / "dev.parquet")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        [case] = replace(IMPORTERS["paws"], url=f"{base}/dev.parquet").read(None)
        with pytest.raises(UnavailableError, match="give the path"):
            replace(IMPORTERS["paws"], url=f"{base}/gone.parquet").read(None)
        server.shutdown()
    assert (case.rewrite, case.label) == ("It floats.", "broken")


def test_the_wrong_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"dev\.tsv is not in the form"):
        read("hans", tmp_path / "dev.tsv", PAWS)


def test_a_sample_is_balanced_whatever_the_order_and_must_be_found_whole(tmp_path):
    rows = "".join(f"{n}\ta\tb\t{int(n % 3 == 0)}\n" for n in range(60))
    cases = read("paws", tmp_path / "dev.tsv", "id\tsentence1\tsentence2\tlabel\n" + rows)
    ids = draw_sample(cases, size=20)
    assert ids == draw_sample(cases[::-1], size=20)
    assert [case.label for case in select(cases, ids)].count("kept") == 10
    with pytest.raises(InputError, match="lacks"):
        select(cases[:5], ids)
