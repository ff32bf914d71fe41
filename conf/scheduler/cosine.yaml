# T_max is the number of epochs, unless it is added here.
_target_: torch.optim.lr_scheduler.CosineAnnealingLR
eta_min: 0.0
