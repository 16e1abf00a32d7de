"""The train flow's wiring: warehouse tables and settings into the models, and results back."""
