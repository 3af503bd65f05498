"""Prints the speed tables: `python -m benchmarks [GROUP...]`. Each group is a module with `rows()`."""

import os
import platform
import sys
from importlib import import_module

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

GROUPS = ("table", "engine", "tasks", "bridge", "browser", "live", "models", "audio", "library", "arena", "training")

blas = ", ".join(f"{pool['internal_api']} ({pool.get('architecture')})" for pool in threadpool_info())
print(
    f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, NumPy {np.__version__}, {blas}"
)
for group in sys.argv[1:] or GROUPS:
    module = import_module(f"benchmarks.{group}")
    columns = getattr(module, "COLUMNS", ("Work", "Measured", "Target", ""))
    print(f"\n### {group.capitalize()}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    # The bridge runs BLAS on one thread, so the calls that are set beside it do too.
    with threadpool_limits(1 if group in ("table", "bridge", "live") else None):
        for row in module.rows():
            print(row, flush=True)
