"""NeuralProphet. Only `model` loads without torch."""
