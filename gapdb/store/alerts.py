"""The open alerts, which make each condition send one message and one recovery."""

from dataclasses import asdict, dataclass, fields

from sqlalchemy import Connection, delete, insert, select

from gapdb.models import sources as models


@dataclass(frozen=True)
class Alert:
    subject: str
    source_id: int | None
    kind: str
    """`failed`, `stale`, `missing`, `metric` or `publish`."""
    message: str
    baseline: float | None = None
    is_sent: bool = False
    is_resolved: bool = False


def format_item_subject(source_id: int, item: str) -> str:
    return f"{source_id}:{item}"


def load_alerts(connection: Connection) -> dict[str, Alert]:
    """Return the alerts by subject."""
    query = select(*(getattr(models.Alert, field.name) for field in fields(Alert))).order_by(models.Alert.subject)
    return {row.subject: Alert(*row) for row in connection.execute(query)}


def save_alert(connection: Connection, alert: Alert) -> None:
    delete_alert(connection, alert.subject)
    connection.execute(insert(models.Alert).values(asdict(alert)))


def delete_alert(connection: Connection, subject: str) -> None:
    connection.execute(delete(models.Alert).filter_by(subject=subject))
