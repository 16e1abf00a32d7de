"""The origins to forecast from, the jobs that fit there, and the ensemble of the results."""
