from harness.stats.gates import Protocol


def test_the_published_bar_needs_each_of_its_gates_and_no_other():
    protocol = Protocol(confidence=0.95, definitions={}, gates=(), published_bar=("a", "b"))
    assert protocol.meets_bar({"a": True, "b": True, "c": False})
    assert not protocol.meets_bar({"a": True, "b": False})
    assert not protocol.meets_bar({"a": True})
