import jax
import jax.numpy as jnp
import numpy as np

from descant_training.attention import Band

LENGTH, WINDOW = 600, 300  # neither a whole number of blocks


def test_the_band_and_its_gradient_are_those_of_dense_masked_attention():
    rng = np.random.default_rng(0)
    queries, keys, values, slope = (rng.normal(0, 0.7, (2, LENGTH, heads, 8)).astype("f4") for heads in (4, 2, 2, 4))
    passage = np.array([np.repeat([1, 2], [130, 470]), np.repeat([1, 0], [580, 20])], np.int32)
    lags = np.arange(LENGTH)[:, None] - np.arange(LENGTH)
    sees = (passage[:, :, None] == passage[:, None]) & (lags >= 0) & (lags < WINDOW)

    def dense(queries, keys, values):
        return jax.nn.dot_product_attention(queries, keys, values, mask=sees[:, None], scale=1).reshape(2, LENGTH, -1)

    def banded(queries, keys, values):
        return Band(jnp.asarray(passage), WINDOW, "float32").attend(queries, keys, values)

    def with_gradient(attend, *inputs):
        heard, pull = jax.vjp(attend, *inputs)
        return heard, *pull(slope.reshape(heard.shape))

    results = [jax.jit(with_gradient, static_argnums=0)(attend, queries, keys, values) for attend in (banded, dense)]
    for ours, plain in zip(*results, strict=True):
        np.testing.assert_allclose(ours, plain, atol=2e-5)
