"""The one exception that users see."""


class HarkenError(Exception):
    """A fault that the user can cure. The message names the cause and the cure."""
