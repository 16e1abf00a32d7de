"""The structural model: a Gaussian process, and the nowcast that signals add to it."""
