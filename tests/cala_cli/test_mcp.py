"""The SDK's own client drives the tools: over standard input and output, and for the details within this process."""

import asyncio
import json
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from indexer.searcher import Searcher
from tests.cluster.foreign import ORIGIN
from tests.recipes import recipe
from tests.secretive import LONG, STAFF
from webui.assistant.server import create_server

OWL = f"{ORIGIN}/birds/owl.html"


def talk(server, *calls):
    """The tools, and for each call its answer or the text of its error."""

    async def session():
        async with Client(server) as client:
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
            answers = [result.content[0].text if result.is_error else result.structured_content for result in results]
            return (await client.list_tools()).tools, answers

    return asyncio.run(session())


@pytest.fixture
def ask(secretive):
    return lambda *calls: talk(create_server(Searcher.open(secretive), include_private=False), *calls)[1]


def titles(pages):
    return [page["title"] for page in pages]


@pytest.mark.parametrize(("options", "private"), [([], []), (["--private"], ["Secret pay"])])
def test_the_manuals_settings_start_a_server_with_three_read_only_tools(secretive, options, private):
    *arguments, _ = json.loads(recipe("assistants.md", "mcpServers"))["mcpServers"]["site"]["args"]
    command = ["-m", "cala_cli", *arguments, str(secretive), *options]
    environment = {"PYTHONPATH": str(Path(__file__).parents[2]), "CALA_SEMANTIC": "off"}
    server = StdioServerParameters(command=sys.executable, args=command, env=environment)
    tools, (found, page, tree, secret) = talk(
        server,
        ("search", {"query": "birds"}),
        ("read_page", {"url": f"{ORIGIN}/birds/kite.html"}),
        ("tree", {"url": f"{ORIGIN}/mammals/"}),
        ("search", {"query": "secretly"}),
    )
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(
        ("search", "read_page", "tree"), True
    )
    assert (titles(found["hits"][0]["trail"]), titles(found["hits"][0]["children"])) == (
        ["Zoo"],
        ["Owl", "Heron", "Kite"],
    )
    assert (page["text"], titles(page["trail"])) == ("Kite\nIt hunts from the air.", ["Zoo", "Birds"])
    assert (titles(tree["pages"]), titles(secret["hits"])) == (["Mammals", "Otter", "Mole"], private)


def test_no_tool_tells_of_a_private_noindex_or_hidden_page(ask):
    tree, swift, hunting, sections = answers = ask(
        ("tree", {"depth": 9}),
        ("search", {"query": "aloft"}),
        ("search", {"query": "hunts"}),
        ("search", {"query": "animals", "section": f"{ORIGIN}/mammals/"}),
    )
    assert "secret" not in json.dumps(answers).lower()
    assert [(page["level"], page["title"]) for page in tree["pages"]][4:7] == [
        (2, "Kite"),
        (2, "Swift"),
        (1, "Mammals"),
    ]
    assert (titles(swift["hits"][0]["trail"]), hunting["total"], sections["total"]) == (["Zoo", "Birds"], 4, 1)
    for url in (f"{STAFF}/pay", f"{ORIGIN}/birds/secret-draft.html", f"{ORIGIN}/mammals/secret-den.html"):
        refusals = ask(("read_page", {"url": url}), ("tree", {"url": url}))
        assert all(f"There is no page {url}" in refusal for refusal in refusals)


def test_long_answers_come_in_parts(ask, monkeypatch):
    monkeypatch.setattr("webui.assistant.tools.MOST_NODES", 5)
    text, tree = ask(("read_page", {"url": OWL}), ("tree", {}))
    more_text, more_tree = ask(
        ("read_page", {"url": OWL, "offset": text["next_offset"]}), ("tree", {"offset": tree["next_offset"]})
    )
    assert (text["text"] + more_text["text"]).endswith(f"Facts\n{LONG}")
    assert titles(more_tree["pages"]) == ["Swift", "Mammals", "Otter", "Mole"]
    assert "next_offset" not in more_text | more_tree


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (("search", {"query": "owl", "limit": 31}), "limit must be from 1 to 30"),
        (("search", {"query": "owl", "after": "soon"}), "valid date"),
        (("search", {"query": "owl " * 501}), "query must have at most 2,000"),
        (("read_page", {"url": "x" * 2001}), "url must have at most 2,000"),
        (("tree", {"offset": -1}), "offset must be"),
        (("read_page", {"url": f"{ORIGIN}/mammals/mole.html"}), "not be quoted"),
    ],
)
def test_a_refusal_tells_the_assistant_why(ask, call, words):
    assert words in ask(call)[0]
