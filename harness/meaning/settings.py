"""What a design can set. Each rung of the ladder changes one of these."""

from typing import Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from harness.data.vocabulary import Dimension, Relation
from harness.models.parser import ParserRef
from harness.models.refs import ModelRef

Check = Literal[
    "entity.name",
    "entity.code",
    "entity.omission",
    "value.number",
    "value.unit",
    "value.operator",
    "value.date",
    "value.omission",
    "value.swap",
    "role.swap",
    "role.participant",
    "role.attribute",
    "role.direction",
    "role.comparison",
    "scope.quantifier",
    "scope.connective",
    "scope.condition",
    "modality.force",
    "modality.hedge",
    "order.swap",
    "order.cause",
    "polarity.negation",
    "polarity.antonym",
]
CHECKS: tuple[Check, ...] = get_args(Check)


class Thresholds(BaseModel):
    """An adapter's support accepts from `accept` up, and rejects below `reject`. Between them it abstains."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    accept: float = Field(gt=0, lt=1)
    reject: float = Field(gt=0, lt=1)
    chosen_on: str | None = None
    """The digest of the calibration set. A run on that set says so."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.reject > self.accept:
            raise ValueError("reject must not be above accept")
        return self


class Settings(BaseModel):
    """The resolved settings of a design. The defaults are two-way NLI on the whole text."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    nli: ModelRef
    parser: ParserRef
    lexicon: str = Field(default="english-1", pattern=r"^[\w-]+$")
    accept_at: float = Field(default=0.5, gt=0, lt=1)
    """Entailment below this counts against a claim."""
    proof_at: float = Field(default=0.9, gt=0, lt=1)
    """Where positive proof is needed, a claim's entailment must also reach this."""
    nli_settles: tuple[Dimension, ...] = ("role", "polarity")
    """Dimensions in which entailed claims stand in for a check that could not tell."""
    literal_checks: bool = False
    """Check names, codes, numbers, dates and negation."""
    role_check: bool = False
    """Check subjects and objects."""
    representation: Literal["text", "claims"] = "text"
    """`claims` proves claim by claim and checks all seven dimensions."""
    combination: Literal["either", "proof"] = "either"
    normalise: bool = False
    """Compare numbers, units and dates by value, not by spelling."""
    applicability: Literal["cues", "parse"] = "cues"
    matching: Literal["all", "any"] = "all"
    """How many of the claims that carry a dimension must be proved."""
    vetoes: tuple[Check, ...] = CHECKS
    """The checks that may reject. What any other finds violated is reported as unknown."""
    adapter: str | None = Field(default=None, pattern=r"^[\w-]+$")
    """A trained adapter of `nli`, which then gives the proof in place of stock entailment."""
    readings: Literal["forward", "both"] = "forward"
    """`both` also shows the adapter an `equivalent` pair rewrite first, and takes the mean risk."""
    doubts: bool = False
    """Abstain on a look-alike word, another kind of the same thing, or instructions that changed places."""
    bare_steps: bool = False
    """For `doubts`, count any sentence with no subject as an instruction, whatever its parse."""
    time_words: tuple[str, ...] = ()
    """With these, abstain if one text says "after" and the other has none of them, nor the lexicon's."""
    condition_words: tuple[str, ...] = ()
    """With these, abstain if a summary repeats a conditional clause with none of them, nor the lexicon's."""
    thresholds: dict[Relation, Thresholds] = {}
    """As `harness calibrate` chooses them. For a relation with none, `proof_at` and `accept_at` serve."""
    documents: dict[Relation, Thresholds] | None = None
    """Judge long texts unit by unit, at these thresholds. For a relation with none, the pair's serve."""
    checker: str | None = Field(default=None, pattern=r"^([\w-]+/)*[\w-]+\.py:[A-Za-z_]\w*$")
    """`file.py:function` in the workspace, which then gives every verdict in place of the rest."""

    @field_validator("nli", mode="before")
    @classmethod
    def _pinned(cls, nli: object) -> object:
        if isinstance(nli, str):
            raise ValueError(f"a name pins no revision; `harness design new --nli {nli}` writes both")
        return nli

    @model_validator(mode="after")
    def _documents_have_an_adapter(self) -> Self:
        if self.documents and not self.adapter:
            raise ValueError(
                "the thresholds in `documents` are an adapter's; without one, set `documents = {}`"
            )
        return self

    def files(self) -> dict[str, str]:
        """The files that the design depends on, relative to the workspace."""
        files = {"lexicon": f"frozen/lexicons/{self.lexicon}.toml"}
        files |= {"checker": self.checker.partition(":")[0]} if self.checker else {}
        return files | ({"adapter": f"frozen/adapters/{self.adapter}.safetensors"} if self.adapter else {})
