"""The recurrent models in Keras, melody-rnn's examples, and their conversion to ONNX."""
