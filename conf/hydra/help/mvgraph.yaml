app_name: mvgraph-train
header: Train a model on multi-view data.
footer: Add --hydra-help for Hydra's own options.
template: |
  ${hydra.help.header}

    mvgraph-train model=mvsupgcn data=citeseer repeats=10
    mvgraph-train model=gmvc data=custom data.path=study/ model.n_clusters=4
    mvgraph-train -m data=ngs model.tau=0.5,1

  Choose with group=option:

  $APP_CONFIG_GROUPS
  Change with key=value:

  $CONFIG
  ${hydra.help.footer}
