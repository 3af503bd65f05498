"""Prints Notochord's seconds an event, for each line it is sent. It runs in whichever Python has Notochord."""

import sys
import time
from statistics import median

import torch
from notochord import Notochord

model = Notochord().eval()  # the default size; random weights take as long as trained ones
model.reset()
with torch.inference_mode():
    for _ in sys.stdin:
        times = []
        for _ in range(30):
            start = time.perf_counter()
            event = model.query()
            model.feed(event["inst"], event["pitch"], event["time"], event["vel"])
            times.append(time.perf_counter() - start)
        print(median(times), flush=True)
