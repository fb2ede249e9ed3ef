import pytest
from django.template import Context, Template
from pydantic_core import PydanticSerializationError

from core.models import User
from procurement.rules.comparison import Reading


def page(body):
    template = Template("{% load fragments %}" + body)
    return lambda **values: template.render(Context(values))


def test_equal_values_render_once_and_a_change_shows_at_once(monkeypatch):
    read = []
    monkeypatch.setattr(Reading, "text", property(lambda it: read.append(1) or it.remark))
    render = page("{% fragment it=reading %}{{ it.text }}{% endfragment %}")

    shown = [render(reading=Reading(remark=text)) for text in ("<b>", "<b>", "Not stated")]

    assert shown == ["&lt;b&gt;", "&lt;b&gt;", "Not stated"]
    assert len(read) == 2


def test_the_content_sees_only_what_it_is_given():
    render = page("{% fragment a=a %}{{ a }}|{{ secret }}{% endfragment %}")

    assert render(a="Mine", secret="Theirs") == "Mine|"


def test_two_fragments_with_equal_values_stay_apart():
    render = page("{% fragment a=1 %}one{% endfragment %} {% fragment a=1 %}two{% endfragment %}")

    assert render() == "one two"


def test_a_database_row_is_refused():
    with pytest.raises(PydanticSerializationError):
        page("{% fragment a=a %}{{ a }}{% endfragment %}")(a=User(name="Lead"))
