"""Train a model: `python train.py model=mvsupgcn data=citeseer`. `--help` lists the settings."""

from mvgraph.cli.train import main

if __name__ == "__main__":
    main()
