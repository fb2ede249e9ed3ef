from core.models import User

PATH = "/people/invite/several/"


def test_a_pasted_list_is_invited_and_whoever_is_refused_is_named(cast, web):
    listed = f'"Counsel, Outside" <c@example.com>\n\nf@example.com\tBooks\nAgain, {cast.lead.email}'

    page = web(cast.admin).post(PATH, {"people": listed})

    invited = [(each.person.name, each.person.email) for each in page.context["invited"]]
    assert invited == [("Counsel, Outside", "c@example.com"), ("Books", "f@example.com")]
    assert all(each.link.url in page.text for each in page.context["invited"])
    assert f"Again ({cast.lead.email}) was not invited." in page.text
    assert "no-store" in page["Cache-Control"]


def test_a_faulty_line_is_named_and_nobody_is_invited(cast, web):
    before = User.objects.count()

    page = web(cast.admin).post(PATH, {"people": "Books, f@example.com\nCounsel"})

    assert "Line 2 needs a name and an email address." in page.text
    assert User.objects.count() == before
