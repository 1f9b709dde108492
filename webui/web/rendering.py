"""Turns values into responses. Only here does text become HTML."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
from flask import Response, render_template, request, url_for
from markupsafe import Markup

from cala_core.errors import CalaError
from cala_core.menus import MENU_FUNCTIONS
from cala_core.search.results import PageLink, Span
from webui.web.access import form_key, is_owner, visible_sites
from webui.web.notices import Notices
from webui.web.parameters import link_here, reader_languages
from webui.web.service import current
from webui.web.words import Translation, language_name


def render(template: str, /, **values: object) -> str:
    """Render `cala/<template>`. The helpers are passed in, not registered, to leave a host app's globals alone."""
    service = current()
    words = _words()
    menu = service.owner_menu if is_owner() else service.visitor_menu
    return render_template(
        f"cala/{template}",
        **MENU_FUNCTIONS,
        words=words,
        t=words.say,
        tn=words.count,
        number=words.number,
        marked=marked,
        asset=asset,
        link_here=link_here,
        brand=_brand(),
        settings=service.settings,
        language_name=language_name,
        locale=request.args.get("locale"),
        is_owner=is_owner(),
        form_key=form_key,
        notices=Notices(),
        navigation=menu,
        open_to_all=service.visitor_menu.nodes,
        here=menu.nodes.get(request.blueprint or "", menu.nodes[menu.home]),
        own_stylesheet=service.stylesheet and url_for("cala.stylesheet"),
        **values,
    )


def json_response(value: object) -> Response:
    return Response(msgspec.json.encode(value), content_type="application/json")


def marked(text: str, spans: Iterable[Span]) -> Markup:
    """Escape `text`, and put `<mark>` around each span."""
    parts, done = [], 0
    for start, end in spans:
        if end > done:
            parts.append(Markup("{}<mark>{}</mark>").format(text[done:start], text[max(start, done) : end]))
            done = end
    return Markup().join([*parts, text[done:]])


def asset(name: str) -> str:
    """The URL of a static file. It changes with the file, so browsers may keep it for good."""
    return url_for("cala.static", filename=name, v=_checksum(name))


@cache
def _checksum(name: str) -> str:
    return f"{zlib.crc32((Path(__file__).parents[1] / 'static' / name).read_bytes()):x}"


def _words() -> Translation:
    service = current()
    wanted = [request.args.get("locale", ""), service.settings.language]
    # The bundled translations cover what visitors see: following the owner's browser would mix two languages.
    return service.translations.choose(wanted if is_owner() else [*wanted, *reader_languages()])


def _brand() -> PageLink:
    """The masthead leads back to the site, if there is just one."""
    title = current().settings.title
    with suppress(CalaError):  # the page that reports a missing index has a masthead too
        if len(sites := list(visible_sites().values())) == 1:
            return PageLink(sites[0].home, title or sites[0].title)
    return PageLink(url_for("cala.search.index"), title or "cala")
