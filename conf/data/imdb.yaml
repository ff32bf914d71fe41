name: imdb
source:
  file: imdb5k.mat
  url: https://raw.githubusercontent.com/chenzl23/AMOGCN/ab9e96e69062ff4b8b019243e94442b419d7ffea/data/imdb5k.mat
  sha256: 6f4f4770b2db97baac7be6f78ce352335fb7bf576e4a17afeaf7093aa4613527
  graphs: [adj1, adj2] # co-actor and co-director
  n_samples: 4780
  widths: [1232]
  n_classes: 3
