import pytest
import torch

from harness.errors import InputError
from harness.models.adapter import adapter_info, load_tensors, save_adapter
from harness.models.cache import Cache
from harness.models.nli import Nli
from harness.models.reader import Reader
from harness.models.refs import model_ref
from harness.models.trainable import Trainable

SMALL = model_ref("cross-encoder/nli-deberta-v3-small")
SHAPE = {"rank": 4, "alpha": 8, "n_pair": 2, "n_token": 3, "first_layer": 3}
PAIRS = [("Zoë paid the baker 40 euros.", "The baker got money."), ("It rained.", "It was dry.")]


def loss(model):
    """The opposite of what the stock model says, so that there is something to learn."""
    pair, token = model(model.encode(PAIRS))
    wanted = torch.tensor([[1.0, 1.0], [0.0, 0.0]], device=pair.device)
    return torch.nn.functional.binary_cross_entropy_with_logits(pair, wanted) + (token - 1).square().mean()


@pytest.fixture(scope="module")
def run():
    torch.manual_seed(0)
    model = Trainable(SMALL, **SHAPE, precision="fp32")
    start = model(model.encode(PAIRS))
    optimiser, losses = torch.optim.Adam(model.parameters(), 1e-3), []
    for _ in range(6):
        optimiser.zero_grad()
        losses.append(loss(model))
        losses[-1].backward()
        optimiser.step()
    return model, start, losses


@pytest.fixture(scope="module")
def adapter(run):
    return run[0].adapter_bytes()


def test_training_starts_from_the_stock_model_and_learns(run):
    _, (pair, token), losses = run
    stock = torch.tensor(Nli(SMALL, precision="fp32").score(PAIRS)).log()
    assert torch.allclose(pair.cpu(), (stock[:, 1:].mean(1) - stock[:, 0])[:, None].expand(2, 2), atol=1e-3)
    assert not token.any()
    assert losses[-1] < losses[0] / 2


def test_the_file_has_peft_names_for_the_adapted_layers_only(adapter):
    tensors = load_tensors(adapter)
    name = "base_model.model.deberta.encoder.layer.3.attention.self.key_proj.lora_B.weight"
    assert tensors[name].shape == (768, 4)
    assert len(tensors) == 2 * (3 * 6 + 1) + 4
    assert all(tensor.any() for tensor in tensors.values())


def test_merged_reading_equals_the_continued_training_model(adapter):
    model = Trainable(SMALL, **SHAPE | {"first_layer": 0}, start=adapter, precision="fp32")
    items = model.encode(PAIRS)
    pair, token = (logits.cpu() for logits in model(items))
    readings = Reader(SMALL, adapter, precision="exact").read(PAIRS)
    in_text = [side is not None for item in items for side in item.sides]
    read = [token.logits for reading in readings for token in reading.first + reading.second]
    assert torch.allclose(torch.tensor([reading.pair for reading in readings]), pair, atol=1e-3)
    assert torch.allclose(torch.tensor(read), token[in_text], atol=1e-3)


def test_tokens_point_at_their_own_text(adapter):
    reading, over = Reader(SMALL, adapter).read([PAIRS[0], ("a " * 600, "b")])
    for text, tokens in zip(PAIRS[0], (reading.first, reading.second), strict=True):
        assert "".join(text[token.start : token.end] for token in tokens) == text.replace(" ", "")
    assert over is None


def test_a_quick_reading_is_within_its_margin(adapter):
    quick, exact = (Reader(SMALL, adapter, precision=name).read(PAIRS)[1] for name in ("bf16", "exact"))
    assert 0 < abs(quick.pair[0] - exact.pair[0]) < quick.margin


def test_readings_are_cached_under_the_adapter(adapter, tmp_path):
    tensors = load_tensors(adapter)
    tensors["pair_head.bias"] += 1
    before, after = (
        Reader(SMALL, data, cache=Cache(tmp_path / "c")).read(PAIRS)[0].pair[0]
        for data in (adapter, save_adapter(adapter_info(adapter), tensors))
    )
    assert after == pytest.approx(before + 1, abs=0.01)


@pytest.mark.skipif(
    torch.accelerator.is_available() or torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"),
    reason="int8 runs on an x86 CPU",
)
def test_int8_gradients_point_the_way_of_fp32(run):
    model, gradients = run[0], []
    for model.precision in ("int8", "fp32"):
        parts = torch.autograd.grad(loss(model), list(model.lora))
        gradients.append(torch.cat([part.flatten() for part in parts]))
    assert not torch.equal(*gradients)
    assert torch.cosine_similarity(*gradients, dim=0) > 0.98


def test_wrong_adapters_and_long_pairs_are_refused(run, adapter):
    with pytest.raises(InputError, match="trained on"):
        Reader(model_ref("cross-encoder/nli-deberta-v3-base"), adapter)
    with pytest.raises(InputError, match="not an adapter"):
        Reader(SMALL, b"nonsense")
    with pytest.raises(InputError, match="cut short"):
        Reader(SMALL, adapter[:-10]).read(PAIRS)
    with pytest.raises(InputError, match="Cannot continue"):
        Trainable(SMALL, **SHAPE | {"alpha": 4}, start=adapter)
    with pytest.raises(InputError, match="at most 512"):
        run[0](run[0].encode([("a " * 600, "b")]))
