"""The errors that bad input and a failed build raise."""


class InputError(ValueError):
    """The input cannot be used; the message says where and why."""


class TotalConflictError(InputError):
    """The sources exclude every hypothesis between them, so Dempster's rule is undefined."""


class LimitError(InputError):
    """The problem is past a stated size limit."""


class BuildError(Exception):
    """The compendium could not be rebuilt; the message says why and what to do."""
