"""The error that `reproduce` and `bench` raise. It stands alone so that the command line can catch it without torch."""


class RunsFailed(RuntimeError):
    """Some runs raised. The others finished, and are in the report, unless a rule could not be compiled."""
