"""Any sequence-classification model, through transformers, in fp32."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils.logging import disable_progress_bar

from harness.errors import InputError
from harness.models.tokens import Encoded, PairTokenizer


class GenericClassifier:
    def __init__(self, folder: Path, device: torch.device) -> None:
        disable_progress_bar()
        options = {"local_files_only": True, "trust_remote_code": False}
        try:
            tokenizer = AutoTokenizer.from_pretrained(folder, **options)
            model, report = AutoModelForSequenceClassification.from_pretrained(
                folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **options
            )
        except (OSError, ValueError) as error:
            raise InputError(f"{folder} holds no classifier that transformers can load: {error}") from error
        if missing := sorted(report["missing_keys"]):
            raise InputError(f"{folder} is not a trained classifier: it lacks {', '.join(missing[:3])}.")
        config = model.config
        self.tokenizer = PairTokenizer(tokenizer.backend_tokenizer)
        self.labels = [config.id2label[index] for index in range(config.num_labels)]
        self.window = min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 1 << 30))
        self._model = model.to(device).eval()
        self._pad = tokenizer.pad_token_id or 0
        self._uses_types = "token_type_ids" in tokenizer.model_input_names

    def logits(self, batch: Sequence[Encoded], *, precision: str) -> tuple[torch.Tensor, None]:
        def padded(rows: list[list[int]], value: int = 0) -> torch.Tensor:
            tensors = [torch.tensor(row) for row in rows]
            return pad_sequence(tensors, batch_first=True, padding_value=value).to(self._model.device)

        inputs = {
            "input_ids": padded([item.ids for item in batch], self._pad),
            "attention_mask": padded([[1] * len(item) for item in batch]),
        }
        if self._uses_types:
            inputs["token_type_ids"] = padded([item.type_ids for item in batch])
        return self._model(**inputs).logits, None
