"""The models as ONNX graphs, and what runs them. `blocks`, `rounds` and `parity` need no extra, and run in the page."""
