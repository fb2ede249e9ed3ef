from django.urls import include, path

from tengate.api import administration, overview, people, portfolio, schema, search, second_factor

app_name = "api"
urlpatterns = [
    path("schema/", schema.Schema.as_view(), name="schema"),
    path("me/", people.Me.as_view(), name="me"),
    path("me/mail/", people.MyMail.as_view(), name="my_mail"),
    path("me/steps/", overview.MySteps.as_view(), name="my_steps"),
    path("search/", search.Search.as_view(), name="search"),
    path("people/", people.People.as_view(), name="people"),
    path("people/activity/", administration.Activity.as_view(), name="people_activity"),
    path("leaderless-purchases/", administration.Leaderless.as_view(), name="leaderless_purchases"),
    path(
        "leaderless-purchases/<int:purchase_id>/lead/",
        administration.Appointment.as_view(),
        name="lead_appointment",
    ),
    path("people/<int:person_id>/", people.Person.as_view(), name="person"),
    path("people/<int:person_id>/activation/", people.Activation.as_view(), name="activation"),
    path("people/<int:person_id>/invitation/", people.Invitation.as_view(), name="invitation"),
    path(
        "people/<int:person_id>/second-factor-reset/",
        second_factor.SecondFactorReset.as_view(),
        name="second_factor_reset",
    ),
    path("sign-in-policy/", second_factor.SignInPolicy.as_view(), name="sign_in_policy"),
    path(
        "people/<int:person_id>/password-reset/",
        people.PasswordReset.as_view(),
        name="password_reset",
    ),
    path("purchases/<int:purchase_id>/stages/", overview.Stages.as_view(), name="stages"),
    path("purchases/<int:purchase_id>/overview/", overview.Overview.as_view(), name="overview"),
    path(
        "purchases/<int:purchase_id>/overview/pdf/",
        overview.OverviewPdf.as_view(),
        name="overview_pdf",
    ),
    path("portfolio/", portfolio.Portfolio.as_view(), name="portfolio"),
    path("portfolio/spend/", portfolio.SpendRows.as_view(), name="portfolio_spend"),
    path("portfolio/spend/totals/", portfolio.SpendTotals.as_view(), name="spend_totals"),
    path("portfolio/spend/sheet/", portfolio.SpendSheet.as_view(), name="portfolio_sheet"),
    path("portfolio/awards/", portfolio.Awards.as_view(), name="awards"),
    path("portfolio/vendors/", portfolio.TrackRecords.as_view(), name="track_records"),
    path("vendors/<int:vendor_id>/dealings/", portfolio.Dealings.as_view(), name="dealings"),
    path(
        "vendors/<int:vendor_id>/track-record/",
        portfolio.TrackRecord.as_view(),
        name="track_record",
    ),
    path("", include("procurement.api.urls")),
    path("", include("scorecards.api.urls")),
    path("", include("pilots.api.urls")),
    path("", include("billing.api.urls")),
    path("", include("training.api.urls")),
    path("", include("decisions.api.urls")),
    path("", include("messaging.api.urls")),
]
