"""The trained network: its steps, its weights and the engine that runs them."""
