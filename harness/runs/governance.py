"""Rulings on the rules themselves: protocols, specs and the list of keys."""

from pathlib import Path

from pydantic import ValidationError

from harness.errors import InputError
from harness.runs.studies import MODULES, study_named
from harness.runs.workspace import Workspace, check_name
from harness.stats.gates import Protocol
from harness.study import Study
from harness.trust import strict_json
from harness.trust.keys import KEY_LIST, KEY_LIST_PATH, KeyList
from harness.trust.limits import PROTOCOL, SPECS
from harness.trust.records import explain
from harness.trust.rulings import Pin
from harness.trust.specs import Spec


def set_rules(workspace: Workspace, key: str, file: Path, *, reason: str) -> Pin:
    """Pin the bytes of `file` as a protocol or a spec. The ruling is refused if it loosens a limit."""
    data, old = file.read_bytes(), workspace.pins.pins.get(key)
    if key.startswith(SPECS):
        path = f"frozen/specs/{check_name(key.removeprefix(SPECS))}.toml"
        Spec.parse(data, source=str(file)).read_fixtures((workspace.root / path).parent)
    elif key in (protocols := [study + PROTOCOL for study in MODULES]):
        path = old.path if old else f"frozen/protocols/{key.removesuffix(PROTOCOL)}.json"
        try:
            _require_usable(data, study_named(key.removesuffix(PROTOCOL)))
        except ValueError as error:
            fault = explain(error) if isinstance(error, ValidationError) else error
            raise InputError(f"{file} is not a valid protocol: {fault}") from None
    else:
        raise InputError(
            f"{key!r} is not the key of a protocol or a spec: {', '.join(protocols)}, {SPECS}NAME"
        )
    if old and file.resolve() == (workspace.root / old.path).resolve():
        raise InputError(
            f"{old.path} is the pinned version, which the new one is compared with. Leave it as it was "
            "pinned, and give the new version as another file."
        )
    return workspace.pins.freeze(key, path, data, reason=reason)


def _require_usable(data: bytes, study: Study) -> None:
    """A slip that counts as tighter could never be taken back, so it is caught before the ruling."""
    strict_json.loads(data)
    protocol = Protocol.model_validate_json(data)
    if not 0 < protocol.confidence < 1:
        raise ValueError(f"the confidence is a share such as 0.95, not {protocol.confidence:g}")
    empty = study.summarise([], protocol).metrics  # Of no cases, each count is 0 and each rate undefined.
    known = {*empty, *study.headline}
    gated = [gate.metric for gate in protocol.gates]
    for gate in protocol.gates:
        if gate.metric not in known:
            raise ValueError(f"there is no metric {gate.metric!r}. There are: {', '.join(sorted(known))}")
        if gated.count(gate.metric) > 1:
            raise ValueError(f"{gate.metric} has two gates, and only the last would be judged")
        if gate.bound == "at least" and gate.limit > 1 and not isinstance(empty.get(gate.metric), int):
            raise ValueError(f"{gate.metric} cannot reach {gate.limit:g}: write 70% as 0.7")


def add_key(workspace: Workspace, name: str, public: bytes, *, reason: str) -> None:
    keys = workspace.pins.docket.keys.keys
    if name in keys:
        raise InputError(f"{name} is listed already. To change a key, add the new one under another name.")
    _list_keys(workspace, keys | {name: public.hex()}, reason)


def remove_key(workspace: Workspace, name: str, *, reason: str) -> None:
    keys = workspace.pins.docket.keys.keys
    if name not in keys:
        raise InputError(f"There is no key {name!r}. Listed: {', '.join(keys) or 'none'}")
    _list_keys(workspace, {other: public for other, public in keys.items() if other != name}, reason)


def _list_keys(workspace: Workspace, keys: dict[str, str], reason: str) -> None:
    try:
        listed = KeyList(keys=keys)
    except ValidationError as error:
        raise InputError(f"These keys cannot be listed: {explain(error)}") from None
    workspace.pins.freeze(KEY_LIST, KEY_LIST_PATH, listed.to_bytes(), reason=reason)
