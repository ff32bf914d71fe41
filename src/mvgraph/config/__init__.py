"""The parameters of every method, with their defaults and validation rules.

Modules, DataModules, estimators and Hydra all read these dataclasses, so each default is written
once. Nothing here imports torch or NumPy, which keeps `--help` fast.
"""
