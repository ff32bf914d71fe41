# @package _global_
# The comparisons of the GMVC paper. The same command resumes it.
repeats: 10
save_model: false

sweep:
  name: gmvc_paper
  skip_unavailable: true

hydra:
  mode: MULTIRUN
  sweep:
    dir: outputs/gmvc_paper
    subdir: ${model.name}_${data.name}
  sweeper:
    params:
      data: texas,dha,ngs,webkb,caltech,chameleon,acm,imdb
      model: kmeans,vgae,dsimvc,mflvc,cvcl,cpspan,scm,o2mac,mvagc,mvgc,dualgr,btgf,gmvc
