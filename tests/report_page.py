"""A run's report, as text."""

from html.parser import HTMLParser
from urllib.parse import unquote

from tigersetup_lab.cli import main


class Page(HTMLParser):
    """Rebuilds a folder's report, and reads it as a browser without scripts would."""

    def __init__(self, folder):
        super().__init__()
        assert main(["report", str(folder)]) == 0
        self.source = (folder / "report.html").read_text(encoding="utf-8")
        self.links, self.pictures, self._words = [], [], []
        self.feed(self.source.partition('<main class="lab">')[2].partition("</main>")[0])
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        self._words.append(" " if tag in ("td", "th", "dd", "dt", "p") else "")
        if tag == "img":
            self.pictures.append(dict(attributes)["alt"])
        if not (link := dict(attributes).get("href", "#")).startswith("#"):
            self.links.append(unquote(link))

    def handle_data(self, data):
        self._words.append(data)
