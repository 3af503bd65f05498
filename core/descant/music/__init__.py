"""Music as the musician made it, and what can be told from it without the model."""
