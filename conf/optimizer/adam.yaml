# model.lr is the learning rate, and model.weight_decay the weight decay.
_target_: torch.optim.Adam
