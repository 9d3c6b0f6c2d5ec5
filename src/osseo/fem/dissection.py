"""Nested dissection of a mesh, and the structure of the Cholesky factor that follows from it.

METIS halves the cells again and again, cutting few faces. A node is eliminated in the smallest
piece that holds all its cells, so each separator is one sheet of faces and gives one dense front.
"""

from dataclasses import dataclass

import numpy as np
import pymetis
from numpy.typing import NDArray
from scipy import sparse

from osseo.fem.mesh import Ints, Mesh

LEAF_NODES = 45
MIRROR_HEIGHT = 1
"""Nodes on mirror planes wait until this level, so that all symmetry classes share those below."""


@dataclass(frozen=True, eq=False)
class Front:
    """One step of the elimination. Nodes are counted in elimination order.

    first, start, stop: its descendants eliminate nodes first:start, and it eliminates start:stop.
    nodes: those pivots, then the later nodes that they are coupled to.
    entries, rows, columns: the matrix's blocks that enter here, and their places in `nodes`.
    children: for each, its index and the places in `nodes` of the nodes that it passes on.
    """

    first: int
    start: int
    stop: int
    nodes: Ints
    entries: Ints
    rows: Ints
    columns: Ints
    children: tuple[tuple[int, Ints], ...]

    @property
    def size(self) -> int:
        """How many numbers of the factor it holds."""
        return 9 * len(self.nodes) * (self.stop - self.start)


@dataclass(frozen=True, eq=False)
class Dissection:
    """order: the nodes that can move, in elimination order. fronts: children before parents."""

    order: Ints
    fronts: tuple[Front, ...]


def node_pieces(mesh: Mesh) -> Ints:
    """The first and last leaf (n, 2) among the cells of each node."""
    depth = max(0, round(np.log2(len(mesh.points) / LEAF_NODES)))
    depth = min(depth, len(mesh.cells).bit_length() - 1)
    leaf = np.zeros(len(mesh.cells), dtype=np.int64)
    if depth:
        corners = np.sort(mesh.faces()[:, :, :3].reshape(-1, 3), axis=1)
        order = np.lexsort(corners.T)
        twin = np.flatnonzero((corners[order[1:]] == corners[order[:-1]]).all(axis=1))
        pairs = np.array([order[twin], order[twin + 1]]) // 4
        graph = sparse.csr_array(
            (np.ones(pairs.size), (pairs.ravel(), pairs[::-1].ravel())), shape=(len(leaf),) * 2
        )
        adjacency = pymetis.CSRAdjacency(graph.indptr, graph.indices)
        options = pymetis.Options(seed=1, ufactor=200, ncuts=4)
        leaf[:] = pymetis.part_graph(2**depth, adjacency, recursive=True, options=options)[1]
    low, high = np.full(len(mesh.points), 2**depth - 1), np.zeros(len(mesh.points), dtype=np.int64)
    np.minimum.at(low, mesh.cells.ravel(), leaf.repeat(mesh.cells.shape[1]))
    np.maximum.at(high, mesh.cells.ravel(), leaf.repeat(mesh.cells.shape[1]))
    return np.column_stack([low, high])


def dissect(
    pieces: Ints, rows: Ints, columns: Ints, moving: NDArray[np.bool_], mirrored: NDArray[np.bool_]
) -> Dissection:
    """Plan the factorisation of a matrix with a 3 x 3 block at each (row, column) of nodes."""
    low, high = pieces.T
    height = np.frexp(low ^ high)[1].astype(np.int64)
    height = np.where(mirrored, np.maximum(height, MIRROR_HEIGHT), height)
    last_leaf = low | ((1 << height) - 1)
    order = np.lexsort((high, low, height, last_leaf))
    order = order[moving[order]]
    rank = np.full(len(pieces), -1)
    rank[order] = np.arange(len(order))
    rows, columns = rank[rows], rank[columns]
    entries = np.flatnonzero((columns >= 0) & (rows >= columns))
    entries = entries[np.argsort(columns[entries], kind="stable")]
    keys = np.column_stack([last_leaf, height])[order]
    bounds = np.r_[0, 1 + np.flatnonzero(np.diff(keys, axis=0).any(axis=1)), len(order)]
    batches = np.split(entries, np.searchsorted(columns[entries], bounds[1:-1]))

    fronts: list[Front] = []
    waiting: list[list[tuple[int, Ints]]] = [[] for _ in batches]
    for index, own in enumerate(batches):
        start, stop = bounds[index : index + 2].tolist()
        nodes = np.unique(np.concatenate([rows[own], *(passed for _, passed in waiting[index])]))
        children = tuple((child, nodes.searchsorted(passed)) for child, passed in waiting[index])
        first = min([start] + [fronts[child].first for child, _ in children])
        places = nodes.searchsorted(rows[own]), columns[own] - start
        fronts.append(Front(first, start, stop, nodes, own, *places, children))
        if len(later := nodes[stop - start :]):
            waiting[bounds.searchsorted(later[0], side="right") - 1].append((index, later))
    return Dissection(order, tuple(fronts))
