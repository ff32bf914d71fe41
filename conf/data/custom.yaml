name: custom
path: null # a file, or a folder of tables
views: null # names that override what is inferred
graphs: null
labels: null # false means none
unlabelled: null # the value that marks an unlabelled sample, or blank if every value is a class
schema: null # a YAML file that overrides any part of the inferred schema
groups: null # the column that names each sample's subject
batch: null # the column that names each sample's batch or site
label_ratio: null
folds: 5
