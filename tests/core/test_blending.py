from dataclasses import replace

import numpy as np
import pytest

import descant
from descant import DescantError
from descant.blending import ORDINARY_BYTES, blend, rank_within
from descant.model.style import Style
from descant.model.weights import load_weights, tensor_shapes
from support import EXAMPLES, run_descant
from tiny_model import tiny_checkpoint

SHAPES = {"up0": (128, 512), "down0": (512, 128), "logits_offset": (128, 8)}


def random_style(seed, rank, shapes=SHAPES, weights_id="0123"):
    rng = np.random.default_rng(seed)
    factors = {
        name: (rng.normal(0, 0.1, (rows, rank)).astype("f4"), rng.normal(0, 0.1, (rank, columns)).astype("f4"))
        for name, (rows, columns) in shapes.items()
    }
    return Style(f"style{seed}", factors, weights_id, "small", {"credit": f"Composer {seed}"})


def effect(name, *doses):
    return sum(
        amount * np.matmul(*style.factors[name], dtype=float) for style, amount in doses if name in style.factors
    )


def errors(style, doses):
    """Overall, and by matrix."""
    misses = {name: np.linalg.norm(effect(name, (style, 1)) - effect(name, *doses)) for name in SHAPES}
    sizes = {name: np.linalg.norm(effect(name, *doses)) for name in SHAPES}
    overall = np.linalg.norm(list(misses.values())) / np.linalg.norm(list(sizes.values()))
    return overall, {name: misses[name] / sizes[name] for name in SHAPES}


def test_parents_of_any_rank_and_matrices_add_up_exactly_where_there_is_room():
    doses = [(random_style(1, 2), 0.5), (random_style(2, 7), 1.5), (random_style(3, 3, {"up0": (128, 512)}), 0.2)]
    mixed = blend(doses)
    assert errors(mixed, doses)[0] < 1e-3
    assert mixed.about["blend"]["rank"] == 12
    assert mixed.about["credit"] == "Composer 1\nComposer 2\nComposer 3"


@pytest.mark.parametrize("rank", [1, 6, 11])
def test_the_cut_is_the_best_of_its_rank_and_its_error_is_reported(rank):
    doses = [(random_style(1, 4), 0.7), (random_style(2, 8), 0.3)]
    mixed = blend(doses, rank)
    overall, by_matrix = errors(mixed, doses)
    for name, error in by_matrix.items():
        sizes = np.linalg.svd(effect(name, *doses), compute_uv=False)
        assert error == pytest.approx(np.linalg.norm(sizes[rank:]) / np.linalg.norm(sizes), abs=1e-3)
    report = mixed.about["blend"]
    assert report["error"] == pytest.approx(overall)
    assert report["worst_error"] == pytest.approx(max(by_matrix.values()))
    assert report["worst_matrix"] == max(by_matrix, key=by_matrix.get)


def test_it_is_nearer_the_sum_than_averaged_factors_of_the_same_rank():
    one, other = random_style(1, 6), random_style(2, 6)
    averaged = {
        name: tuple((a + b) / 2 for a, b in zip(one.factors[name], other.factors[name], strict=True)) for name in SHAPES
    }
    doses = [(one, 0.5), (other, 0.5)]
    assert errors(blend(doses, 6), doses)[0] < 0.85 * errors(replace(one, factors=averaged), doses)[0]


def test_a_blend_of_full_sized_styles_is_an_ordinary_file():
    shapes = tensor_shapes(256, 5)
    rank = rank_within(list(shapes.values()))
    mixed = blend([random_style(seed, rank, shapes) for seed in range(3)])
    assert mixed.about["blend"]["rank"] == rank
    assert 0.9 * ORDINARY_BYTES < len(mixed.to_bytes()) <= ORDINARY_BYTES


@pytest.mark.parametrize(
    ("styles", "rank", "cause"),
    [
        ([random_style(1, 2), random_style(2, 2, weights_id="4567")], None, "learned on different weights"),
        ([random_style(1, 2), random_style(2, 2, {"up0": (128, 64)})], None, "differ on the shape of up0"),
        ([(random_style(1, 2), 0)], None, "nothing to blend"),
        ([random_style(1, 2)], 0, "rank: must be a whole number from 1"),
    ],
)
def test_refusals(styles, rank, cause):
    with pytest.raises(DescantError, match=cause):
        blend(styles, rank)


def test_the_command_writes_a_style_that_selects_its_weights_and_plays_as_the_sum(tmp_path):
    model = tiny_checkpoint(tmp_path / "tiny.npz")
    for seed in (1, 2):
        style = random_style(seed, seed, weights_id=load_weights(str(model)).id)
        replace(style, weights_name=model.name).save(tmp_path / f"{seed}.npz")

    assert "0.5 × 1 + 1 × 2" in run_descant("blend", "1.npz:0.5", "2.npz", cwd=tmp_path).stdout
    clip = descant.load(min(EXAMPLES.glob("*.mid")))
    parents = {tmp_path / "1.npz": 0.5, tmp_path / "2.npz": 1}
    blended, summed, plain = (
        descant.score(clip, **options)["nats_per_note"]["total"]
        for options in ({"style": tmp_path / "blend.npz"}, {"style": parents}, {"model": model})
    )
    assert abs(blended - summed) < 0.01 * abs(plain - summed)

    for source in ("2.npz", "tiny.npz"):
        assert "never written over" in run_descant("blend", "1.npz", "2.npz", "-o", source, cwd=tmp_path).stderr
