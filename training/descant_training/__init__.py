"""Corpora, Keras models and the trainer. Nothing at run time needs them."""

import os

# Keras reads this as it is first imported, and would otherwise ask for TensorFlow. `backend.start` may change it.
os.environ.setdefault("KERAS_BACKEND", "jax")
