"""The transformer as an ONNX graph, and what runs it. Only `blocks` can be imported without the ONNX extra."""
