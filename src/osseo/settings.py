"""The parts that every config section is made of."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationInfo,
    WrapValidator,
    model_serializer,
    model_validator,
)

MAX_SAMPLES = 200_000
TAIL_SDS = 4.0
DISTRIBUTION_KEYS = {
    "uniform": ("low", "high"),
    "loguniform": ("low", "high"),
    "triangular": ("low", "mode", "high"),
    "normal": ("mean", "sd"),
    "lognormal": ("mean", "sd"),
    "choice": ("values",),
}


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """A message for a name that is not among `known`, with the nearest one that is."""
    nearest = get_close_matches(str(name).lower(), list(known), n=1, cutoff=0)
    hint = f"; the nearest known one is '{nearest[0]}'" if nearest else ""
    return f"unknown {kind} '{name}'{hint}"


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Lay `changes` over `base`, section by section. A distribution is replaced whole."""
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(merged.get(key), Mapping)
        if nested and value is None:
            continue
        if nested and isinstance(value, Mapping) and "distribution" not in value:
            value = merge(merged[key], value)
        merged[key] = value
    return merged


class Section(BaseModel):
    """A frozen group of keys. A partly given subsection keeps the rest of its default."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _fill_subsections(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        fields = cls.model_fields
        if cls.model_config.get("extra") == "forbid":
            strangers = [unknown("key", key, fields) for key in given if key not in fields]
            if strangers:
                raise ValueError("\n".join(strangers))
        defaults = {}
        for key in given.keys() & fields.keys():
            default = fields[key].get_default(call_default_factory=True, validated_data={})
            if isinstance(default, Section):
                defaults[key] = default.model_dump(exclude_unset=True)
        return merge(defaults, given)


class Quantity(BaseModel):
    """A physical input: a number, `[low, high]` or a named distribution.

    Every kind is bounded by `low` and `high`. `mean` and `sd` are those of the quantity itself,
    for a log-normal too, before its tails are cut.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    distribution: str
    low: float
    high: float
    mode: float = 0.0
    mean: float = 0.0
    sd: float = 0.0
    values: tuple[float, ...] = ()
    limits: tuple[float, float, str] = (-math.inf, math.inf, "")

    def check(self, value: float) -> None:
        """Raise a ValueError if `value` is outside the physical limits of this input."""
        Limits(*self.limits).check(value)

    @property
    def varies(self) -> bool:
        return self.low < self.high

    @property
    def mid(self) -> float:
        """The nominal value: mid-range, or the centre of a distribution that has one."""
        if not self.varies:
            return self.low
        match self.distribution:
            case "loguniform":
                return math.sqrt(self.low * self.high)
            case "triangular":
                return self.mode
            case "normal" | "lognormal":
                return self.mean
            case "choice":
                return sorted(self.values)[len(self.values) // 2]
        return (self.low + self.high) / 2

    @model_validator(mode="before")
    @classmethod
    def _read(cls, given: Any) -> Any:
        if isinstance(given, Quantity):
            return given
        if isinstance(given, Mapping):
            return _read_distribution(given)
        ends = given if isinstance(given, list | tuple) else (given, given)
        if len(ends) != 2:
            raise ValueError(f"a range is [low, high], with decimal points, not {list(given)}")
        return {"distribution": "uniform", "low": _number(ends[0]), "high": _number(ends[1])}

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low > self.high:
            raise ValueError(f"the range [{self.low:g}, {self.high:g}] is reversed")
        if self.distribution == "loguniform" and self.low <= 0:
            raise ValueError("a loguniform distribution needs a positive 'low'")
        if not self.low <= self.mid <= self.high:
            raise ValueError(f"the centre {self.mid:g} is outside [{self.low:g}, {self.high:g}]")
        return self

    @model_serializer
    def _as_written(self) -> Any:
        if self.distribution == "uniform":
            return [self.low, self.high] if self.varies else self.low
        if self.distribution == "choice":
            return {"distribution": "choice", "values": list(self.values)}
        keys = ("distribution", *DISTRIBUTION_KEYS[self.distribution], "low", "high")
        return {key: getattr(self, key) for key in keys}


def _number(given: Any) -> float:
    try:
        # Text is let through because YAML reads 1e3, which has no decimal point, as text.
        value = float(given)
    except (TypeError, ValueError):
        value = math.nan
    if isinstance(given, bool) or not math.isfinite(value):
        raise ValueError(f"{given!r} is not a number (use a decimal point, and no unit)")
    return value


def log_moments(mean: float, sd: float) -> tuple[float, float]:
    """Mean and standard deviation of ln X, for a log-normal X with those of its own."""
    variance = 2 * math.log(math.hypot(1, sd / mean))
    return math.log(mean) - variance / 2, math.sqrt(variance)


def _read_distribution(given: Mapping[str, Any]) -> dict[str, Any]:
    if "distribution" not in given:
        raise ValueError(f"the key 'distribution' is missing ({', '.join(DISTRIBUTION_KEYS)})")
    name = str(given["distribution"]).lower().replace("-", "").replace("_", "")
    if name not in DISTRIBUTION_KEYS:
        raise ValueError(unknown("distribution", given["distribution"], DISTRIBUTION_KEYS))
    needed = DISTRIBUTION_KEYS[name]
    allowed = {*needed, "low", "high"} if "sd" in needed else set(needed)
    for key in given.keys() - allowed - {"distribution"}:
        raise ValueError(unknown(f"key of a {name} distribution", key, sorted(allowed)))
    for key in needed:
        if key not in given:
            raise ValueError(f"a {name} distribution needs '{key}'")
    if name == "choice":
        if not isinstance(given["values"], list | tuple) or not given["values"]:
            raise ValueError("'values' is a list of at least one number")
        values = [_number(value) for value in given["values"]]
        return {"distribution": name, "values": values, "low": min(values), "high": max(values)}
    numbers = {key: _number(given[key]) for key in allowed & given.keys()}
    if "sd" in needed:
        numbers = _tails(name, numbers["mean"], numbers["sd"]) | numbers
    return {"distribution": name, **numbers}


def _tails(name: str, mean: float, sd: float) -> dict[str, float]:
    if sd <= 0 or (name == "lognormal" and mean <= 0):
        raise ValueError("'sd', and the 'mean' of a lognormal, must be positive")
    if name == "normal":
        return {"low": mean - TAIL_SDS * sd, "high": mean + TAIL_SDS * sd}
    centre, spread = log_moments(mean, sd)
    return {
        "low": math.exp(centre - TAIL_SDS * spread),
        "high": math.exp(centre + TAIL_SDS * spread),
    }


@dataclass(frozen=True)
class Limits:
    """The physical limits of a `Quantity` field, both ends included."""

    lowest: float
    highest: float
    hint: str

    def check(self, value: float) -> None:
        if not self.lowest <= value <= self.highest:
            hint = f": {self.hint}" if self.hint else ""
            raise ValueError(f"{value:g} is outside {self.lowest:g} to {self.highest:g}{hint}")

    def _apply(self, given: Any, read: Callable[[Any], Quantity]) -> Quantity:
        value = read(given)
        if isinstance(given, Mapping) and "sd" in given:
            self.check(value.mean)
            cut = {"low": max(value.low, self.lowest), "high": min(value.high, self.highest)}
            value = value.model_copy(update={k: v for k, v in cut.items() if k not in given})
        self.check(value.low)
        self.check(value.high)
        return value.model_copy(update={"limits": (self.lowest, self.highest, self.hint)})

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return WrapValidator(self._apply).__get_pydantic_core_schema__(source, handler)


def quantity(lowest: float, highest: float, hint: str = "") -> Limits:
    """Hold a field within limits: `Annotated[Quantity, quantity(0, 0.499, "why")]`.

    The tails of a normal or log-normal are cut at the limits.
    """
    return Limits(lowest, highest, hint)


def _existing_file(path: Path, info: ValidationInfo) -> Path:
    """In the context "stored", the config is a finished run's, whose files may have moved."""
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib raises on an unknown user)
    if info.context != "stored" and not path.is_file():
        raise ValueError(f"there is no file '{path}' (paths start from the working directory)")
    return path


