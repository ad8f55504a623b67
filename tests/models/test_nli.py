import subprocess
import sys

import pytest
import torch
import transformers

from harness.errors import InputError
from harness.models import matmul
from harness.models.cache import Cache
from harness.models.engine import load_engine
from harness.models.fetch import fetch
from harness.models.nli import Nli
from harness.models.precision import MARGINS
from harness.models.refs import model_ref

SMALL = model_ref("cross-encoder/nli-deberta-v3-small")
PAIRS = [
    ("The ferry leaves at noon on Fridays.", "A boat departs."),
    ("The ferry leaves at noon on Fridays.", "No boat departs."),
    ("Ines paid Tom.", "Ines paid Tom with a cheque."),
    ("Most tenants may keep a cat.", "Tenants can keep pets."),
    ("", ""),
]


def logits(pairs, precision):
    return torch.tensor([output.pair for output in load_engine(SMALL).run(pairs, precision=precision)])


def through_transformers(folder, pairs):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder).eval()
    with torch.no_grad():
        return torch.cat([model(**tokenizer([a], [b], return_tensors="pt")).logits for a, b in pairs])


def test_the_tuned_path_equals_transformers():
    far = " ".join(
        f"Gate {number} opens at dawn." for number in range(35)
    )  # Reaches the logarithmic buckets.
    pairs = [*PAIRS, (far, "Gate 3 opens."), *((far[:330], f"Gate {number} opens.") for number in (3, 20))]
    assert torch.allclose(logits(pairs, "fp32"), through_transformers(fetch(SMALL), pairs), atol=1e-4)


def test_labels_follow_the_config():
    follows, contradicts, adds = Nli(SMALL).score(PAIRS[:3])
    assert min(follows.entailment, contradicts.contradiction, adds.neutral) > 0.8


def test_the_window_is_exact_and_nothing_is_truncated():
    over, short, full = Nli(SMALL).score([("a " * 509, "b"), ("a", "b"), ("a " * 508, "b")])
    assert over is None
    assert sum(short) == pytest.approx(1) == sum(full)


@pytest.mark.parametrize("text", ["a [SEP] b", "[CLS][SEP]", "x[MASK]y [PAD]", "［SEP］", "\ud800 [SEP]"])
def test_control_tokens_in_text_stay_text(text):
    [item] = load_engine(SMALL).network.tokenizer.encode([(text, text)])
    controls = [side for token, side in zip(item.ids, item.sides, strict=True) if token in (0, 1, 2, 128000)]
    assert controls == [None, None, None]


@pytest.mark.parametrize("precision", ["bf16", "int8"])
def test_quick_precisions_differ_but_stay_well_inside_their_margin(precision):
    error = (logits(PAIRS[:4], usable(precision)) - logits(PAIRS[:4], "exact")).abs().max()
    assert MARGINS["fp32"] < error < MARGINS[precision] / 4


def usable(precision):
    if precision == "int8" and torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        pytest.skip("int8 needs an x86 CPU with AVX2")
    return precision


@pytest.mark.parametrize("precision", ["fp32", "bf16", "int8"])
def test_no_threshold_can_tell_a_quick_pass_from_the_reference(precision):
    nli, pairs = Nli(SMALL, precision=usable(precision)), PAIRS[1:4]
    reference = torch.tensor([Nli(SMALL, precision="exact").score([pair])[0] for pair in pairs], dtype=float)
    unsettled = torch.tensor(nli.score(pairs), dtype=float)
    thresholds = torch.cat([(reference + unsettled)[:2, 0] / 2, reference[2, 1:2]])
    settled = torch.tensor(nli.score(pairs[::-1], thresholds=thresholds.tolist())[::-1], dtype=float)

    def sides(scores):
        return (scores[..., None] - thresholds).sign()

    assert torch.equal(sides(settled), sides(reference))
    assert precision == "fp32" or not torch.equal(sides(unsettled), sides(reference))


def test_a_score_far_from_every_threshold_is_not_computed_again():
    nli = Nli(SMALL, precision="bf16")
    assert nli.score(PAIRS[1:2], thresholds=[0.5]) == nli.score(PAIRS[1:2])


def test_a_cached_call_imports_no_torch(tmp_path):
    scores = Nli(SMALL, cache=Cache(tmp_path / "c")).score(PAIRS, thresholds=[0.5])
    script = f"""
import sys
from harness.models.cache import Cache
from harness.models.nli import Nli
from harness.models.refs import model_ref
print(Nli(model_ref({SMALL.name!r}), cache=Cache(sys.argv[1])).score({PAIRS!r}, thresholds=[0.5]))
print({{"torch", "transformers", "huggingface_hub"}} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "c"], text=True)
    assert output.splitlines() == [str(scores), "set()"]


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="torch was built without oneDNN")
@pytest.mark.parametrize("onednn", [False, True])
def test_both_libraries_multiply_forward_and_backward(monkeypatch, onednn):
    monkeypatch.setattr(matmul, "_prefers_onednn", lambda weight: onednn)
    torch.manual_seed(0)
    weight, bias, grad = torch.randn(128, 64), torch.randn(128), torch.randn(5, 128)
    x = torch.randn(5, 64, requires_grad=True)
    y = matmul.FrozenLinear([], weight, bias)(x, "fp32")
    y.backward(grad)
    assert torch.allclose(y, x @ weight.T + bias, atol=1e-4)
    assert torch.allclose(x.grad, grad @ weight, atol=1e-4)


def tiny_bert(folder, labels, architecture="BertForSequenceClassification"):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b"]
    transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=24,
        intermediate_size=24,
        num_hidden_layers=1,
        max_position_embeddings=16,
        initializer_range=0.5,
        id2label=dict(enumerate(labels)),
    )
    torch.manual_seed(0)
    getattr(transformers, architecture)(config).save_pretrained(folder)
    return model_ref(str(folder))


def test_a_two_label_model_of_another_family_works(tmp_path):
    pairs = [("a b a b", "b a"), ("b", "a")]
    *scores, over = Nli(tiny_bert(tmp_path, ["NOT_ENTAILMENT", "ENTAILMENT"])).score(
        [*pairs, ("a " * 13, "b")]
    )
    expected = through_transformers(tmp_path, pairs).softmax(1).tolist()
    assert scores == [pytest.approx((yes, no, 0), abs=1e-5) for no, yes in expected]
    assert over is None


@pytest.mark.parametrize(
    ("labels", "architecture", "message"),
    [
        (["negative", "positive"], "BertForSequenceClassification", "negative, positive"),
        (["entailment", "neutral"], "BertModel", "not a trained classifier"),
    ],
)
def test_a_model_that_is_not_for_nli_is_refused(tmp_path, labels, architecture, message):
    with pytest.raises(InputError, match=message):
        Nli(tiny_bert(tmp_path, labels, architecture)).score([("a", "b")])


def test_an_unknown_precision_lists_the_known_ones():
    with pytest.raises(InputError, match="bf16"):
        Nli(SMALL, precision="fp8")
