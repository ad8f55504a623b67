"""Firing a spec's probes at a target. A probe that errs or runs out of time has not passed."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from harness.errors import InputError
from harness.trust.processes import end
from harness.trust.specs import Probe, Request, Spec

LONGEST_OUTPUT = 8 * 2**20
_URL = re.compile(r"https?://")


@dataclass(frozen=True)
class Fired:
    name: str
    status: Literal["passed", "failed", "errored"]
    detail: str = ""


class ProbeError(Exception):
    """The probe got no whole answer."""


def fire(spec: Spec, fixtures: Mapping[str, bytes], target: str) -> Iterator[Fired]:
    """Each probe gets a new scratch folder, and its own copy of the fixtures as they were hashed."""
    if not _URL.match(target):
        if any(probe.request for probe in spec.probes):
            raise InputError(f"This spec sends requests, so the target must be an http(s) URL, not {target}.")
        if not Path(target).exists():
            raise InputError(f"The target {target} is no file, folder or http(s) URL.")
        target = str(Path(target).resolve())
    for probe in spec.probes:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
            folders = {name: Path(temporary, name) for name in ("fixtures", "scratch")}
            for folder in folders.values():
                folder.mkdir()
            for name, data in fixtures.items():
                (folders["fixtures"] / name).write_bytes(data)
            places = {"target": target, "python": sys.executable} | {n: str(f) for n, f in folders.items()}
            try:
                if probe.request:
                    status, output = _send(probe, probe.request, target)
                else:
                    status, output = _run(probe, spec.environment, places)
                fired = _judge(probe, status, output)
            except ProbeError as error:
                fired = Fired(probe.name, "errored", str(error))
        yield fired


def _judge(probe: Probe, status: int, output: bytes) -> Fired:
    if len(output) > LONGEST_OUTPUT:
        raise ProbeError(f"The output is over {LONGEST_OUTPUT // 2**20} MiB.")
    text = output.decode(errors="replace")
    faults = [f"status {status}, not {probe.status}"] if status != probe.status else []
    faults += [f"no {part!r} in the output" for part in probe.contains if part not in text]
    faults += [f"{part!r} in the output" for part in probe.lacks if part in text]
    if not faults:
        return Fired(probe.name, "passed")
    return Fired(probe.name, "failed", f"{'; '.join(faults)}. The output ends: {text.strip()[-300:]!r}")


def _run(probe: Probe, environment: Mapping[str, str], places: Mapping[str, str]) -> tuple[int, bytes]:
    """There is no shell, and a place is filled in once: a target's name cannot become code."""

    def fill(text: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda match: places.get(match[1], match[0]), text)

    with tempfile.TemporaryFile() as output:
        try:
            process = subprocess.Popen(
                [fill(argument) for argument in probe.run or ()],
                cwd=places["target"] if Path(places["target"]).is_dir() else places["scratch"],
                env=os.environ | {name: fill(value) for name, value in environment.items()},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        except (OSError, ValueError) as error:
            raise ProbeError(f"It did not start: {error}") from None
        try:
            process.communicate(probe.input.encode(), timeout=probe.seconds)
        except subprocess.TimeoutExpired:
            raise ProbeError(f"It ran for more than {probe.seconds:g} s.") from None
        finally:
            end(process)
        output.seek(0)
        return process.returncode, output.read(LONGEST_OUTPUT + 1)


def _send(probe: Probe, request: Request, target: str) -> tuple[int, bytes]:
    """Only the target is asked: no redirect is followed and no proxy is used."""
    import httpx

    body, deadline = bytearray(), time.monotonic() + probe.seconds
    try:
        with httpx.stream(
            request.method,
            target.rstrip("/") + request.path,
            headers=request.headers,
            content=probe.input.encode(),
            timeout=probe.seconds,
            trust_env=False,
        ) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise ProbeError(f"The answer took more than {probe.seconds:g} s.")
                if len(body) > LONGEST_OUTPUT:
                    break
            return response.status_code, bytes(body)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise ProbeError(f"The request failed: {error!r}") from None