InputFile = Annotated[Path, AfterValidator(_existing_file)]
Count = Annotated[int, Field(ge=1, strict=True)]


class Sampling(Section):
    """How the rows of a campaign are chosen."""

    method: Literal["lhs", "monte_carlo", "sobol"] = Field(
        default="lhs",
        description="Space-filling Latin hypercube, plain Monte Carlo or scrambled Sobol.",
    )
    samples: Count = Field(default=500, description="Rows of the design.")
    extra_samples: tuple[Count, ...] = Field(
        default=(),
        description="Further blocks of rows, such as `[250, 250]`. Earlier rows are kept.",
    )
    seed: int = Field(default=1, ge=0, strict=True, description="Seed of the design.")
    correlations: tuple[tuple[str, str, Annotated[float, Field(gt=-1, lt=1)]], ...] = Field(
        default=(),
        description="Spearman rank correlations, each as `[column, column, coefficient]`.",
    )
    table: InputFile | None = Field(
        default=None,
        description="Your own samples, in place of a design. Inputs it lacks are mid-range.",
    )

    @property
    def total(self) -> int:
        return self.samples + sum(self.extra_samples)

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if self.total > MAX_SAMPLES:
            raise ValueError(f"{self.total:,} samples are over the limit of {MAX_SAMPLES:,}")
        if self.table and (self.correlations or self.extra_samples):
            raise ValueError("a 'table' cannot be combined with 'correlations' or 'extra_samples'")
        return self
