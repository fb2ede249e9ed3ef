from django.urls import include, path

from messaging.views import comments, webhooks

of_destination = [
    path("", webhooks.destination, name="destination"),
    path("test/", webhooks.send_test, name="destination_test"),
    path("secret/", webhooks.replace_secret, name="destination_secret"),
    path("remove/", webhooks.remove, name="destination_remove"),
]
of_purchase = [
    path("", webhooks.of_purchase, name="purchase_messages"),
    path("<int:destination_id>/", webhooks.share, name="purchase_sharing"),
]
urlpatterns = [
    path("offers/<int:offer_id>/comments/", comments.on_offer, name="offer_comments"),
    path(
        "offers/<int:offer_id>/gates/<int:number>/comments/", comments.on_gate, name="gate_comments"
    ),
    path("episodes/<int:episode_id>/comments/", comments.on_episode, name="episode_comments"),
    path("offer-comments/<int:comment_id>/delete/", comments.delete, name="offer_comment_delete"),
    path("offer-comments/<int:comment_id>/dismiss/", comments.dismiss, name="mention_dismiss"),
    path("webhooks/", webhooks.listing, name="destinations"),
    path("webhooks/add/", webhooks.add, name="destination_add"),
    path("webhooks/<int:destination_id>/", include(of_destination)),
    path("webhooks/messages/<int:message_id>/retry/", webhooks.send_again, name="message_retry"),
    path("purchases/<int:purchase_id>/messages/", include(of_purchase)),
]
