import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harness
from harness.errors import InputError
from harness.stats.gates import Gate, all_pass
from harness.stats.paired import paired_test
from harness.stats.rates import clustered_upper, rate
from harness.stats.risk import errors_allowed, highest_unsafe_score, trials_needed

GATE = Gate(metric="false_accept_upper", bound="at most", limit=0.01)


@pytest.mark.parametrize(("count", "total", "upper"), [(2, 201, 0.03555), (8, 597, 0.02622)])
def test_published_wilson_bounds(count, total, upper):
    assert rate(count, total).upper == pytest.approx(upper, abs=5e-6)


@pytest.mark.parametrize(
    ("count", "total", "passes"),
    [(0, 380, False), (0, 381, True), (1, 562, False), (1, 563, True), (0, 0, False)],
)
def test_where_the_gate_turns(count, total, passes):
    assert GATE.passes(rate(count, total).upper) is passes


def test_a_rate_of_nothing_is_undefined_and_no_gates_is_no_pass():
    assert rate(0, 0).value is None
    assert not all_pass({})


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 5000), st.floats(0, 1))
def test_the_interval_holds_the_rate_and_narrows_with_more_cases(total, fraction):
    count = round(total * fraction)
    small, large = rate(count, total), rate(10 * count, 10 * total)
    assert 0 <= small.lower <= small.value <= small.upper <= 1
    assert large.upper - large.lower < small.upper - small.lower


def test_cases_that_fail_together_count_about_once():
    events, groups = [group < 5 for group in range(100) for _ in range(4)], sorted(list(range(100)) * 4)
    assert clustered_upper(events, groups) == pytest.approx(rate(5, 100).upper, rel=0.02)
    assert clustered_upper(events, range(400)) == pytest.approx(rate(20, 400).upper, rel=0.01)


def test_groups_never_tighten_the_bound_and_one_group_gives_none():
    events, groups = [True, False] * 50, sorted(list(range(50)) * 2)
    assert clustered_upper(events, groups) >= rate(50, 100).upper
    assert clustered_upper(events, [0] * 100) is None


def test_the_paired_test_is_the_exact_binomial_on_disagreements():
    test = paired_test([False] * 8 + [True] * 51, [True] * 8 + [False] + [True] * 50)
    assert (test.fixed, test.broke) == (8, 1)
    assert test.p_value == pytest.approx(2 * 10 / 2**9)
    assert paired_test([True], [True]).p_value == 1


def test_abstentions_stay_in_the_denominator_of_false_accepts():
    found = harness.false_accept_rate(["accept", "abstain", "reject", "accept"], ["broken"] * 3 + ["kept"])
    assert (found.count, found.total) == (1, 3)


def test_false_accept_rate_refuses_swapped_arguments():
    with pytest.raises(InputError, match="not 'kept'"):
        harness.false_accept_rate(["kept"], ["accept"])


def test_too_few_trials_show_no_risk():
    needed = trials_needed(risk=0.001, confidence=0.9)
    assert needed == 2302
    assert errors_allowed(needed, risk=0.001, confidence=0.9) == 0
    assert errors_allowed(needed - 1, risk=0.001, confidence=0.9) is None


def test_a_learned_threshold_keeps_its_risk_as_often_as_promised():
    import numpy as np

    draws = np.random.default_rng(0).random((300, 400))  # For uniform scores, the true risk is 1 - threshold.
    risks = [1 - highest_unsafe_score(list(scores), risk=0.02, confidence=0.9) for scores in draws]
    assert 0.03 < np.mean(np.array(risks) > 0.02) <= 0.13
