"""The Gibbs step, compiled: every row's Gaussian conditional, drawn in one pass.

`conditional.py` states the model and is the way in. Here a rating y of column j is the vector

    e = √(w_row w_j) [d_j, offset_j - y, 0, …]

so that its weighted residual at x is e · [x, 1], and the row's energy (twice its negative log
density) is the quadratic form of [x, 1] in

    M = Σ e eᵀ + [Λ, -Λμ; -μᵀΛ, μᵀΛμ].

One register-tiled Gram product gives M: precision and shift together. LANES rows are then
factorised at once, one to a lane, so the Cholesky runs at full vector width however small the
matrix is. Its last pivot is the least energy, which gives the squared error at the draw with no
second pass over the ratings. A row with few ratings skips all this for rank-one updates.
"""

import numpy as np
from numba import njit

from posterior.arrays import Floats, Indices, Longs
from posterior.jit import inlined, integer, kernel, reads, writes
from posterior.simd import (
    LANES,
    TILE,
    add_multiple,
    broadcast,
    dot,
    empty_tile,
    inverse_sqrt,
    load,
    plus_outer,
    prefetch,
    splat,
    store,
    transposed,
)

CHUNK = 128  # ratings gathered at a time: they stay in the first-level cache
LINE = 16  # numbers in a cache line
CACHED = 2**20  # numbers: a larger design comes from memory, and is worth asking for ahead
ONE = np.float32(1)


@njit
def _scratch(size: int) -> Floats:
    """Zeros that start on a cache line."""
    buffer = np.zeros(size + LINE, np.float32)
    start = (64 - buffer.ctypes.data % 64) % 64 // 4
    return buffer[start : start + size]


@inlined
def _copy(out: Floats, at: int, run: Floats, run_at: int, size: int) -> None:
    for k in range(0, size, LANES):
        store(out, at + k, load(run, run_at + k))


@inlined
def _multiply(
    out: Floats, at: int, matrices: Floats, which: int, run: Floats, run_at: int, dim: int
) -> None:
    """Write the product of a run of `dim` numbers and the matrix `matrices[which]`."""
    width = matrices.shape[2]
    for k in range(0, width, LANES):
        entry, even, odd = which * width * width + k, splat(0), splat(0)
        for i in range(0, dim - 1, 2):
            even = even + broadcast(run, run_at + i) * load(matrices, entry + i * width)
            odd = odd + broadcast(run, run_at + i + 1) * load(matrices, entry + (i + 1) * width)
        if dim % 2:
            odd = odd + broadcast(run, run_at + dim - 1) * load(matrices, entry + (dim - 1) * width)
        store(out, at + k, even + odd)


@inlined
def _gather(
    gathered: Floats,
    columns: Indices,
    values: Floats,
    first: int,
    count: int,
    design: Floats,
    column_roots: Floats,
    row_root: float,
    last_slot: Floats,
) -> None:
    """Write the vectors e of `count` ratings, one after another."""
    width = design.shape[1]
    for k in range(0, width, LANES):
        slot = load(last_slot, k)
        for n in range(count):
            # Unsigned indices spare numba's check for negative ones.
            j = np.int64(columns[np.uint64(first + n)])
            entry = load(design, j * width + k) - broadcast(values, first + n) * slot
            store(gathered, n * width + k, entry * (broadcast(column_roots, j) * splat(row_root)))
    if design.size > CACHED:  # the next ones arrive while these are worked on
        for n in range(first + count, min(first + 2 * count, len(columns))):
            for k in range(0, width, LINE):
                prefetch(design, np.int64(columns[np.uint64(n)]) * width + k)


@inlined
def _add_two_tiles(
    gram: Floats, rows: Floats, count: int, width: int, i: int, j: int, down: int, across: int
) -> None:
    """Add the tile of rowsᵀ rows at (i, j) and a neighbour, which shares half of its loads."""
    first = second = empty_tile()
    for at in range(0, count * width, width):
        first = plus_outer(first, rows, at + i, load(rows, at + j))
        second = plus_outer(second, rows, at + i + down, load(rows, at + j + across))
    for k in range(TILE):
        here, there = (i + k) * width + j, (i + down + k) * width + j + across
        store(gram, here, load(gram, here) + first[k])
        store(gram, there, load(gram, there) + second[k])


