"""Exact tests of two designs on the same cases."""

from collections.abc import Sequence

from harness.trust.records import Model


class PairedTest(Model):
    """McNemar's exact two-sided test: only the cases on which the designs differ count."""

    n: int
    fixed: int
    broke: int
    p_value: float


def paired_test(before: Sequence[bool], after: Sequence[bool]) -> PairedTest:
    """Each flag says whether a design got a case right."""
    from statsmodels.stats.contingency_tables import mcnemar

    pairs = list(zip(before, after, strict=True))
    fixed, broke = pairs.count((False, True)), pairs.count((True, False))
    p_value = float(mcnemar([[0, fixed], [broke, 0]], exact=True).pvalue)
    return PairedTest(n=len(pairs), fixed=fixed, broke=broke, p_value=min(1.0, p_value))
