"""A growing reduced basis of one symmetry class, with every term projected on it."""

import numpy as np

from osseo.fem.assembly import Model, Region, each_direction
from osseo.fem.mesh import Floats
from osseo.fem.reduced import Projection
from osseo.fem.subspace import Stack, Subspace


class Projector:
    """Keeps the basis V and the sketch Z region by region, since each term acts on one region."""

    def __init__(self, model: Model, probes: list[Floats]) -> None:
        self.model, self.probes = model, probes
        self.space = Subspace(3 * len(model.mesh.points))
        self.bases = [Stack(3 * len(region.nodes)) for region in model.regions]
        self.sketches = [Stack(3 * len(region.nodes)) for region in model.regions]
        stiffness = [index for index, region in enumerate(model.regions) for _ in region.terms]
        self.owners = stiffness + list(range(len(model.parts)))
        empty = np.zeros((len(self.owners), 0, 0))
        self.projection = Projection(empty, empty, np.zeros((len(probes), 0, probes[0].shape[1])))

    @property
    def size(self) -> int:
        """The number of basis vectors."""
        return len(self.space.vectors.rows)

    def add_vectors(self, block: Floats) -> None:
        """Extend the basis by what is new in (3 n, k) displacements."""
        old, known = self.size, self.projection
        block = self.space.extend(block / np.linalg.norm(block, axis=0))[0]
        local = self._keep(block, self.bases)
        terms = np.pad(known.terms, ((0, 0), (0, self.size - old), (0, self.size - old)))
        sketches = np.pad(known.sketches, ((0, 0), (0, 0), (0, self.size - old)))
        for term, owner in enumerate(self.owners):
            image = self._apply(term, local[owner])
            terms[term, :, old:] = self.bases[owner].rows @ image
            terms[term, old:, :old] = terms[term, :old, old:].T
            sketches[term, :, old:] = self.sketches[owner].rows @ image
        overlaps = np.array([local[part].T @ probe for part, probe in enumerate(self.probes)])
        self.projection = Projection(terms, sketches, np.hstack([known.overlaps, overlaps]))

    def add_sketch(self, noise: Floats) -> None:
        """Add the sketch (3 n, s) of one more anchor."""
        known = self.projection
        local = self._keep(noise, self.sketches)
        rows = np.zeros((len(self.owners), noise.shape[1], self.size))
        for term, owner in enumerate(self.owners if self.size else ()):
            rows[term] = (self.bases[owner].rows @ self._apply(term, local[owner])).T
        self.projection = Projection(known.terms, np.hstack([known.sketches, rows]), known.overlaps)

    def loads(self, coefficients: Floats) -> Floats:
        """sum_q A_q V c_q, (3 n, k), for coefficients (terms, r, k)."""
        total = np.zeros((len(self.model.mesh.points), 3 * coefficients.shape[2]))
        for index, region in enumerate(self.model.regions):
            own = [term for term, owner in enumerate(self.owners) if owner == index]
            basis = self.bases[index].rows.T
            load = sum(self._apply(term, basis @ coefficients[term]) for term in own)
            total[region.nodes] += np.reshape(load, (len(region.nodes), -1))
        return total.reshape(3 * len(total), -1)

    def _keep(self, block: Floats, stacks: list[Stack]) -> list[Floats]:
        local = [region.restrict(block) for region in self.model.regions]
        for stack, rows in zip(stacks, local, strict=True):
            stack.append(rows)
        return local

    def _apply(self, term: int, vectors: Floats) -> Floats:
        owner = self.owners[term]
        region: Region = self.model.regions[owner]
        if term >= len(self.owners) - len(self.probes):
            return each_direction(region.mass, vectors)
        return region.terms[term - self.owners.index(owner)] @ vectors
