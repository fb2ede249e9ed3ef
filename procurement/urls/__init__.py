from procurement.urls import banks, costs, gates, offers, planning, purchases, specs

urlpatterns = [
    *purchases.patterns,
    *specs.patterns,
    *banks.patterns,
    *offers.patterns,
    *gates.patterns,
    *costs.patterns,
    *planning.patterns,
]
