"""What Windows Installer does around ``msiexec /i`` and Wine's leaves out."""

import re
from contextlib import ExitStack

from ..context import Context
from . import msi_refusal, msi_upgrade

_PROPERTY = re.compile(r'(?<!\S)([A-Za-z_][\w.]*)=(?:"((?:[^"]|"")*)"|(\S*))')
_LOG = re.compile(r'(?<!\S)[/-]l\S* +(?:"([^"]*)"|(\S+))', re.IGNORECASE)


def begin(context: Context, *, arguments: list[str], verbatim: str) -> None:
    """Prepare for msiexec with this command line. `end` takes every change back."""
    session = context.kept[__name__] = ExitStack()
    if len(arguments) != 2 or arguments[0].lower() != "/i":
        return
    package, options = context.expand(arguments[1]), context.expand(verbatim)
    given = {
        name.upper(): quoted.replace('""', '"') or bare
        for name, quoted, bare in _PROPERTY.findall(options)
    }
    if log := _LOG.search(options):
        session.callback(msi_refusal.explain, package, given, log[1] or log[2])
    session.enter_context(msi_upgrade.as_on_windows(context, package, given))


def end(context: Context) -> None:
    context.kept.pop(__name__).close()
