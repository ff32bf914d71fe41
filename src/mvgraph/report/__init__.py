"""Tables, statistics and figures from finished runs. Knows nothing of training."""
