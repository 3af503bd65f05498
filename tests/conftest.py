import os

# Tests run side by side, and BLAS threads that wait for a busy core slow everything many times over.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
