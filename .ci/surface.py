"""Compares the public surface of the `terrace` crate with its listing in tests/surface/rust.

Usage: surface.py [--update]

The listing is read from rustdoc's pages, which show re-exported and generated items as users see them.
"""

import argparse
import difflib
import html
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = ROOT / "target/doc/terrace"
LISTING = ROOT / "tests/surface/rust"

DECLARATION = re.compile(r'<pre class="rust item-decl">(.*?)</pre>', re.S)
HEADER = re.compile(r'<h([34]) class="code-header">(.*?)</h\1>', re.S)
SECTION = re.compile(r'<h2 id="([a-z-]+)')
REEXPORT = re.compile(r"<code>(pub use .*?)</code>", re.S)
THREAD_TRAITS = re.compile(r"impl.* !(Send|Sync) for")


def plain(markup: str) -> str:
    """The code in `markup`, on one line."""
    markup = re.sub(r'<summary.*?</summary>|<a href="#" class="tooltip".*?</a>', "", markup)
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup.replace("<div", " <div"))).split())
    text = text.replace(" { /* private fields */ }", "").replace("(/* private fields */);", "")
    return text.replace("( ", "(").replace(", )", ")").replace(", }", " }").replace("]pub", "] pub")


def describe(page: str) -> list[str]:
    """The declaration on a page, the traits that the item implements, and its own methods."""
    declaration = DECLARATION.search(page)
    if not declaration:
        return [plain(line) for line in REEXPORT.findall(page)]
    lines, traits = [plain(declaration[1])], set()
    parts = SECTION.split(page)
    for section, body in zip(parts[1::2], parts[2::2], strict=True):
        for level, markup in HEADER.findall(body):
            code = plain(markup)
            if section == "implementations" and level == "4":
                lines.append(f"  {code}")
            elif section == "trait-implementations" and level == "3" or THREAD_TRAITS.match(code):
                traits.add(re.sub(r"^impl(<.*?>)? (.*) for .*", r"\2", code))
    traits.discard("StructuralPartialEq")
    implemented = [f"  impl {', '.join(sorted(traits))}"] if traits else []
    return [lines[0], *implemented, *sorted(lines[1:])]


def read_surface() -> dict[str, str]:
    """The text of each file of the listing. There is one for each top-level module and each dialect."""
    shutil.rmtree(PAGES, ignore_errors=True)
    subprocess.run(["cargo", "doc", "--locked", "--quiet", "--no-deps", "-p", "terrace"], cwd=ROOT, check=True)
    files: dict[str, list[str]] = defaultdict(list)
    for folder in [PAGES, *sorted(path for path in PAGES.rglob("*") if path.is_dir())]:
        modules = folder.relative_to(PAGES).parts
        lines = [line for page in sorted(folder.glob("*.html")) for line in describe(page.read_text())]
        if lines:
            name = ".".join(modules[: 2 if modules[:1] == ("dialects",) else 1]) or "terrace"
            files[f"{name}.txt"] += [f"# {'::'.join(('terrace', *modules))}", *lines]
    return {name: "\n".join(lines) + "\n" for name, lines in files.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="write the listing instead")
    updates, surface = parser.parse_args().update, read_surface()
    if updates:
        shutil.rmtree(LISTING, ignore_errors=True)
        LISTING.mkdir(parents=True)
        for name, text in surface.items():
            (LISTING / name).write_text(text)
        return 0
    listed = {path.name: path.read_text() for path in LISTING.iterdir()}
    for name in sorted(listed.keys() | surface.keys()):
        before, after = listed.get(name, "").splitlines(True), surface.get(name, "").splitlines(True)
        sys.stdout.writelines(difflib.unified_diff(before, after, f"listed/{name}", f"actual/{name}", n=1))
    if listed != surface:
        print("The public surface has changed. If that is meant, run .ci/surface.py --update.")
    return int(listed != surface)


if __name__ == "__main__":
    sys.exit(main())
