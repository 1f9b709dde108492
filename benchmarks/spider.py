"""The crawl that Scrapy is timed on: it follows a site's links and saves each page's title and text."""

from collections.abc import Iterator

from scrapy import Request, Spider
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor


class TitleAndText(Spider):
    name = "title-and-text"

    def __init__(self, url: str) -> None:
        super().__init__(start_urls=[url])
        self._root = url.rpartition("/")[0] + "/"
        self._links = LinkExtractor()

    def parse(self, response: Response) -> Iterator[dict[str, str] | Request]:
        if isinstance(response, HtmlResponse):
            text = response.xpath("string(//body)").get("")
            yield {"url": response.url, "title": response.xpath("string(//title)").get(""), "text": text}
            urls = dict.fromkeys(link.url.partition("#")[0] for link in self._links.extract_links(response))
            yield from (Request(url) for url in urls if url.startswith(self._root))
