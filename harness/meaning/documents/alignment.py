"""Which sentences of the rewrite stand for which of the reference.

Sentences are matched one to one wherever they stand. What is left joins a neighbour (a split or a merge) or
pairs up by position, and neighbours that share content are joined. Alignment proves nothing: every sentence
ends in exactly one unit, and a unit with both sides has still to be judged.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from harness.meaning.documents.overlap import Carried

SIDES = (0, 1)
_FIRM = 0.3  # The share of two sentences' words that matches them with no help from their position.
_FLOOR = 0.2  # The least score for a match, with the neighbours' help.
_NEIGHBOURS = 0.25  # How much a match of the sentences before or after counts.
_JOINS = 0.9  # The weight of words, about one rare word, that a sentence must add to the unit that it joins.
_CROSSES = 4.5  # The weight of words that two units must carry for each other to become one.
_MOST = 8  # Sentences on one side of a unit.


@dataclass(frozen=True)
class Unit:
    """Sentence numbers of the reference and of the rewrite. With one side empty, a drop or an addition.

    A unit that is not `sure` rests on weak evidence, and can be neither accepted nor rejected.
    """

    sides: tuple[tuple[int, ...], tuple[int, ...]]
    sure: bool = True

    @property
    def paired(self) -> bool:
        return all(self.sides)

    def __or__(self, other: "Unit") -> "Unit":
        first, second = (tuple(sorted({*self.sides[side], *other.sides[side]})) for side in SIDES)
        return Unit((first, second), self.sure and other.sure)


def _only(side: int, number: int) -> Unit:
    return Unit(((), (number,)) if side else ((number,), ()))


class _Aligner:
    def __init__(self, carried: tuple[Carried, Carried], leaning: Sequence[set[int]]) -> None:
        self.carried, self.leaning = carried, leaning
        self.owner = [[_only(side, n) for n in range(len(carried[side].mass))] for side in SIDES]

    def units(self) -> list[Unit]:
        return list(dict.fromkeys(unit for side in self.owner for unit in side))

    def put(self, unit: Unit) -> None:
        for side in SIDES:
            for number in unit.sides[side]:
                self.owner[side][number] = unit

    def at(self, side: int, number: int) -> Unit | None:
        return self.owner[side][number] if 0 <= number < len(self.owner[side]) else None

    def loose(self) -> Iterator[tuple[int, int]]:
        return (
            (side, n)
            for side in SIDES
            for n in range(len(self.owner[side]))
            if not self.owner[side][n].paired
        )

    def carries(self, unit: Unit) -> float:
        if not unit.paired:
            return 0
        return sum(self.carried[side].by(unit.sides[side], unit.sides[1 - side]) for side in SIDES)

    def share(self, unit: Unit) -> float:
        return self.carries(unit) / sum(self.carried[s].mass[list(unit.sides[s])].sum() for s in SIDES)

    def in_place(self, unit: Unit) -> bool:
        """Whether the same unit, or the edge of the text, comes before it or after it on both sides."""
        before = [self.at(side, unit.sides[side][0] - 1) for side in SIDES]
        after = [self.at(side, unit.sides[side][-1] + 1) for side in SIDES]
        return before[0] == before[1] or after[0] == after[1]

    def match(self) -> None:
        from scipy.optimize import linear_sum_assignment

        first, second = self.carried
        shares = (first.table + second.table.T) / (first.mass[:, None] + second.mass)
        around = np.pad(shares, 1)
        around[0, 0] = around[-1, -1] = 0.5
        scores = shares + _NEIGHBOURS * (around[:-2, :-2] + around[2:, 2:]) * np.minimum(1, shares / _FIRM)
        for row, column in zip(
            *linear_sum_assignment(np.maximum(scores - _FLOOR, 0), maximize=True), strict=True
        ):
            if scores[row, column] > _FLOOR:
                self.put(Unit(((int(row),), (int(column),))))

    def release(self) -> None:
        """Undo weak matches that are out of place: most are the leftovers of two unrelated splits."""
        paired = [unit for unit in self.units() if unit.paired]
        for unit in [unit for unit in paired if not self.in_place(unit) and self.share(unit) < _FIRM]:
            for side in SIDES:
                self.put(_only(side, unit.sides[side][0]))

    def attach(self, least: float) -> None:
        """Let loose sentences join the neighbour that gains most, until none gains `least`."""
        waiting = list(self.loose())[::-1]
        while waiting:
            side, number = waiting.pop()
            if self.owner[side][number].paired:
                continue
            options = []
            for step in (-1, 1):
                host = self.at(side, number + step)
                if host and host.paired and len(host.sides[side]) < _MOST:
                    ours, theirs = host.sides[side], host.sides[1 - side]
                    other = self.carried[1 - side]
                    gain = other.by(theirs, (*ours, number)) - other.by(theirs, ours)
                    leans = max(number, number + step) in self.leaning[side]
                    options.append((gain + leans * _JOINS, host | _only(side, number)))
            gain, unit = max(options, key=lambda option: option[0], default=(0, None))
            if unit and gain >= least:
                self.put(unit)
                waiting += [(side, n) for n in (number - 1, number + 1) if self.at(side, n)]

    def run(self, side: int, start: int, step: int) -> list[int]:
        numbers: list[int] = []
        while (unit := self.at(side, start + step * len(numbers))) and not unit.paired:
            numbers.append(start + step * len(numbers))
        return sorted(numbers)

    def fill_gaps(self) -> None:
        """Pair the loose sentences that follow, or precede, the same unit on both sides."""
        paired = [unit.sides for unit in self.units() if unit.paired]
        ends = [(-1, -1), *((first[-1], second[-1]) for first, second in paired)]
        starts = [*((first[0], second[0]) for first, second in paired), tuple(map(len, self.owner))]
        for step, edges in ((1, ends), (-1, starts)):
            for edge in edges:
                first, second = (self.run(side, edge[side] + step, step) for side in SIDES)
                if len(first) == len(second):
                    for one, other in zip(first, second, strict=True):
                        self.put(Unit(((one,), (other,))))
                elif first and second and len(first) + len(second) <= 4:
                    self.put(Unit((tuple(first), tuple(second))))

    def join(self) -> None:
        """Make one unit of neighbours across whose border content has moved."""
        for number in range(1, len(self.owner[0])):
            one, other = self.owner[0][number - 1 : number + 1]
            if one == other or not (one.paired and other.paired):
                continue
            both = one | other
            adjacent = all(side[-1] - side[0] < len(side) <= _MOST // 2 for side in both.sides)
            if adjacent and self.carries(both) - self.carries(one) - self.carries(other) >= _CROSSES:
                self.put(both)

    def is_sure(self, unit: Unit, loose: set[int]) -> bool:
        if unit.paired:
            return self.in_place(unit) or self.share(unit) >= _FIRM
        # A loose sentence may be said elsewhere: by a loose one of the other side, or within another unit.
        side = 0 if unit.sides[0] else 1
        carried, (number,) = self.carried[side], unit.sides[side]
        return 1 - side not in loose and carried.table[number].max() < 0.5 * carried.mass[number]


def align(carried: tuple[Carried, Carried], leaning: Sequence[set[int]]) -> list[Unit]:
    """Units in the reference's order, then additions. `leaning` is each side's `Document.leaning`."""
    aligner = _Aligner(carried, leaning)
    aligner.match()
    aligner.release()
    aligner.attach(2 * _JOINS)
    aligner.fill_gaps()
    aligner.attach(_JOINS)
    aligner.join()
    loose = {side for side, _ in aligner.loose()}
    return [Unit(unit.sides, aligner.is_sure(unit, loose)) for unit in aligner.units()]
