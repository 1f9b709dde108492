"""The owner's page of URL classes and the site model."""

from flask import request
from werkzeug.exceptions import NotFound

from cala_core.patterns.model import SiteModel
from webui.charts.class_diagram import draw
from webui.web.access import OwnerPages, visible_sites
from webui.web.rendering import render
from webui.web.service import current

pages = OwnerPages("classes", __name__)


@pages.get("/classes")
def index() -> str:
    sites = visible_sites()
    site = request.args.get("site") or next(iter(sites), "")
    if site not in sites:
        raise NotFound("The index has no such site.")
    model = SiteModel.of(current().searcher.url_classes(site))
    return render("classes.html", sites=sites, site=site, model=model, diagram=draw(model))
