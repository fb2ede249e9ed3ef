from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint
from messaging.access import comments as access
from messaging.models import Comment, CommentMention, Subject
from messaging.services import comments
from procurement.access import admits
from procurement.models import Role


class NewCommentInput(serializers.Serializer[Any]):
    text = serializers.CharField(help_text="`@` and a name or email address mentions somebody.")


class OfferCommentSerializer(serializers.ModelSerializer[Comment]):
    author_name = serializers.CharField(source="author.name")
    mentions = serializers.SerializerMethodField(help_text="The ids of the people.")

    class Meta:
        model = Comment
        fields = [
            *("id", "offer", "gate", "episode", "episode_name"),
            *("author", "author_name", "text", "mentions", "made_at"),
        ]

    def get_mentions(self, comment: Comment) -> list[int]:
        return sorted(each.person_id for each in comment.mentions.all())


class MentionSerializer(serializers.ModelSerializer[CommentMention]):
    comment = OfferCommentSerializer()
    url = serializers.CharField(source="comment.subject.url")

    class Meta:
        model = CommentMention
        fields = ["comment", "url"]


lists = extend_schema(responses=OfferCommentSerializer(many=True))
adds = extend_schema(request=NewCommentInput, responses={201: OfferCommentSerializer})


class Thread(Endpoint):
    serializer_class = OfferCommentSerializer

    def listed(self, subject: Subject) -> Response:
        return self.many(access.thread(self.actor, subject))

    def added(self, subject: Subject) -> Response:
        made = comments.add(actor=self.actor, subject=subject, **self.read(NewCommentInput))
        return self.one(made, status=201)


class OfferComments(Thread):
    @lists
    def get(self, request: Request, offer_id: int) -> Response:
        """List the comments on an offer that you may read now."""
        return self.listed(access.offer_subject(self.actor, offer_id))

    @adds
    def post(self, request: Request, offer_id: int) -> Response:
        """Comment on an offer."""
        return self.added(access.offer_subject(self.actor, offer_id))


@admits(Role.COUNSEL)
class GateComments(Thread):
    @lists
    def get(self, request: Request, offer_id: int, number: int) -> Response:
        """List the comments on a gate that you may read now."""
        return self.listed(access.gate_subject(self.actor, offer_id, number))

    @adds
    def post(self, request: Request, offer_id: int, number: int) -> Response:
        """Comment on one gate of an offer."""
        return self.added(access.gate_subject(self.actor, offer_id, number))


class EpisodeComments(Thread):
    @lists
    def get(self, request: Request, episode_id: int) -> Response:
        """List the comments on an episode that you may read now."""
        return self.listed(access.episode_subject(self.actor, episode_id))

    @adds
    def post(self, request: Request, episode_id: int) -> Response:
        """Comment on an episode."""
        return self.added(access.episode_subject(self.actor, episode_id))


@admits(Role.COUNSEL)
class OwnComment(Endpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, comment_id: int) -> Response:
        """Delete your comment on an offer, gate or episode."""
        comments.delete(actor=self.actor, comment=access.comment(self.actor, comment_id))
        return Response(status=204)


@admits(Role.COUNSEL)
class MyMentions(Endpoint):
    serializer_class = MentionSerializer

    @extend_schema(responses=MentionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the mentions on your Home, newest first."""
        return self.many(access.mentions(self.actor).prefetch_related("comment__mentions"))


@admits(Role.COUNSEL)
class MyMention(Endpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, comment_id: int) -> Response:
        """Take a comment's mention of you off your Home."""
        comments.dismiss(actor=self.actor, comment=access.comment(self.actor, comment_id))
        return Response(status=204)
