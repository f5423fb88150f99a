import pytest
from aiohttp import web
from yarl import URL

from runtime.outgoing.feeds import entries_of
from runtime.outgoing.http import Reply
from tests.support.connections import run_step
from tests.support.flows import flow, node

RSS = """<?xml version="1.0" encoding="ISO-8859-1"?><rss version="2.0"><channel><title>Tea</title>
<item><title>Grün &amp; gut</title><link>/green</link><guid isPermaLink="false">7</guid>
<pubDate>Sat, 09 Mar 2030 09:00:00 +0100</pubDate>
<description><![CDATA[<p>One</p><script>x()</script><p>T<b>w</b>o</p>]]></description></item>
<item><title>Odd</title><link>javascript:alert(1)</link></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>urn:1</id><title>a &lt; b</title>
<link href="https://blog.example/1"/><updated>2030-03-09T08:00:00Z</updated><author><name>Ada</name></author>
<content type="text">Words</content></entry></feed>"""
PAGE = """<meta charset="windows-1252"><title>Shop</title><link type="application/rss+xml" href="/feed">
<h1>Grüner Tee</h1><script>"Price: 1"</script><p>Prices are fair.</p>
<dl><dt>Price</dt><dd><span>€</span><b>19</b>.99</dd></dl><p><b>In stock:</b> 4 tins</p><p>Origin: Japan</p>
<table><tr><th>Menu</th></tr></table><table><tr><td>
<table><thead><tr><th>Code</th><th>Size</th></tr></thead>
<tr><td>007</td><td>50 g</td></tr><tr><td colspan=2>–</td></tr></table></table>
<ul><li class="tea"><a href="/a.pdf">Assam</a></li><li class="tea"><a href="b">Sencha</a><i>new</i></li></ul>"""


@pytest.fixture
def serve(service):
    def serving(text, media_type="text/html", encoding="cp1252"):
        return service(lambda _: web.Response(body=text.encode(encoding), content_type=media_type)).url

    return serving


def test_a_feeds_entries_come_as_plain_fields(circus, serve):
    url = serve(RSS, "application/rss+xml")
    first, second = run_step(circus, node("READ_FEED", url=url))["output"]
    fields = {"title": "Grün & gut", "published": "2030-03-09T08:00:00+00:00", "author": None, "summary": "One Two"}
    assert first == {"id": "7", "link": f"{url}/green", **fields, "enclosures": []}
    assert (second["link"], len(second["id"])) == (None, 32)
    (entry,) = run_step(circus, node("READ_FEED", url=serve(ATOM, "application/atom+xml")))["output"]
    assert [*entry.values()] == ["urn:1", "a < b", "https://blog.example/1", fields["published"], "Ada", "Words", []]


def test_a_page_that_is_no_feed_leads_to_its_feed(circus, serve):
    assert f"its feed is at {(url := serve(PAGE))}/feed" in run_step(circus, node("READ_FEED", url=url))["message"]


def test_a_reply_that_names_a_file_is_not_opened(circus, serve, tmp_path):
    (tmp_path / "feed.xml").write_text(ATOM)
    assert "not an RSS" in run_step(circus, node("READ_FEED", url=serve(str(tmp_path / "feed.xml"))))["message"]


@pytest.mark.parametrize(("encoding", "before"), [("utf-8", ""), ("utf-16", ""), ("utf-8", "<!-- <![CDATA[ -->")])
def test_a_feed_cannot_swell_by_entities(circus, serve, encoding, before):
    text = f'<?xml version="1.0"?>{before}\n<!DOCTYPE feed [\n<!ENTITY a "long">\n]>\n{ATOM.replace("Words", "&a;")}'
    assert "entities" in run_step(circus, node("READ_FEED", url=serve(text, "application/xml", encoding)))["message"]


def test_values_are_picked_by_words_and_by_selectors(circus, serve):
    picks = [
        {"name": "price", "words": "price"},
        {"name": "stock", "words": "In stock"},
        {"name": "origin", "words": "Origin:"},
        {"name": "heading", "find": "title"},
        {"name": "sizes", "find": "table", "words": "Size"},
        {"name": "sheets", "find": "links", "words": ".pdf"},
        {"name": "teas", "find": "selector", "selector": ".tea a", "every": True},
    ]
    assert run_step(circus, node("READ_PAGE", url=(url := serve(PAGE)), picks=picks))["output"] == {
        "price": "€19.99",
        "stock": "4 tins",
        "origin": "Japan",
        "heading": "Grüner Tee",
        "sizes": [{"Code": "007", "Size": "50 g"}, {"Code": "–", "Size": None}],
        "sheets": [{"text": "Assam", "link": f"{url}/a.pdf"}],
        "teas": ["Assam", "Sencha"],
    }


def test_each_part_of_a_page_gives_a_row_and_what_is_missing_is_named(circus, serve):
    url, badge = serve(PAGE), {"name": "badge", "find": "selector", "selector": "i"}
    link = {"name": "link", "find": "selector", "selector": "a", "attribute": "href"}
    rows = run_step(circus, node("READ_PAGE", url=url, each=".tea", picks=[link, badge | {"optional": True}]))["output"]
    assert rows == [{"link": f"{url}/a.pdf", "badge": None}, {"link": f"{url}/b", "badge": "new"}]
    failed = run_step(circus, node("READ_PAGE", url=url, each=".tea", picks=[badge]))
    assert "in row 1, nothing was found for “badge”" in failed["message"]


