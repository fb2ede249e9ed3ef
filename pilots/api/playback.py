"""What the episode player shows."""

import io
from typing import Any

from django.http import Http404, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Download, Endpoint
from core.errors import DomainError
from core.http.ranges import video_response
from core.http.requests import attachment
from inspection import InspectionError
from pilots import access
from pilots.selectors import playback, thumbnails


def _stream() -> serializers.ListField:
    value = serializers.FloatField(allow_null=True, help_text="Null where it is not a number.")
    return serializers.ListField(child=value, allow_null=True)


class SignalSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    state = _stream()
    action = _stream()


class SignalsSerializer(serializers.Serializer[Any]):
    frames = serializers.ListField(child=serializers.IntegerField())
    seconds = serializers.ListField(child=serializers.FloatField())
    channels = SignalSerializer(many=True)


class Signals(Endpoint):
    serializer_class = SignalsSerializer

    def get(self, request: Request, episode_id: int) -> Response:
        """Read an episode's signals, to plot. They are at most 400 evenly spaced rows."""
        episode = access.episode(self.actor, episode_id)
        if playback.reading_of(episode) is None:
            raise DomainError("This episode comes from a sheet, so it has no recording.")
        try:
            return self.one(playback.signals(episode))
        except InspectionError as error:
            raise DomainError(str(error)) from error


class Video(Download):
    @extend_schema(responses={(code, "video/mp4"): OpenApiTypes.BINARY for code in (200, 206)})
    def get(self, request: Request, episode_id: int, number: int) -> HttpResponseBase:
        """Play one camera as MP4. `number` is its place in `cameras`, from 0. `Range` works."""
        return played(request, access.episode(self.actor, episode_id), number)


class Thumbnail(Download):
    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, episode_id: int) -> HttpResponseBase:
        """Get a small picture of an episode, as JPEG. It is at most 320 pixels a side."""
        try:
            content = thumbnails.jpeg(access.episode(self.actor, episode_id))
        except InspectionError as error:
            raise DomainError(str(error)) from error
        return attachment(io.BytesIO(content), "thumbnail.jpg")


def played(request: Request, episode: playback.Playable, number: int) -> HttpResponseBase:
    if number >= len(playback.cameras(episode)):
        raise Http404
    try:
        path = playback.video(episode, number)
    except InspectionError as error:
        raise DomainError(str(error)) from error
    response = video_response(path, request.headers.get("Range", ""))
    if response.status_code == 416:
        raise serializers.ValidationError("The range lies outside the video.")
    return response
