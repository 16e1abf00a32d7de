"""The Temporal Fusion Transformer. Only `model`, `candidate` and `windows` load without torch."""