@inlined
def _add_gram(gram: Floats, rows: Floats, count: int, dim: int, width: int) -> None:
    """Add the lower triangle of rowsᵀ rows. Summing each chunk from zero keeps float32 accurate
    on a row with a million ratings."""
    for band in range(0, dim + 1, LANES):
        for j in range(0, band, 2 * LANES):
            for i in range(band, min(band + LANES, dim + 1), TILE):
                _add_two_tiles(gram, rows, count, width, i, j, 0, LANES)
        if band % (2 * LANES) == 0:  # the square on the diagonal is left over
            _add_two_tiles(gram, rows, count, width, band, band, TILE, 0)


@inlined
def _row_start(i: int) -> int:
    return i * (i + 1) // 2 * LANES


@inlined
def _interleave(system: Floats, grams: Floats, dim: int, width: int) -> None:
    """Pack the lower triangles of LANES matrices by rows, each in its own lane. What a row writes
    past its end, the next one overwrites."""
    for i in range(dim + 1):
        for j in range(0, i + 1, LANES):
            entries = transposed(grams, i * width + j, len(grams) // LANES)
            for k in range(LANES):
                store(system, _row_start(i) + (j + k) * LANES, entries[k])


@inlined
def _factorise(system: Floats, dim: int) -> None:
    """Cholesky in place. The diagonal is left inverted, but for the last pivot, left as it is."""
    for j in range(dim + 1):
        pivot_row, column = _row_start(j), j * LANES
        pivot = load(system, pivot_row + column)
        for k in range(0, column, LANES):
            pivot = pivot - load(system, pivot_row + k) * load(system, pivot_row + k)
        scale = inverse_sqrt(pivot)
        store(system, pivot_row + column, scale if j < dim else pivot)
        for i in range(j + 1, dim + 1, 2):
            # Two rows share each load of the pivot row; an odd last one is simply done twice.
            upper, lower = _row_start(i), _row_start(min(i + 1, dim))
            a, b = load(system, upper + column), load(system, lower + column)
            for k in range(0, column, LANES):
                shared = load(system, pivot_row + k)
                a, b = a - load(system, upper + k) * shared, b - load(system, lower + k) * shared
            store(system, upper + column, a * scale)
            store(system, lower + column, b * scale)


@inlined
def _back_substitute(system: Floats, dim: int, spread: Floats, mean: Floats) -> None:
    """Solve for the mean, and turn `spread` from ε into L⁻ᵀ ε."""
    for j in range(dim - 1, -1, -1):
        column = j * LANES
        centre, noise = splat(0) - load(system, _row_start(dim) + column), load(spread, column)
        for i in range(dim - 1, j, -1):
            entry = load(system, _row_start(i) + column)
            centre = centre - entry * load(mean, i * LANES)
            noise = noise - entry * load(spread, i * LANES)
        scale = load(system, _row_start(j) + column)
        store(mean, column, centre * scale)
        store(spread, column, noise * scale)


@inlined
def _update_by_rank_one(
    gathered: Floats,
    count: int,
    prior: Floats,
    gains: Floats,
    spread: Floats,
    mean: Floats,
    dim: int,
) -> None:
    """Condition a draw from the prior on each rating in turn: Potter's square-root filter.

    `mean` and `spread` come in as the prior's [μ, 1] and draw - μ. `prior[0]` is its covariance.
    """
    width = len(mean)
    for n in range(count):
        at = n * width
        _multiply(gains, at, prior, 0, gathered, at, dim)
        for earlier in range(0, at, width):
            add_multiple(
                gains, at, -dot(gains, earlier, gathered, at, width), gains, earlier, width
            )
        root = np.sqrt(ONE + dot(gains, at, gathered, at, width))
        for k in range(at, at + width, LANES):
            store(gains, k, load(gains, k) * splat(ONE / root))
        add_multiple(mean, 0, -dot(mean, 0, gathered, at, width) / root, gains, at, width)
        add_multiple(
            spread, 0, -dot(spread, 0, gathered, at, width) / (root + ONE), gains, at, width
        )


@kernel(
    *(reads("int64"), reads("int32"), reads("float32"), reads("float32", 2), reads("float32")),
    *(reads("float32"), reads("float32", 2), reads("float32", 3), reads("float32", 3), integer),
    *(reads("float32", 2), writes("float32", 2), writes("float32", 2), writes("float32")),
)
def draw(
    starts: Longs,
    columns: Indices,
    values: Floats,
    design: Floats,
    column_roots: Floats,
    row_weights: Floats,
    prior_means: Floats,
    precisions: Floats,
    covariance_and_root: Floats,
    short: int,
    noise: Floats,
    draws: Floats,
    means: Floats,
    squared_errors: Floats,
) -> None:
    """Fill `draws`, `means` and `squared_errors`.

    `prior_means` and `precisions` have one entry for all rows or one for each, padded with zeros
    to the design's width. Rows with fewer than `short` ratings, at most CHUNK, take the rank-one
    path, which reads `covariance_and_root` in place of `precisions`.
    """
    n_rows, dim, width = len(noise), noise.shape[1], design.shape[1]
    gathered, gains = _scratch(CHUNK * width), _scratch(short * width)
    gram_size = width * width + LANES  # a power of two would put them all in one set of the cache
    grams, system = _scratch(LANES * gram_size), _scratch(_row_start(dim + 1) + LANES * LANES)
    spread, mean, pulled, last_slot = (
        _scratch(width),
        _scratch(width),
        _scratch(width),
        _scratch(width),
    )
    lane_spreads, lane_means = _scratch(dim * LANES), _scratch(dim * LANES)
    lane_rows, lanes = np.empty(LANES, np.int64), 0
    last_slot[dim] = 1
    own_mean, own_precision = int(len(prior_means) > 1), int(len(precisions) > 1)

    for row in range(n_rows):
        first, count = starts[row], starts[row + 1] - starts[row]
        root, prior_at = np.sqrt(row_weights[row]), row * own_mean * width
        if count < short:
            _gather(gathered, columns, values, first, count, design, column_roots, root, last_slot)
            _multiply(spread, 0, covariance_and_root, 1, noise, row * dim, dim)
            _copy(mean, 0, prior_means, prior_at, width)
            add_multiple(mean, 0, ONE, last_slot, 0, width)
            _update_by_rank_one(gathered, count, covariance_and_root, gains, spread, mean, dim)
            _copy(means, row * width, mean, 0, width)
            add_multiple(mean, 0, ONE, spread, 0, width)
            _copy(draws, row * width, mean, 0, width)
            energy = 0.0
            for n in range(count):
                energy += dot(mean, 0, gathered, n * width, width) ** 2
            squared_errors[row] = energy / row_weights[row]
        else:
            which, gram = row * own_precision, grams[lanes * gram_size :]
            for i in range(dim + 1):
                _copy(gram, i * width, precisions, (which * width + i) * width, i + 1)
            _multiply(pulled, 0, precisions, which, prior_means, prior_at, dim)
            add_multiple(gram, dim * width, -ONE, pulled, 0, width)
            gram[dim * width + dim] = dot(pulled, 0, prior_means, prior_at, width)
            for start in range(first, first + count, CHUNK):
                size = min(CHUNK, first + count - start)
                _gather(
                    gathered, columns, values, start, size, design, column_roots, root, last_slot
                )
                _add_gram(gram, gathered, size, dim, width)
            for i in range(dim):
                lane_spreads[np.uint64(i * LANES + lanes)] = noise[row, i]
            lane_rows[lanes] = row
            lanes += 1

        if lanes == LANES or (lanes and row == n_rows - 1):
            _interleave(system, grams, dim, width)
            _factorise(system, dim)
            _back_substitute(system, dim, lane_spreads, lane_means)
            for lane in range(lanes):
                done = lane_rows[lane]
                # The energy at the draw is the least energy plus |ε|²; take the prior's share off.
                energy = system[_row_start(dim + 1) - LANES + lane]
                _copy(means, done * width, last_slot, 0, width)
                _copy(draws, done * width, last_slot, 0, width)
                for i in range(dim):
                    at = np.uint64(i * LANES + lane)
                    means[done, i], draws[done, i] = (
                        lane_means[at],
                        lane_means[at] + lane_spreads[at],
                    )
                    energy += noise[done, i] * noise[done, i]
                _copy(spread, 0, draws, done * width, width)
                add_multiple(spread, 0, -ONE, prior_means, done * own_mean * width, width)
                _multiply(pulled, 0, precisions, done * own_precision, spread, 0, dim)
                energy -= dot(pulled, 0, spread, 0, width)
                squared_errors[done] = max(energy, 0) / row_weights[done]
            lanes = 0