def test_a_selector_that_cannot_be_read_is_a_problem_in_the_editor(circus):
    step = node("READ_PAGE", url="https://a.example", picks=[{"name": "a", "find": "selector", "selector": "p[="}])
    assert "not a CSS selector" in circus.save(flow("start > step > end", step=step))["problems"][0]["message"]


def test_a_page_that_would_take_minutes_to_parse_is_refused(circus, serve):
    step = node("READ_PAGE", url=serve("<div>" * 150_000), picks=[{"name": "a", "find": "title"}])
    assert run_step(circus, step)["output"]["code"] == "TOO_LARGE"


def test_a_feed_that_breaks_off_is_an_error_and_one_with_a_small_mistake_is_read(circus, serve):
    cut, sloppy = (serve(text, "application/rss+xml") for text in (RSS[: RSS.index("Odd")], RSS.replace("&amp;", "&")))
    assert "breaks off" in run_step(circus, node("READ_FEED", url=cut))["message"]
    assert len(run_step(circus, node("READ_FEED", url=sloppy))["output"]) == 2


def test_a_tables_cells_stay_in_their_columns_below_a_title_and_beside_a_tall_cell(circus, serve):
    url = serve(
        "<table><tr><th colspan=3>Teas<tr><th>Land<th>Tea<th>Tin"
        "<tr><td rowspan=2>Japan<td>Sencha<td rowspan=3>Red<tr><td>Matcha<tr><td>India<td>Assam</table>"
    )
    rows = run_step(circus, node("READ_PAGE", url=url, picks=[{"name": "teas", "find": "table"}]))["output"]["teas"]
    assert [*rows[0]] == ["Land", "Tea", "Tin"]
    assert [" ".join(row.values()) for row in rows] == ["Japan Sencha Red", "Japan Matcha Red", "India Assam Red"]


@pytest.mark.parametrize(
    ("page", "encoding"),
    [
        ("<p>Größe: 5", "utf-16"),
        ("<meta charset=windows-1252><p>Größe: 5", "utf-8-sig"),
        ("<meta charset=utf-16><p>Größe: 5", "utf-8"),
        ("<meta charset=us-ascii><p>Größe: 5", "cp1252"),
        ("<p>Gro\u0308&shy;ße: 5", "utf-8"),
    ],
)
def test_a_pages_words_are_read_as_a_browser_shows_them(circus, serve, page, encoding):
    step = node("READ_PAGE", url=serve(page, encoding=encoding), picks=[{"name": "size", "words": "Größe"}])
    assert run_step(circus, step)["output"] == {"size": "5"}


def entries(*items, encoding="utf-8", codec="utf-8"):
    listed = "".join(f"<item>{item}</item>" for item in items)
    text = f'<?xml version="1.0" encoding="{encoding}"?><rss><channel><link>/news</link>{listed}</channel></rss>'
    return entries_of(Reply(200, {}, text.encode(codec), "text/xml", None, URL("https://a.example/feed")))


def test_an_entry_has_its_letters_its_enclosures_and_no_time_that_is_in_doubt():
    first, second = entries(
        '<title>똠방</title><enclosure url="/1.mp3" type="audio/mpeg"/><pubDate>9 Jul 2030 10:00 AEST</pubDate>',
        '<enclosure url="javascript:x()"/><pubDate>Tue, 09 Jul 2030 10:00:00 IST</pubDate>',
        encoding="euc-kr",
        codec="cp949",
    )
    assert (first["title"], first["published"]) == ("똠방", "2030-07-09T00:00:00+00:00")
    assert first["enclosures"] == [{"link": "https://a.example/1.mp3", "type": "audio/mpeg"}]
    assert (second["enclosures"], second["published"]) == ([], None)


@pytest.mark.parametrize("link", ["/", "/news", "/incidents"])
def test_entries_that_share_a_link_have_ids_of_their_own_that_last(link):
    old, new = (f"<title>{title}</title><link>{link}</link>" for title in ("Down", "Up"))
    (before,), after = ([entry["id"] for entry in entries(*items)] for items in ([old], [new, old]))
    assert after[0] != after[1] == before
    assert entries(new)[0]["id"] == after[0]


def test_an_entry_with_a_link_of_its_own_is_known_by_that():
    (entry,) = entries("<title>AT&T <![CDATA[& Co]]></title><link>/news/tea-is-back</link>")
    assert (entry["id"], entry["title"]) == ("https://a.example/news/tea-is-back", "AT&T & Co")


@pytest.mark.parametrize("written", ["9 Jul 2030 12:00 Europe/Berlin", "9 Jul 2030 6:00 ET", "9 Jul 2030 10.00.00 GMT"])
def test_a_zone_may_be_named_by_its_place(written):
    assert entries(f"<pubDate>{written}</pubDate>")[0]["published"] == "2030-07-09T10:00:00+00:00"
