"""Notochord's OSC interface, over a Predictor."""
