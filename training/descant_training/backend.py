"""Sets Keras up. Its backend is fixed by its first import, so call `start` before importing a model."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

BACKENDS = ("jax", "tensorflow")
PRECISIONS = ("auto", "float32", "bfloat16")


class Machine(NamedTuple):
    backend: str
    device: str  # cpu, gpu or tpu
    devices: int
    precision: str


def start(backend: str = "jax", precision: str = "auto") -> Machine:
    """On JAX, each batch is then spread over all the devices. Keras cannot do that on TensorFlow."""
    os.environ["KERAS_BACKEND"] = backend
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    with _silence():
        import keras

        backend = keras.backend.backend()
        devices = keras.distribution.list_devices()[: None if backend == "jax" else 1]
    if len(devices) > 1:
        keras.distribution.set_distribution(keras.distribution.DataParallel(devices=devices))
    device = devices[0].partition(":")[0].lower()
    if precision == "auto":
        # On a processor, JAX widens bfloat16 before it multiplies, and gains nothing.
        precision = "bfloat16" if device != "cpu" or (backend != "jax" and _has_bfloat16()) else "float32"
    keras.config.set_dtype_policy("mixed_bfloat16" if precision == "bfloat16" else "float32")
    return Machine(backend, device, len(devices), precision)


@contextmanager
def exactly() -> Iterator[None]:
    """Models that are made and run meanwhile use float32, on the processor: a GPU rounds even float32 products."""
    import keras

    policy, distribution = keras.config.dtype_policy(), keras.distribution.distribution()
    keras.config.set_dtype_policy("float32")
    keras.distribution.set_distribution(None)
    try:
        with keras.device("cpu:0"):
            yield
    finally:
        keras.config.set_dtype_policy(policy)
        keras.distribution.set_distribution(distribution)


def _has_bfloat16() -> bool:
    return sys.platform == "linux" and "bf16" in Path("/proc/cpuinfo").read_text()


@contextmanager
def _silence() -> Iterator[None]:
    """TensorFlow's libraries write to standard error as they load, before they read any setting."""
    kept = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
