# @package _global_
# Rows of unit length, as in the releases of IMvGCN, ECMGD and GEGCN.
model:
  scaling: unit
