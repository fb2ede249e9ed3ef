from procurement.api.urls import costs, gates, offers, planning, purchases, specs

urlpatterns = [
    *purchases.patterns,
    *specs.patterns,
    *offers.patterns,
    *gates.patterns,
    *costs.patterns,
    *planning.patterns,
]
