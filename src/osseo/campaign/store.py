"""The folder of stored work, in which every file is named by what determines it."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from osseo.errors import DamagedFileError, InputError

T = TypeVar("T")
log = logging.getLogger("osseo")


@dataclass(frozen=True)
class Store:
    """Paths under one results folder. Tasks refer to files relative to `results`."""

    results: Path

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "Store":
        """The store under a config's `results_dir`, which is needed before the rest is checked."""
        folder = config.get("results_dir", "results")
        if not isinstance(folder, str) or not folder or {"{", "}"} & set(folder):
            raise InputError(
                f"results_dir: expected a folder's path with no braces, not {folder!r}"
            )
        return cls(Path(folder).expanduser())

    @property
    def root(self) -> Path:
        return self.results / "store"

    @property
    def plan(self) -> Path:
        """The jobs of the latest config."""
        return self.root / "plan.json"

    def task(self, key: str) -> Path:
        """What a job is to do."""
        return self.root / "tasks" / f"{key}.json"

    def solve(self, model_key: str, sample_key: str) -> Path:
        """The result of one sample."""
        return self.root / "solves" / model_key / sample_key[:2] / f"{sample_key}.json"

    def artefact(self, key: str, suffix: str = ".npz") -> Path:
        """A mesh, a basis or a field."""
        return self.root / "artefacts" / f"{key}{suffix}"


def fixed_size(path: Path) -> int:
    """The size of a published table or archive. For text, which may be amended, it is 0."""
    size = path.stat().st_size
    return size if path.suffix in (".parquet", ".npz") else 0


def remembered(
    path: Path, make: Callable[[], T], save: Callable[[Path, T], None], load: Callable[[Path], T]
) -> T:
    """The content of a stored file, which is made first if it is missing or damaged.

    It is always read back from the file, so that fresh and stored results cannot differ.
    """
    try:
        return load(path)
    except FileNotFoundError:
        pass
    except DamagedFileError:
        log.warning("%s is damaged, and is being made again", path)
    save(path, make())
    return load(path)
