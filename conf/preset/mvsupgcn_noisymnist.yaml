# @package _global_
# The paper gives no settings for this data set.
variant: paper
