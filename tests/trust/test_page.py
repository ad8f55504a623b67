import pytest

from harness.trust.seal import Seal

pytestmark = pytest.mark.full


def verdict(page, name="real"):
    panel = page.locator(f'#{name}[aria-busy="false"]')
    holds = [panel.locator(f'[data-part="{part}"]').inner_text() for part in ("authentic", "checks_passed")]
    return *(word == "true" for word in holds), set(panel.locator(".faults code").all_inner_texts())


def test_each_forgery_is_refused_for_its_own_reason(visit, seals, forgeries, today, tmp_path):
    page, found = visit(seals["passing"]), {}
    page.fill("#at", f"{today:%Y-%m-%d}")
    for number, (name, forgery) in enumerate(forgeries.items()):
        (file := tmp_path / f"{number}.json").write_bytes(forgery.data)
        page.set_input_files("#file", file)
        page.get_by_role("heading", name=file.name, exact=True).wait_for()
        found[name] = verdict(page)
    assert found == {name: (f.authentic, f.checks_passed, f.codes) for name, f in forgeries.items()}


def test_the_forgery_beside_the_real_seal_is_authentic_and_does_not_pass(visit, seals):
    page = visit(seals["passing"])
    assert verdict(page) == (True, True, set())
    assert verdict(page, "forged") == (True, False, {"config_ref"})
    assert page.locator("#forged .digest .odd").count() == 1
    assert page.locator(".tag").all_inner_texts() == ["enforced", "observed"]
    page = visit(seals["blind"])
    assert verdict(page) == (True, True, set())
    assert page.locator("#real .tag").inner_text() == "surfaced"


def test_the_reader_can_flip_a_byte_and_change_the_key_or_the_date(visit, seals, signers):
    page = visit(seals["passing"])
    for place, expected in {
        "subject": (False, False, {"signature", "subject"}),
        "config_ref": (False, False, {"signature", "config_ref"}),
        "config_sha256": (True, False, {"config_sha256", "report", "ledger"}),
    }.items():
        page.click(f'#real [data-flip="{place} 5"]')
        assert verdict(page) == expected
        page.click('#real [data-part="restore"]')
        assert verdict(page) == (True, True, set())
    page.fill("#at", "2999-01-01")
    page.fill("#key", signers["second"].public_file.read_text())
    assert verdict(page) == (False, True, {"expired", "signature"})


def test_markup_stays_text_and_a_narrow_screen_holds_it(visit, forgeries):
    page = visit(Seal.model_validate_json(forgeries["markup in every name"].data))
    page.set_viewport_size({"width": 360, "height": 700})
    assert verdict(page) == (True, False, {"not_passed"})
    assert "</script><img src=x" in page.locator('#real [data-part="run"]').inner_text()
    assert (page.locator("img").count(), page.title()) == (0, "Check a seal · Meaning Harness")
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 360
