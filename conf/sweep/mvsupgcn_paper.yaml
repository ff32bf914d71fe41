# @package _global_
# Table 3 of the MV-SupGCN paper, without MV-TriGCN. The same command resumes it.
repeats: 10
save_model: false

sweep:
  name: mvsupgcn_paper
  skip_unavailable: true

hydra:
  mode: MULTIRUN
  sweep:
    dir: outputs/mvsupgcn_paper
    subdir: ${model.name}_${data.name}
  sweeper:
    params:
      data: 3sources,ngs,graz02,mnist,outscene,citeseer,noisymnist
      model: mvcgl,dsrl,gcn_fusion,ssgc_fusion,cogcn,imvgcn,gegcn,ecmgd,dgmvl,mvsupgcn
