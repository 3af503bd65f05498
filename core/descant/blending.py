"""Adds styles up into one. Their effects are added, as averaged factors make cross terms that belong to no parent."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from descant import limits, values
from descant.arrays import Doubles, Floats
from descant.errors import DescantError, blaming
from descant.model.style import Dose, Style, style_from_bytes
from descant.styling import parse_styles

ORDINARY_BYTES = 1_000_000
_HEADER_BYTES, _ENTRY_BYTES = 20_000, 600  # set aside for the header, and for the archive's record of each matrix

Factors = tuple[Doubles, Doubles]


def blend(styles: object, rank: int | None = None) -> Style:
    """One style that does what several do together, given as the `style` option takes them.

    Its `about["blend"]` holds the relative error against their exact sum. The rank is by default what 1 MB holds.
    """
    doses = [dose for dose in parse_styles(styles) if dose.strength]
    sums = _sums(doses)
    shapes = [(len(left), right.shape[1]) for left, right in sums.values()]
    with blaming("rank"):
        rank = rank_within(shapes) if rank is None else values.whole(1, rank_within(shapes, limits.STYLE_BYTES))(rank)
    cut = replace(doses[0].style, name="blend", factors={name: _truncated(sums[name], rank) for name in sums}, about={})
    stored = style_from_bytes(cut.to_bytes(), "the blend").factors  # so that the error includes the file's rounding
    report = {
        "parents": [
            {"name": style.name, "strength": strength, "learned": style.about.get("learned")}
            for style, strength in doses
        ],
        "rank": max(len(right) for _, right in stored.values()),
        **_errors(sums, stored),
    }
    return replace(cut, factors=stored, about={"credit": credit_of(doses), "blend": report})


def credit_of(doses: Sequence[Dose], own: str = "") -> str:
    """For a style that is made of these: a line for each source, once."""
    lines = "\n".join([own, *(str(style.about.get("credit", "")) for style, _ in doses)]).splitlines()
    return "\n".join(dict.fromkeys(filter(None, lines)))


def rank_within(shapes: Sequence[tuple[int, ...]], size: int = ORDINARY_BYTES) -> int:
    """The highest rank at which a style for matrices of these shapes fits in a file of `size` bytes."""
    room = size - _HEADER_BYTES - _ENTRY_BYTES * len(shapes)
    return max(room // (np.dtype(np.float16).itemsize * sum(map(sum, shapes))), 1)


def _sums(doses: Sequence[Dose]) -> dict[str, Factors]:
    """Factors side by side multiply out to exactly the sum of their products."""
    terms: dict[str, list[tuple[Floats, Floats]]] = {}
    for style, strength in doses:
        if style.weights_id != (first := doses[0].style).weights_id:
            raise DescantError(
                f"{first.name} and {style.name} were learned on different weights: {first.weights_name}"
                f" (id {first.weights_id}) and {style.weights_name} (id {style.weights_id})"
            )
        for name, (left, right) in style.factors.items():
            if left.any() and right.any():
                terms.setdefault(name, []).append((left * np.float32(strength), right))
    if not terms:
        raise DescantError("there is nothing to blend; name some styles with a strength above 0")
    for name, pairs in terms.items():
        if len({(len(left), right.shape[1]) for left, right in pairs}) > 1:
            raise DescantError(f"one of the styles is damaged: they differ on the shape of {name[:80]}")
    return {
        name: (
            np.hstack([left for left, _ in pairs], dtype=float),
            np.vstack([right for _, right in pairs], dtype=float),
        )
        for name, pairs in terms.items()
    }


def _truncated(factors: Factors, rank: int) -> tuple[Floats, Floats]:
    """The nearest product of that rank. After QR, the SVD is of a matrix no wider than the parents' ranks together."""
    (rows, left), (columns, right) = np.linalg.qr(factors[0]), np.linalg.qr(factors[1].T)
    u, sizes, v = np.linalg.svd(left @ right.T, full_matrices=False)
    roots = np.sqrt(sizes[:rank])
    return (rows @ u[:, :rank] * roots).astype(np.float32), (columns @ v[:rank].T * roots).T.astype(np.float32, "C")


def _errors(sums: dict[str, Factors], stored: Mapping[str, tuple[Floats, Floats]]) -> dict[str, Any]:
    sizes = {name: _norm(*factors) for name, factors in sums.items()}
    misses = {
        name: _norm(np.hstack([left, stored[name][0]]), np.vstack([right, -stored[name][1]]))
        for name, (left, right) in sums.items()
    }
    shares = {name: misses[name] / sizes[name] if sizes[name] else 0.0 for name in sums}
    worst = max(shares, key=shares.__getitem__)
    overall = math.hypot(*misses.values()) / (math.hypot(*sizes.values()) or 1)
    return {"error": overall, "worst_error": shares[worst], "worst_matrix": worst}


def _norm(left: Doubles, right: Doubles) -> float:
    """The Frobenius norm of a product, without forming it."""
    return float(np.linalg.norm(np.linalg.qr(left).R @ np.linalg.qr(right.T).R.T))
