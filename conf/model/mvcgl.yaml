# @package _global_
# MVCGL (Ziraki et al., 2022), reconstructed. Time is cubic in the samples, and memory quadratic.
defaults:
  - /MVCGLConfig

model:
  name: mvcgl
  _target_: mvgraph.estimators.baselines.MVCGL
