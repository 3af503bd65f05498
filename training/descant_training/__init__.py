"""Corpora, Keras models, the trainer, styles and reward tuning. Nothing at run time needs it."""
