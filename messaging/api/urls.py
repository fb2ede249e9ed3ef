from django.urls import include, path

from messaging.api import comments, webhooks

of_offer = [
    path("comments/", comments.OfferComments.as_view(), name="offer_comments"),
    path("gates/<int:number>/comments/", comments.GateComments.as_view(), name="gate_comments"),
]
of_destination = [
    path("", webhooks.OneDestination.as_view(), name="destination"),
    path("secret/", webhooks.Secret.as_view(), name="destination_secret"),
    path("test/", webhooks.TestMessage.as_view(), name="destination_test"),
    path("messages/", webhooks.Log.as_view(), name="destination_messages"),
]
of_purchase = [
    path("messages/", webhooks.PurchaseMessages.as_view(), name="purchase_messages"),
    path("webhooks/", webhooks.Sharings.as_view(), name="purchase_sharings"),
    path("webhooks/<int:destination_id>/", webhooks.OneSharing.as_view(), name="purchase_sharing"),
]
urlpatterns = [
    path("offers/<int:offer_id>/", include(of_offer)),
    path(
        "episodes/<int:episode_id>/comments/",
        comments.EpisodeComments.as_view(),
        name="episode_comments",
    ),
    path("offer-comments/<int:comment_id>/", comments.OwnComment.as_view(), name="offer_comment"),
    path("me/mentions/", comments.MyMentions.as_view(), name="my_mentions"),
    path("me/mentions/<int:comment_id>/", comments.MyMention.as_view(), name="my_mention"),
    path("webhooks/", webhooks.Destinations.as_view(), name="destinations"),
    path("webhooks/<int:destination_id>/", include(of_destination)),
    path(
        "webhook-messages/<int:message_id>/retry/", webhooks.Retry.as_view(), name="message_retry"
    ),
    path("purchases/<int:purchase_id>/", include(of_purchase)),
]
