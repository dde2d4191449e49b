"""Sends notifications through Apprise. No message or log record holds a URL, which may hold a password."""

import logging
from collections.abc import Sequence
from typing import Any

from gapdb.domain.errors import ParameterError

logger = logging.getLogger(__name__)


def check_notification_urls(urls: Sequence[str]) -> None:
    for number, url in enumerate(urls, 1):
        if not _create_notifier(url):
            raise ParameterError(
                f"notification URL {number} is not an Apprise URL; a webhook starts with json:// or jsons://",
                parameter="notify",
                example="jsons://hooks.example.edu/gapdb",
            )


def send_notification(urls: Sequence[str], title: str, body: str, is_failure: bool) -> bool:
    """Return whether at least one of `urls` accepted the message."""
    from apprise import NotifyFormat, NotifyType

    notify_type = NotifyType.FAILURE if is_failure else NotifyType.SUCCESS
    is_delivered = False
    for number, url in enumerate(urls, 1):
        if _create_notifier(url).notify(body=body, title=title, notify_type=notify_type, body_format=NotifyFormat.TEXT):
            is_delivered = True
        else:
            logger.warning("Notification URL %d did not accept the message.", number)
    return is_delivered


def _create_notifier(url: str) -> Any:
    """Return an Apprise instance, which is empty if `url` is invalid."""
    from apprise import Apprise

    logging.getLogger("apprise").propagate = False  # its warnings quote the URL
    return Apprise([url])
