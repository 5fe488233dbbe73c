"""How a report's days get from a worker to the source."""

import threading

from airbyte_cdk.models import AirbyteMessage, Type

from source_admob.codes import Code
from source_admob.errors import TRANSIENT, AdmobError
from source_admob.reports.delivery import Delivery


class Handover(AirbyteMessage):
    """Carries a delivery through the runner's queue, which passes any AirbyteMessage on in order.

    Sending each row through the queue would halve the speed, and would show it to the cursor.
    """

    def __init__(self, stream_name: str, publisher_id: str, delivery: Delivery) -> None:
        super().__init__(type=Type.RECORD)
        self.stream_name = stream_name
        self.publisher_id = publisher_id
        self.delivery = delivery
        self.taken = threading.Event()

    def wait(self, stopped: threading.Event) -> None:
        """The worker waits until the source has taken it, so a slow reader of the output holds the sync back."""
        while not self.taken.wait(0.2):
            if stopped.is_set():
                raise AdmobError("The sync was stopped.", TRANSIENT, Code.STOPPED)
