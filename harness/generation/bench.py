"""What both generating studies work with: a generator, its prompts, and a pinned design of the verifier."""

from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic import Field

from harness.errors import InputError
from harness.generation.lockstep import Failed, Loop, in_lockstep
from harness.generation.writing import Writer
from harness.meaning.records import Pair, Result
from harness.meaning.study import STUDY as MEANING
from harness.meaning.study import verifier_of
from harness.models.cache import cache_dir
from harness.models.generators.generator import Generator
from harness.models.generators.prompts import Prompts
from harness.models.generators.settings import GeneratorRef, provenance
from harness.models.refs import ModelRef
from harness.study import Design, ModelUse, ResolvedDesign
from harness.trust.pins import Pins, read_checked
from harness.trust.records import Model

if TYPE_CHECKING:
    from harness.meaning.verifier import Verifier

T = TypeVar("T")

VERIFIER = "verifier"


class BenchSettings(Model):
    verifier: str  # A pinned design of the meaning study.
    generator: GeneratorRef
    prompts: str = Field(pattern=r"^[\w-]+$")
    temperature: float = Field(ge=0, le=2)
    retries: int = Field(ge=0, le=20)

    def files(self, root: Path, *, tasks: Collection[str]) -> dict[str, str]:
        """The prompts, and the verifier's frozen document with all its files."""
        prompts = f"frozen/prompts/{self.prompts}.toml"
        if (root / prompts).is_file():  # If it is not, the pinning says so.
            Prompts.read((root / prompts).read_bytes(), needs=tasks)
        pins, prefix = Pins(root), f"{MEANING.name}/design/"
        if self.verifier not in pins.names(prefix):
            names = ", ".join(pins.names(prefix))
            raise InputError(f"The verifier {self.verifier!r} is no pinned design. Those are: {names}")
        verifier = ResolvedDesign.from_bytes(pins.read(prefix + self.verifier), source=self.verifier)
        for path in verifier.files.values():
            read_checked(root, path, verifier.sources[path])
        files = {"prompts": prompts, VERIFIER: pins.pins[prefix + self.verifier].path}
        return files | {f"{VERIFIER}/{key}": path for key, path in verifier.files.items()}


def verifier_within(design: Design) -> Design:
    resolved = ResolvedDesign.from_bytes(design.files[VERIFIER], source="The verifier")
    files = {key: design.files[f"{VERIFIER}/{key}"] for key in resolved.files}
    return Design(design.files[VERIFIER], resolved, files)


def bench_models(settings: BenchSettings, design: Design) -> list[ModelUse]:
    verifying = MEANING.models(verifier_within(design))
    return [
        ModelUse(use="generator", **provenance(settings.generator)),
        *(model.model_copy(update={"use": f"verifier_{model.use}"}) for model in verifying),
    ]


def recorded(settings: GeneratorRef, *, cache: bool) -> Generator:
    """Generations have a file of their own: unlike scores, they may have been paid for."""
    from harness.meaning.private_cache import PrivateCache

    return Generator(settings, record=PrivateCache(cache_dir() / "generations.sqlite") if cache else None)


class Bench:
    def __init__(
        self, settings: BenchSettings, design: Design, *, cache: bool, verifier: Design | None = None
    ) -> None:
        """`verifier` takes the place of the design's own."""
        self.writer = Writer(Prompts.read(design.files["prompts"]), settings.temperature, settings.retries)
        self.verifier_design = verifier or verifier_within(design)
        self._generator, self._cache = recorded(settings.generator, cache=cache), cache

    @cached_property
    def verifier(self) -> "Verifier":
        return verifier_of(self.verifier_design, cache=self._cache)

    def verify(self, pairs: Sequence[Pair]) -> list[Result]:
        return self.verifier.check_many(pairs)

    def run(self, loops: Sequence[Loop[T]]) -> list[T | Failed]:
        return in_lockstep(loops, self._generator, self.verify)

    def enforces_with(self, model: ModelRef) -> bool:
        return any(used.revision == model.revision for used in MEANING.models(self.verifier_design))
