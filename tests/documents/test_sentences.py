import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.data.importers import IMPORTERS
from harness.errors import InputError
from harness.meaning.documents.sentences import split


def test_headings_lists_abbreviations_and_wrapped_lines():
    text = "# Fees\n\nDr. Oda pays approx. £4.50, see No. 7. J. Reyl\npays too."
    text += "\n\nYou must not:\n- smoke\n2) run"
    assert [(s.text, s.place, s.parent, s.label) for s in split(text)] == [
        ("Fees", "paragraph 1, sentence 1", None, None),
        ("Dr. Oda pays approx. £4.50, see No. 7.", "paragraph 2, sentence 1", 0, None),
        ("J. Reyl pays too.", "paragraph 2, sentence 2", 0, None),
        ("You must not:", "paragraph 3, sentence 1", 0, None),
        ("smoke", "paragraph 3, sentence 2", 3, None),
        ("run", "paragraph 3, sentence 3", 3, "2"),
    ]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*' \n\r\t.!?"#-|:A\xa0\x0c', "Dr", "Word", "1. ", "---", "\n\n"])).map("".join)
)
def test_sentences_are_in_order_and_lose_no_word(text):
    spans = [sentence.span for sentence in split(text)]
    edges = [edge for span in spans for edge in (span.start, span.end)]
    assert edges == sorted(edges)
    assert all(span.text.strip() and span.text == text[span.start : span.end] for span in spans)
    assert sum(span.text.count("Word") for span in spans) == text.count("Word")


def test_summedits_is_read_from_its_folder(tmp_path):
    row = {"id": "x", "doc": "Sales rose.", "summary": "Sales fell.", "label": 0}
    (tmp_path / "summedits_ectsum.json").write_text(json.dumps([row]))
    with pytest.raises(InputError, match="summedits_scitldr"):
        IMPORTERS["summedits"].read(tmp_path)
    (tmp_path / "summedits_scitldr.json").write_text(json.dumps([row | {"label": 1}]))
    assert [(case.id, case.label, case.relation) for case in IMPORTERS["summedits"].read(tmp_path)] == [
        ("summedits-ectsum-x", "broken", "supported"),
        ("summedits-scitldr-x", "kept", "supported"),
    ]
