"""Many generations in one forward pass, with no padding.

The new tokens of every unfinished row are laid end to end, so each weight is read once a step and no product
is spent on a pad or a finished row. Rows that share a prefix form a group, which keeps one copy of the
prefix's keys and values, followed by those of its rows in the order that they were computed. A mask lets a
token see the prefix and the earlier tokens of its own row.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

SHARED = -1  # The owner of a prefix's tokens.


@dataclass
class Row:
    index: int
    unread: list[int]  # Tokens that the model has yet to see.
    position: int
    room: int  # How many tokens it may write.
    written: list[int] = field(default_factory=list)


class Group:
    def __init__(self, rows: list[Row], prefix: "Group | None" = None) -> None:
        self.rows = rows
        self._prefix = prefix
        self._owners: Tensor = prefix._owners if prefix else torch.empty(0, dtype=torch.long)
        self._capacity = len(self._owners) + sum(len(row.unread) + row.room for row in rows)
        self._memory: dict[int, Tensor] = {}  # By layer: keys and values, stacked.
        self.mask = torch.empty(0)

    def advance(self, device: torch.device) -> None:
        """Give the unread tokens their places."""
        new = torch.tensor([row.index for row in self.rows for _ in row.unread])
        self._owners = torch.cat([self._owners, new])
        places = torch.arange(len(self._owners))
        visible = (self._owners == new[:, None]) | (self._owners == SHARED)
        self.mask = (visible & (places <= places[-len(new) :, None])).to(device)

    def attend(self, layer: int, query: Tensor, keys_and_values: Tensor, scale: float | None) -> Tensor:
        count, end = self.mask.shape
        if layer not in self._memory:
            *outer, _, width = keys_and_values.shape
            self._memory[layer] = keys_and_values.new_empty(*outer, self._capacity, width)
            if self._prefix:
                self._memory[layer][..., : end - count, :] = self._prefix._memory[layer]
        memory = self._memory[layer][..., :end, :]
        memory[..., -count:, :] = keys_and_values
        return scaled_dot_product_attention(query, *memory, self.mask, scale=scale, enable_gqa=True)


def packed_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    groups: Sequence[Group],
    scaling: float | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """An attention function as transformers calls one."""
    sizes = [len(group.mask) for group in groups]
    parts = zip(groups, query.split(sizes, -2), torch.stack([key, value]).split(sizes, -2), strict=True)
    outputs = [group.attend(module.layer_idx, queries, pairs, scaling) for group, queries, pairs in parts]
    return torch.cat(outputs, -2).transpose(1, 2), None


def next_logits(model: Any, groups: Sequence[Group]) -> Tensor:
    """Read every row's unread tokens. Returns the logits of each row's next token."""
    rows = [row for group in groups for row in group.rows]
    tokens = [token for row in rows for token in row.unread]
    positions = [row.position + offset for row in rows for offset in range(len(row.unread))]
    ends = torch.tensor([len(row.unread) for row in rows]).cumsum(0) - 1
    for group in groups:
        group.advance(model.device)
    for row in rows:
        row.position, row.unread = row.position + len(row.unread), []
    return model(
        input_ids=torch.tensor([tokens], device=model.device),
        position_ids=torch.tensor([positions], device=model.device),
        logits_to_keep=ends.to(model.device),
        use_cache=False,
        groups=groups,
    ).logits[0]
