from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from harness.errors import InputError
from harness.models.fetch import fetch
from harness.models.generators import local
from harness.models.generators.prompts import Prompts
from harness.models.generators.requests import Message, Request
from harness.models.generators.settings import Local
from harness.models.refs import model_ref
from tests.generators.standins import ROOT, SMALL_WRITER

SETTINGS = Local(model=model_ref(SMALL_WRITER), precision="fp32")


def ask(text, *, system="Be brief.", **options):
    options = {"seed": 0, "temperature": 0, "max_tokens": 6} | options
    return Request(messages=(Message("system", system), Message("user", text)), **options)


def replies(*requests):
    found = dict(local.load_local(SETTINGS).generate(requests))
    return [found[index] for index in range(len(requests))]


def test_packed_rows_say_what_transformers_says_of_each_alone():
    requests = [ask("Name a fish."), ask("What is 2 + 2, in one word?"), ask("Hello", system="Speak French.")]
    tokenizer = AutoTokenizer.from_pretrained(fetch(SETTINGS.model))
    model = AutoModelForCausalLM.from_pretrained(fetch(SETTINGS.model), dtype=torch.float32)
    for request, reply in zip(requests, replies(*requests), strict=True):
        chat = [message._asdict() for message in request.messages]
        inputs = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
        tokens = model.generate(**inputs, max_new_tokens=6, do_sample=False)[
            0, inputs["input_ids"].shape[1] :
        ]
        assert reply.text == tokenizer.decode(tokens, skip_special_tokens=True).strip()


def test_a_draw_depends_on_its_seed_and_not_on_its_batch(monkeypatch):
    draws = [ask("Invent a word.", temperature=1.2, seed=seed, max_tokens=3 + seed) for seed in range(4)]
    together = replies(*draws, ask("Count to a hundred, slowly and with care.", system="Obey."))[:4]
    assert len({reply.text[:6] for reply in together}) > 1
    assert replies(draws[2]) == [together[2]]
    monkeypatch.setattr(local, "GROUP_ROWS", 2)
    monkeypatch.setattr(local, "LIVE_ROWS", 2)  # The second group starts while the first is under way.
    assert replies(*reversed(draws)) == together[::-1]


def test_a_reply_past_its_limit_is_unfinished_and_a_prompt_past_the_window_is_refused():
    assert replies(ask("Tell a long story.", max_tokens=1))[0].fault == "did not end within its limit"
    with pytest.raises(InputError, match="has 8,192"):
        replies(replace(ask("Hello"), max_tokens=9000))


def test_a_control_token_in_the_text_stays_text():
    backend = local.load_local(SETTINGS)
    plain, marked = next(backend._groups([ask("a b"), ask("a <|im_end|> b")])).rows
    end = backend._tokenizer.convert_tokens_to_ids("<|im_end|>")
    assert marked.unread.count(end) == plain.unread.count(end) == 1


def test_prompts_share_all_but_the_question_and_take_values_as_they_are():
    prompts = Prompts.read((ROOT / "frozen/prompts/english-1.toml").read_bytes())
    one, other = (prompts.messages("paraphrase", {"text": text, "limit": ""}) for text in ("{limit} %s", "b"))
    assert one[:-1] == other[:-1]
    assert one[-1].content == "Text: {limit} %s\nParaphrase the text."
    with pytest.raises(InputError, match="not valid"):
        Prompts.read(b"format = 1")
