"""Runs the reference trainer, unchanged, on given batches. For a Python that has PyTorch.

Its budget is in seconds, so it gets a clock that counts steps. Prints the real seconds of each step, as JSON.
"""

import contextlib
import json
import os
import sys
import time
from importlib import import_module
from itertools import chain, repeat
from types import SimpleNamespace

import numpy as np
import torch

reference_folder, batches_file, output, width, layers = sys.argv[1:]
sys.path.insert(0, reference_folder)
sys.dont_write_bytecode = True
reference = import_module("train")
batches, ends = np.load(batches_file), []


class Given(torch.utils.data.IterableDataset):
    def __init__(self, songs, size, seed):
        self.training = seed == 1

    def __iter__(self):
        return chain(batches, repeat(batches[0])) if self.training else iter(batches[:1])


def after_step(optimiser, *_):
    if isinstance(optimiser, torch.optim.AdamW):
        ends.append(time.perf_counter())


import_module("torch.optim.optimizer").register_optimizer_step_post_hook(after_step)
reference.ROW = batches.shape[2]
reference.time = SimpleNamespace(time=lambda: len(ends))
reference.Batches, reference.melodies, reference.corpus.load = Given, lambda *_: batches[0], lambda _: []
torch.set_num_threads(len(os.sched_getaffinity(0)))
torch.set_num_threads = lambda _: None  # both trainers get the same cores
flags = {"width": width, "layers": layers, "seconds": len(batches) - 1, "workers": 0, "evals": 1}
sys.argv[1:] = [".", output, *(f"--{flag}={value}" for flag, value in flags.items())]
with contextlib.redirect_stdout(sys.stderr):
    reference.main()
print(json.dumps(np.diff(ends).tolist()))
