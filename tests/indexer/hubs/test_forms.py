import pytest

from indexer.hubs.forms import find_search_form

PAGE = "https://example.org/shop/?from=menu"


def find(markup, encoding="utf-8"):
    return find_search_form(PAGE, markup.encode(encoding), f"text/html; charset={encoding}")


def test_a_form_is_sent_as_a_browser_would_send_it():
    form = find(
        """<form action="find?dropped=1"><input type=hidden name=token value="a b"><input name=q>
        <input type=checkbox name=old><input type=checkbox name=new checked><input name=off disabled>
        <select name=in><option>all<option selected>books</select>
        <button name=go value=1>Go</button><button name=lucky value=1>Lucky</button></form>"""
    )
    assert form.url("é") == "https://example.org/shop/find?token=a+b&new=on&in=books&go=1&q=%C3%A9"


def test_keywords_are_sent_in_the_encoding_of_the_page():
    assert find("<form><input name=q></form>", "latin-1").url("é") == "https://example.org/shop/?q=%E9"
    assert find("<form method=post role=search><input name=q></form>", "cp1251").fields("я") == [(b"q", b"\xff")]


@pytest.mark.parametrize(
    "markup",
    [
        "<form role=search><input name=w></form>",
        "<search><form><input name=w></form></search>",
        "<form><input type=search name=w></form>",
        "<form><input name=w placeholder='Rechercher…'></form>",
        "<form method=post><input name=w><input type=submit value=Suchen></form>",
        "<form method=post class=search><input name=w><input type=hidden name=csrf value=x9add7Qz></form>",
        "<form action=/search><input name=place><input name=w id=keywords></form>",
    ],
)
def test_a_search_form_is_known_by_what_it_says(markup):
    assert find(f"<form action=/login><input name=user><input type=password name=p></form>{markup}").field == "w"


@pytest.mark.parametrize(
    "markup",
    [
        "",
        "<form><input name=page_number></form>",
        "<form class=research><input name=topic></form>",
        "<form method=post><input name=q></form>",
        "<form class=search><input name=q><input type=password name=p></form>",
        "<form class=search><input name=q><input type=email name=e></form>",
        "<form class=search><input name=q><textarea name=t></textarea></form>",
        "<form action=/newsletter><input name=s></form>",
        "<form method=post action=/search><input name=q><button>Save this search</button></form>",
        "<form class=search><input name=q><input type=hidden name=action value=delete></form>",
        "<form class=search action=/searchAlerts/addNew method=post><input name=q></form>",
        "<form class=search method=post><input name=w placeholder='Your e-mail'><button>Go</button></form>",
        "<form class=search method=post><label>Subscribe <input name=w></label></form>",
        "<form class=search method=post><input name=w><input type=hidden name=form_id value=newsletter_block></form>",
        "<form action='https://example.com/search'><input name=q></form>",
        "<form action='javascript:search()'><input name=q></form>",
    ],
)
def test_no_other_form_is_taken(markup):
    assert find(markup) is None
