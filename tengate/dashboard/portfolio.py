"""Spend, awards and vendors over one person's purchases, added up from their summaries."""

from collections.abc import Iterable
from decimal import Decimal

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Lower
from django.shortcuts import get_object_or_404

from billing.rules.spend import Spending, by_currency
from decisions.rules import track_record
from decisions.rules.track_record import Outlay, Spend, VendorSummary
from procurement.access import is_member
from procurement.models import Vendor
from tengate import models
from tengate.dashboard.summaries import Purchases
from tengate.models import COUNTS, Dealing, Undeclared


class Portfolio:
    def __init__(self, purchases: Purchases) -> None:
        barred = Undeclared.objects.filter(person=purchases.user)
        self._barred = set(barred.values_list("purchase", flat=True))
        self._all = Dealing.objects.filter(purchase__in=purchases.ids)
        self._member = is_member(purchases.user)
        spent = models.Spend.objects.filter(purchase__in=purchases.ids)
        self._spent = spent.exclude(purchase__in=self._barred)

    def awards(self) -> QuerySet[Dealing]:
        return self._all.filter(currency__gt="").exclude(purchase__in=self._barred)

    def of_vendor(self, vendor: Vendor) -> QuerySet[Dealing]:
        return Dealing.objects.filter(self._member, vendor=vendor)

    def read(self, rows: Iterable[Dealing]) -> list[track_record.Dealing]:
        """Of a purchase in which the person has yet to declare, the names and the outcome alone."""
        return [
            row.document.without_results() if row.purchase_id in self._barred else row.document
            for row in rows
        ]

    def spend(self) -> list[Spend]:
        rows = self.awards().order_by().values_list(*Outlay._fields)
        return track_record.spend(Outlay(code, *map(Decimal, figures)) for code, *figures in rows)

    def spend_rows(self, vendor: Vendor | None = None) -> QuerySet[models.Spend]:
        """Of one vendor, or else of each whole purchase."""
        return self._named(self._spent.filter(vendor=vendor))

    def all_vendors_spend(self) -> QuerySet[models.Spend]:
        return self._named(self._spent.exclude(vendor=None))

    def spend_totals(self, vendor: Vendor | None = None) -> list[Spending]:
        rows = self._spent.filter(vendor=vendor).order_by().values_list("content", flat=True)
        return by_currency(map(Spending.model_validate, rows))

    def billing_vendor(self, pk: int | None) -> Vendor | None:
        """Only one that has spend, since finance is not told who else made an offer."""
        known = Vendor.objects.filter(pk__in=self._spent.values("vendor"))
        return None if pk is None else get_object_or_404(known, pk=pk)

    @staticmethod
    def _named(rows: QuerySet[models.Spend]) -> QuerySet[models.Spend]:
        return rows.select_related("purchase", "vendor").defer("purchase__questions")

    def vendors(self) -> QuerySet[Vendor]:
        dealt = Dealing.objects.filter(self._member, vendor=OuterRef("pk"))
        return Vendor.objects.filter(Exists(dealt)).order_by(Lower("name"))

    def summaries(self, vendors: Iterable[Vendor]) -> list[VendorSummary]:
        names = {vendor.pk: vendor.name for vendor in vendors}
        theirs = Dealing.objects.filter(self._member, vendor__in=names).order_by()
        rows = theirs.exclude(purchase__in=self._barred)
        totals = (
            rows.filter(has_offer=True)
            .values("vendor")
            .annotate(
                offers=Count("pk"),
                awards=Count("pk", filter=Q(currency__gt="")),
                **{name: Sum(name) for name in COUNTS},
            )
        )
        counts = {row.pop("vendor"): row for row in map(dict, totals)}
        gaps: dict[object, list[Decimal]] = {}
        for vendor, gap in rows.filter(yield_gap__gt="").values_list("vendor", "yield_gap"):
            gaps.setdefault(vendor, []).append(Decimal(gap))
        return [
            VendorSummary(
                id=pk,
                name=name,
                mean_yield_gap=track_record.mean(gaps.get(pk, [])),
                **counts.get(pk, {}),
            )
            for pk, name in names.items()
        ]
