# Arguments of Lightning's TensorBoardLogger. Any other can be added with +.
_target_: pytorch_lightning.loggers.TensorBoardLogger
name: null # a subdirectory of lightning_logs
