"""The `descant` command."""

import os

# Before NumPy loads. Our products are too small to share out, and BLAS threads spin on the cores that a DAW needs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
