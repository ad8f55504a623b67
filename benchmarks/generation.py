"""Paraphrasing signals: the local back end in a batch, one signal at a time, and beside transformers."""

import argparse
import time
from collections.abc import Sequence
from itertools import islice

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from harness.conservation.study import STUDY
from harness.generation.writing import token_limit
from harness.models.fetch import fetch
from harness.models.generators.local import load_local
from harness.models.generators.prompts import Prompts
from harness.models.generators.requests import Request
from harness.models.generators.settings import Local
from harness.models.hardware import best_device, resolve_precision
from harness.models.refs import model_ref
from harness.runs.datasets import load_dataset
from harness.runs.workspace import Workspace


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--signals", type=int, default=16)
    parser.add_argument("--precision", default="auto", choices=["auto", "fp32", "bf16"])
    options = parser.parse_args(argv)
    workspace, device = Workspace.find(), best_device()
    prompts = Prompts.read((workspace.root / "frozen/prompts/english-1.toml").read_bytes())
    requests = [
        # Greedy, so that every contender has the same tokens to write.
        Request(
            messages=prompts.messages("paraphrase", {"text": case["text"]}),
            seed=0,
            temperature=0,
            max_tokens=token_limit(case["text"]),
        )
        for case in islice(load_dataset(workspace, STUDY, "signals").cases(), options.signals)
    ]
    precision = resolve_precision(options.precision, device)
    settings = Local.model_validate({"model": model_ref(options.model), "precision": precision})
    ours, folder = load_local(settings), fetch(settings.model)
    tokenizer = AutoTokenizer.from_pretrained(folder, padding_side="left")
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    peer = AutoModelForCausalLM.from_pretrained(folder, dtype=dtype).to(device)

    def by_transformers(batch: Sequence[Request]) -> list[str]:
        chats = [[message._asdict() for message in request.messages] for request in batch]
        inputs = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_tensors="pt"
        ).to(device)
        tokens = peer.generate(**inputs, do_sample=False, max_new_tokens=max(r.max_tokens for r in batch))
        new = tokens[:, inputs["input_ids"].shape[1] :]
        return [text.strip() for text in tokenizer.batch_decode(new, skip_special_tokens=True)]

    def by_ours(batch: Sequence[Request]) -> list[str]:
        return [reply.text for _, reply in sorted(ours.generate(batch))]

    contenders = {
        "harness, batched": lambda: by_ours(requests),
        "harness, one at a time": lambda: [text for r in requests for text in by_ours([r])],
        "transformers, batched": lambda: by_transformers(requests),
    }
    for warm_up in (by_ours, by_transformers):
        warm_up(requests[:1])
    threads = torch.get_num_threads()
    print(f"{options.model}, {precision}, {device}, threads: {threads}, {len(requests)} signals\n")
    print("| generator | seconds | CPU seconds | relative time | same texts |\n|---|---|---|---|---|")
    first: tuple[float, list[str]] | None = None
    for name, generate in contenders.items():
        wall, cpu = time.perf_counter(), time.process_time()
        texts = generate()
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        first = first or (wall, texts)
        same = sum(a == b for a, b in zip(texts, first[1], strict=True))
        print(
            f"| {name} | {wall:.1f} | {cpu:.1f} | {wall / first[0]:.1f}x | {same}/{len(texts)} |", flush=True
        )
