"""Words the remedy of an error for the command line."""

import shlex

from gapdb.domain.errors import ConfirmationRequiredError, GapdbError

OPTION_NAMES = {"systems": "system", "settings": "set", "everything": "all"}
"""The options whose name differs from their Python keyword."""
COMMAND_NAMES = {name: f"db {name}" for name in ("backup", "restore", "copy", "check", "prune")}


def format_error(error: GapdbError) -> str:
    """Return the message of `error`, followed by the option or command that corrects it."""
    remedies = []
    if error.parameter:
        option = "--" + OPTION_NAMES.get(error.parameter, error.parameter).replace("_", "-")
        if isinstance(error, ConfirmationRequiredError):
            remedies.append(f"To go ahead, give {option}.")
        else:
            remedies.append(
                f"Use {option}" + (f", as in {option} {shlex.quote(error.example)}" if error.example else ".")
            )
    if error.operation:
        remedies.append(f"Run `gapdb {COMMAND_NAMES.get(error.operation, error.operation)}`.")
    return "\n".join([str(error), *remedies])
