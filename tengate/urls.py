from django.urls import include, path

from tengate.portal import annex, appeals, debriefs, deliveries, invoices, rfp
from tengate.views import (
    api_docs,
    demo,
    health,
    home,
    invitations,
    manual,
    people,
    portfolio,
    search,
)

urlpatterns = [
    path("", home.home, name="home"),
    path("healthz", health.health, name="health"),
    path("manual/", manual.page, name="manual"),
    path("manual/<path:name>/", manual.page, name="manual_page"),
    path("demo/switch/", demo.switch, name="demo_switch"),
    path("purchases/", home.purchases, name="purchases"),
    path("purchases/<int:purchase_id>/", home.purchase, name="purchase"),
    path("purchases/<int:purchase_id>/overview/pdf/", home.overview_pdf, name="overview_pdf"),
    path("search/", search.results, name="search"),
    path("portfolio/", portfolio.portfolio, name="portfolio"),
    path("portfolio/spend/", portfolio.spend, name="portfolio_spend"),
    path("portfolio/spend/sheet/", portfolio.sheet, name="portfolio_sheet"),
    path("portfolio/vendors/<int:vendor_id>/", portfolio.vendor, name="track_record"),
    path("people/", people.everybody, name="people"),
    path("people/activity/", people.activity, name="people_activity"),
    path("people/invite/", people.invite, name="person_invite"),
    path("people/invite/several/", invitations.invite_several, name="people_invite"),
    path("people/leaderless/<int:purchase_id>/", people.appoint_lead, name="lead_appoint"),
    path("people/<int:person_id>/", people.person, name="person"),
    path("people/<int:person_id>/activation/", people.set_active, name="person_activation"),
    path("people/<int:person_id>/invitation/", people.invite_again, name="person_invite_again"),
    path("people/<int:person_id>/password-reset/", people.reset_password, name="person_reset"),
    path(
        "people/<int:person_id>/second-factor-reset/",
        people.reset_second_factor,
        name="person_reset_factor",
    ),
    path("people/second-factor/", people.require_second_factor, name="people_require_factor"),
    path("", include("core.urls")),
    path("", include("procurement.urls")),
    path("", include("scorecards.urls")),
    path("", include("pilots.urls")),
    path("", include("billing.urls")),
    path("", include("training.urls")),
    path("", include("decisions.urls")),
    path("", include("messaging.urls")),
    path(
        "vendor/",
        include([*rfp.patterns, *deliveries.patterns, *appeals.patterns, *debriefs.patterns]),
    ),
    path("vendor/", include(invoices.patterns)),
    path("vendor/", include(annex.patterns)),
    path("api/docs/", api_docs.page, name="api_docs"),
    path("api/v1/", include("tengate.api.urls")),
]

handler400 = "core.http.error_pages.bad_request"
handler403 = "core.http.error_pages.forbidden"
handler404 = "core.http.error_pages.not_found"
handler500 = "core.http.error_pages.server_error"
