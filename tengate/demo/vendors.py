"""The demo's invented vendors."""

from functools import cache
from importlib.resources import files

from core.documents import Document
from procurement.rules.questions import Answers

Values = dict[str, str | list[str]]


class DemoVendor(Document):
    name: str
    email: str
    marks: list[int]
    answers: Values

    def offer(self) -> Answers:
        return Answers(currency="USD", values=_market().usual | self.answers)


class Market(Document):
    usual: Values
    vendors: list[DemoVendor]


@cache
def _market() -> Market:
    return Market.from_yaml((files("tengate.demo") / "vendors.yaml").read_bytes())


def everybody() -> list[DemoVendor]:
    """The winner, one that is knocked out, the runner-up, and one that fails a gate."""
    return _market().vendors


def named(name: str) -> DemoVendor:
    return next(vendor for vendor in everybody() if vendor.name == name)
