"""A program that reads a prompt on standard input and prints a reply.

It starts without a shell, in a new empty folder. Its standard error is dropped, as that may quote a key.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.errors import RunError, UnavailableError
from harness.models.generators.remote import MAX_REPLY_BYTES, TransientError, ask_each
from harness.models.generators.requests import Reply, Request
from harness.models.generators.settings import Command
from harness.trust.processes import end


def transcript(request: Request) -> str:
    """The conversation as one text: the instruction, the worked examples, and the question last."""
    instruction, *turns, question = (message.content for message in request.messages)
    examples = [f"Example:\n{asked}\n{reply}" for asked, reply in zip(turns[::2], turns[1::2], strict=True)]
    return "\n\n".join([instruction, *examples, question]) + "\n"


class CommandBackend:
    def __init__(self, settings: Command) -> None:
        self._settings, (self._name, *arguments) = settings, settings.arguments
        if not (program := shutil.which(self._name)):
            raise UnavailableError(f"The generator needs the program {self._name}, which is not on PATH.")
        self._command = [str(Path(program).absolute()), *arguments]

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        return ask_each(self._ask, requests, self._settings, name=self._name)

    def _ask(self, request: Request) -> Reply:
        # Files, because a pipe stays open for as long as any child of the program lives.
        with (
            tempfile.TemporaryDirectory() as folder,
            tempfile.TemporaryFile() as prompt,
            tempfile.TemporaryFile() as output,
        ):
            prompt.write(transcript(request).encode())
            prompt.seek(0)
            with subprocess.Popen(
                self._command, cwd=folder, stdin=prompt, stdout=output, stderr=subprocess.DEVNULL
            ) as process:
                try:
                    code = process.wait(self._settings.timeout)
                except subprocess.TimeoutExpired:
                    end(process)
                    raise TransientError(f"did not end within {self._settings.timeout:g} s") from None
            if code:
                raise TransientError(f"exited with {code} (run it by hand to see why)")
            output.seek(0)
            reply = output.read(MAX_REPLY_BYTES + 1)
        if len(reply) > MAX_REPLY_BYTES:
            raise RunError(f"{self._name} printed more than {MAX_REPLY_BYTES:,} bytes at once.")
        return Reply(reply.decode(errors="replace").strip())
