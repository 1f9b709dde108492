"""The owner's page of URL classes and the site model."""

from cala_core.patterns.model import SiteModel
from webui.charts.class_diagram import draw
from webui.web.access import OwnerPages, chosen_site, visible_sites
from webui.web.rendering import render
from webui.web.service import current

pages = OwnerPages("classes", __name__)


@pages.get("/classes")
def index() -> str:
    sites, site = visible_sites(), chosen_site()
    model = SiteModel.of(current().searcher.url_classes(site))
    return render("classes.html", sites=sites, site=site, model=model, diagram=draw(model))
