"""The default ranker's weights, and their JSON form."""

import json
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from tracebridge.errors import TracebridgeError
from tracebridge.output.destination import write_output
from tracebridge.ranking.learned.features import DECIDING, SITUATIONS, features_of

SHIPPED = Path(__file__).with_name("weights.json")
DECISION_INPUTS = 4 + len(DECIDING)

Number = Annotated[float, Field(ge=-1000, le=1000)]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # By feature. Their weighted sum is a candidate's strength.
    weights: dict[str, Number]
    # The features of an ordinary open issue. Reasons are what sets a candidate apart from it.
    typical: dict[str, Number]
    # The strength of an imagined rival, which even a lone open issue has to beat.
    rival: Number
    # For the log-odds that the best is right: a constant, its strength, that of the rest, its share of the
    # odds, and its DECIDING features.
    decision: tuple[Number, ...] = Field(min_length=DECISION_INPUTS, max_length=DECISION_INPUTS)


class Weights(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # The probability that a suggestion needs.
    threshold: float = Field(gt=0, le=1)
    models: dict[str, Model]

    @model_validator(mode="after")
    def _for_these_features(self) -> Self:
        for situation in SITUATIONS:
            model = self.models.get(situation)
            if not model or not set(model.weights) == set(model.typical) == set(features_of(situation)):
                raise ValueError(f"the features for {situation!r} are not those of this version")
        return self

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    @classmethod
    def from_json(cls, data: object, source: str = "The data") -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
            raise TracebridgeError(f"{source} holds no weights from `tracebridge train` ({cause}).") from None


def read_weights(path: Path) -> Weights:
    try:
        return Weights.from_json(json.loads(path.read_bytes()), str(path))
    except (ValueError, RecursionError) as error:
        raise TracebridgeError(f"{path} is not JSON: {error}") from None


def write_weights(path: Path, weights: Weights) -> None:
    write_output(json.dumps(weights.to_json(), indent=1), path)


@cache
def shipped_weights() -> Weights:
    return read_weights(SHIPPED)
