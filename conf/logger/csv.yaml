# Arguments of Lightning's CSVLogger. Any other can be added with +.
_target_: pytorch_lightning.loggers.CSVLogger
name: null # a subdirectory of lightning_logs
