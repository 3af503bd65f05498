"""Sets Keras up. Its backend is fixed by its first import, so call `start` before importing a model."""

import os

BACKENDS = ("jax", "tensorflow")
PRECISIONS = ("auto", "float32", "bfloat16")


def choose(backend: str) -> None:
    os.environ["KERAS_BACKEND"] = backend
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


def start(backend: str = "jax", precision: str = "auto") -> dict[str, str | int]:
    """Spreads each batch over all the GPUs there are. Returns what a ledger says of the machine."""
    choose(backend)
    import keras

    devices = keras.distribution.list_devices() if keras.backend.backend() == "jax" else ["cpu:0"]
    if len(devices) > 1:
        keras.distribution.set_distribution(keras.distribution.DataParallel(devices=devices))
    if precision == "auto":
        precision = "float32"
    keras.config.set_dtype_policy("mixed_bfloat16" if precision == "bfloat16" else "float32")
    kind = devices[0].partition(":")[0].lower()
    return {"backend": keras.backend.backend(), "device": kind, "devices": len(devices), "precision": precision}
