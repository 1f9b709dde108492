"""What a site may cost. Each limit is well above what real sites bring; docs/crawling.md lists them."""

MAX_BYTES = 50 * 2**20  # a page, document or sitemap, decompressed; the sitemap protocol allows as much
MAX_REDIRECTS = 10
MAX_URL_LENGTH = 2048
MAX_WAIT = 120  # seconds that Retry-After or Crawl-delay may ask for
MAX_EXTRACTION_TIME = 60  # seconds to extract a page or document
MAX_PDF_PAGES = 5000
MAX_UNPACKED_BYTES = 200 * 2**20  # of the XML in an office document
MAX_SITEMAPS = 1000
MAX_HOSTS = 1000  # a wildcard in the DNS can make up any number

TOO_LARGE = f"larger than {MAX_BYTES // 2**20} MB"
