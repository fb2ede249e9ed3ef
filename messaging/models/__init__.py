from messaging.models.comments import Comment, CommentMention, Subject
from messaging.models.webhooks import (
    Attempt,
    ChainPosition,
    Destination,
    KnownStep,
    Message,
    Sharing,
)

__all__ = [
    "Attempt",
    "ChainPosition",
    "Comment",
    "CommentMention",
    "Destination",
    "KnownStep",
    "Message",
    "Sharing",
    "Subject",
]
