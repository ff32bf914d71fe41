# No preset: the model's defaults.
