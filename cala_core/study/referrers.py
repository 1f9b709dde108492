"""Where a visitor came from. The hosts of engines and assistants follow Matomo's public-domain (CC0) lists."""

import re

from cala_core.urls import split, without_www

SEARCH_ENGINE = "search engine"
AI_ASSISTANT = "AI assistant"
SITE_SEARCH = "site search"
THE_SITE = "the site itself"
OTHER_SITE = "another site"
DIRECT = "no referrer"

_COUNTRY = r"(?:com?\.)?[a-z]{2,3}"
# Whole hosts, without `www.`: Google's mail and documents are no search.
_HOSTS = {
    SEARCH_ENGINE: {
        "Google": rf"(?:(?:encrypted|images|ipv6|scholar|www2)\.)?google\.{_COUNTRY}"
        r"|com\.google\.android\.googlequicksearchbox",
        "Bing": r"(?:(?:[a-z]{1,2}|global|www\d)\.)?bing\.com",
        "DuckDuckGo": r"(?:\w+\.)?duckduckgo\.com",
        "Yahoo": r"(?:[\w.]+\.)?search\.yahoo\.(?:com|co\.jp)",
        "Yandex": rf"(?:m\.)?yandex\.{_COUNTRY}|ya\.ru",
        "Baidu": r"(?:m\.|www1\.)?baidu\.com",
        "Naver": r"(?:m\.)?search\.naver\.com",
        "Daum": r"(?:m\.)?search\.daum\.net",
        "Seznam": r"search\.seznam\.cz",
        "Sogou": r"(?:m\.|wap\.)?sogou\.com",
        "360 Search": r"(?:m\.)?so\.com|so\.360\.cn",
        "Shenma": r"(?:\w+\.)?m\.sm\.cn",
        "Cốc Cốc": r"coccoc\.com",
        "Brave": r"search\.brave\.com",
        "Ecosia": r"ecosia\.org",
        "Qwant": r"(?:lite\.)?qwant\.com",
        "Startpage": r"(?:\w+\.)?startpage\.com",
        "Kagi": r"kagi\.com",
        "Mojeek": r"mojeek\.com",
        "Swisscows": r"swisscows\.com",
        "MetaGer": r"metager\.(?:de|org)",
        "Ask": r"(?:[\w.]+\.)?ask\.com",
        "AOL": rf"(?:search|suche|recherche)\.aol\.{_COUNTRY}",
        "GMX": r"suche\.gmx\.net|search\.gmx\.com",
        "Web.de": r"suche\.web\.de",
        "Mail.ru": r"go\.mail\.ru",
        "Rambler": r"nova\.rambler\.ru",
        "Petal": r"petalsearch\.com",
    },
    AI_ASSISTANT: {
        "ChatGPT": r"chatgpt\.com|chat\.openai\.com",
        "Claude": r"claude\.ai",
        "Copilot": r"copilot\.microsoft\.com",
        "Gemini": r"(?:gemini|bard|notebooklm)\.google\.com",
        "Perplexity": r"perplexity\.ai",
        "DeepSeek": r"chat\.deepseek\.com",
        "Grok": r"grok\.com",
        "Le Chat": r"chat\.mistral\.ai",
        "Meta AI": r"meta\.ai",
        "Qwen": r"chat\.qwen\.ai",
        "Baidu AI": r"yiyan\.baidu\.com",
        "You.com": r"you\.com",
        "iAsk": r"iask\.ai",
    },
}
_SERVICES = [(channel, name) for channel, services in _HOSTS.items() for name in services]
_SERVICE = re.compile("|".join(f"({_HOSTS[channel][name]})" for channel, name in _SERVICES))
_PORT = re.compile(r":\d+$")


def bare_host(host: str) -> str:
    """`WWW.Example.org:443` and `example.org` are one site."""
    return without_www(_PORT.sub("", host.lower()).rstrip("."))


def host_of(url: str) -> str:
    return bare_host(split(url)[0])


def service_at(host: str) -> tuple[str, str] | None:
    """The channel and name of the search engine or assistant at a `bare_host`."""
    found = _SERVICE.fullmatch(host)
    return _SERVICES[found.lastindex - 1] if found and found.lastindex else None
