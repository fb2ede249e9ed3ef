"""Which characters the server's fonts can draw in a PDF, and what is printed for the others."""

import re
import threading
import warnings
from functools import lru_cache
from types import ModuleType
from typing import Any

from core.errors import DomainError

NO_PANGO = (
    "PDFs cannot be made, because the Pango library is not installed on the server. Install it "
    "with “apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0” or "
    "“brew install pango”, and start Tengate again."
)
#: Every text font has the rest, so most pages need not load Pango to ask.
UNCOMMON = re.compile("[^\t\n\r -~\xa0-\xff‘’“”–—…−≤≥€]")
#: Not allowed in the XML of a PDF's metadata, or dropped by the HTML parser.
CONTROL = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
#: WeasyPrint breaks the line at these, and also draws a missing glyph.
SEPARATORS = {0x2028: "\n", 0x2029: "\n"}
_thread = threading.local()


def unprintable(text: str) -> list[str]:
    """The characters that no font covers, each once, in the order of the text."""
    return [each for each in dict.fromkeys(UNCOMMON.findall(text)) if not _is_covered(each)]


def printable(text: str) -> str:
    """With its code for each character that no font covers. PDF/A forbids a missing glyph."""
    codes = {ord(each): f"[{code(each)}]" for each in unprintable(text)}
    return text.translate(codes | SEPARATORS)


def code(character: str) -> str:
    return f"U+{ord(character):04X}"


def weasyprint() -> ModuleType:
    """Imported on first use: it takes a second, and all else works without Pango."""
    try:
        import weasyprint
    except OSError as error:
        raise DomainError(NO_PANGO) from error
    # WeasyPrint leaves its own colour profile for the collector to close.
    warnings.filterwarnings("ignore", r"unclosed file .*sRGB2014\.icc", ResourceWarning)
    return weasyprint


def configuration() -> Any:
    """Finding and loading fonts is slow, and Pango cannot share them between threads."""
    if not hasattr(_thread, "fonts"):
        _thread.fonts = weasyprint().text.fonts.FontConfiguration()
    return _thread.fonts


@lru_cache(maxsize=50_000)
def _is_covered(character: str) -> bool:
    """Asks Pango, since the fonts' own lists leave out joiners and others that need no glyph."""
    if ord(character) in SEPARATORS:
        return True
    if CONTROL.match(character):
        return False
    library = weasyprint().text.ffi
    ffi, pango, free = library.ffi, library.pango, library.gobject.g_object_unref
    context = ffi.gc(pango.pango_font_map_create_context(configuration().font_map), free)
    layout = ffi.gc(pango.pango_layout_new(context), free)
    # After a letter, because a formatting character is drawn in the font of its neighbour.
    pango.pango_layout_set_text(layout, f"a{character}".encode(), -1)
    run = pango.pango_layout_get_line_readonly(layout, 0).runs
    while run != ffi.NULL:
        shaped = run.data.glyphs
        glyphs = [each.glyph for each in shaped.glyphs[0 : shaped.num_glyphs]]
        if any(glyph & pango.PANGO_GLYPH_UNKNOWN_FLAG for glyph in glyphs):
            return False
        run = run.next
    return True
