"""Opens, resolves and sends alerts. A message holds source names, counts and categories, and no cell."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import Connection

from gapdb.domain.errors import GapdbError, StorageError
from gapdb.exports.notifications import send_notification
from gapdb.store.alerts import Alert, delete_alert, load_alerts, save_alert
from gapdb.store.database import Database
from gapdb.store.engines import DatabaseTarget, get_display_name, resolve_database_url
from gapdb.util.console import pluralize
from gapdb.util.hashing import compute_digest
from gapdb.util.paths import get_cache_directory

logger = logging.getLogger(__name__)

MAX_MESSAGE_LINES = 30


class PublishError(StorageError):
    """The snapshot cannot be written. It has an alert of its own."""


def open_alert(connection: Connection, alert: Alert) -> None:
    """Store `alert`. It is sent only if its subject has no sent alert of the same kind."""
    previous = load_alerts(connection).get(alert.subject)
    updated = replace(alert, is_sent=bool(previous and previous.is_sent and previous.kind == alert.kind))
    if updated != previous:
        save_alert(connection, updated)


def resolve_alert(connection: Connection, subject: str, message: str) -> None:
    """Queue `message` as the recovery of the alert on `subject`, if one was sent."""
    if (alert := load_alerts(connection).get(subject)) is None:
        return
    if alert.is_sent:
        save_alert(connection, replace(alert, message=message, is_resolved=True))
    else:
        delete_alert(connection, subject)


def send_pending_alerts(database: Database, urls: Sequence[str]) -> None:
    """Send the new alerts and recoveries as one message. If it is not delivered, the next call sends it again."""
    with database.begin_read() as connection:
        alerts = load_alerts(connection).values()
    opened = [alert for alert in alerts if not alert.is_sent]
    resolved = [alert for alert in alerts if alert.is_resolved]
    if not opened and not resolved:
        return
    lines = [alert.message for alert in (*opened, *resolved)]
    if (omitted_count := len(lines) - MAX_MESSAGE_LINES) > 0:
        lines[MAX_MESSAGE_LINES:] = [f"and {omitted_count:,} more, which the view refresh_history lists"]
    title = f"gapdb: {pluralize(len(opened), 'problem')}" if opened else "gapdb: recovered"
    if not send_notification(urls, title, "\n".join(lines), is_failure=bool(opened)):
        logger.warning("The alert was not delivered; the next refresh sends it again.")
        return
    with database.begin_write() as connection:
        current_subjects = load_alerts(connection).keys()
        for alert in opened:
            if alert.subject in current_subjects:
                save_alert(connection, replace(alert, is_sent=True))
        for alert in resolved:
            delete_alert(connection, alert.subject)


@contextmanager
def alert_on_database_failure(target: DatabaseTarget, urls: Sequence[str]) -> Iterator[None]:
    """Send one message when the block cannot use the database, and one when it next succeeds.

    The database cannot hold this alert's state, so a marker file in the cache does.
    """
    if not urls:
        yield
        return
    name = get_display_name(resolve_database_url(target))
    marker = get_cache_directory("alerts") / compute_digest(name)
    try:
        yield
    except GapdbError as error:
        if isinstance(error, PublishError) or not (isinstance(error, StorageError) or error.parameter == "db"):
            raise
        message = f"The database {name} cannot be read or written, so no source was refreshed."
        if not marker.exists() and send_notification(urls, "gapdb: 1 problem", message, is_failure=True):
            marker.touch()
        raise
    if marker.exists() and send_notification(urls, "gapdb: recovered", f"The database {name} has recovered.", False):
        marker.unlink()
