"""The errors that mvgraph reports to its user in one line, with no traceback."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause and the remedy."""


class DataError(UserError, ValueError):
    """Input that cannot be used."""


class DataTypeError(DataError, TypeError):
    """Input of a type that cannot be used. scikit-learn expects a `TypeError` for it."""


class UnavailableError(DataError):
    """A benchmark's file is not at hand, and cannot be downloaded."""


class DamagedFileError(DataError):
    """A stored model, checkpoint or cache entry cannot be parsed, or fails its checksum."""


class SettingError(UserError, ValueError):
    """A setting that is impossible, or impossible for this data."""


class TrainingError(UserError, RuntimeError):
    """Training diverged, so there is no result."""


class ResultWarning(UserWarning):
    """The run went ahead, but its result needs reading with care."""
