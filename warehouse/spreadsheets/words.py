"""Words for headings and cells in the main European languages, as `fold` spells them."""

import re
import unicodedata
from collections.abc import Iterable

_PLAINER = {
    **dict.fromkeys(range(0x300, 0x370)),  # accents
    **dict.fromkeys(map(ord, "\xad\u200b\u200e\u200f\u2060\ufeff")),  # invisible
    **dict.fromkeys(map(ord, "‐‑‒–—"), "-"),
    **dict.fromkeys(map(ord, "‘’"), "'"),
}


def as_utf8(text: str) -> str:
    """A file's name or an argument, whose accents an ASCII locale leaves as escaped bytes."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def tidy(text: str) -> str:
    """Text with composed accents and single plain spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """Text without case, accents, invisible marks or odd spacing, for comparing."""
    return " ".join(unicodedata.normalize("NFD", text.casefold()).translate(_PLAINER).split())


def folded(words: Iterable[str]) -> frozenset[str]:
    return frozenset(map(fold, words))


def _words(text: str) -> frozenset[str]:
    return folded(text.split())


MONTH = _words("""
    month months monat mois mes mese maand miesiąc měsíc mesiac mesec mjesec hónap luna månad måned
    kuukausi kuu ay μήνας месяц месец місяць mon mo mm
""")
YEAR = _words("""
    year years jahr année an año ano anno any jaar rok godina leto év anul år vuosi aasta yıl έτος
    год година рік yr yyyy
""")
DAY = _words("day tag jour día giorno dag dzień den dan nap день дан dd")
TIME = (
    MONTH | DAY | _words("date datum fecha data dato дата period periods periode time time_period")
)
_PLACES = _words("""
    destination site attraction museum park airport location venue place city canton region
    standort ort lieu destino destinazione bestemming
""")
DESTINATION = _PLACES | {
    place + space + kind for place in _PLACES for space in ("", " ", "_") for kind in ("name", "id")
}
KEYWORD = _words("keyword term query signal")
TOTAL = _words("""
    total totals totale totaal totalt totaux sum summe suma somme gesamt insgesamt razem ogółem
    celkem ukupno skupaj összesen yhteensä toplam σύνολο итого всего укупно
""")
CLOSED = _words("""
    closed shut geschlossen fermé fermée cerrado cerrada chiuso chiusa fechado encerrado gesloten
    zamknięte nieczynne zavřeno zatvoreno zaprto zárva închis stängt lukket stengt suljettu kapalı
    κλειστό закрыто затворено
""")
UNREPORTED = _words("""
    n/a na n.a. n.a n/d nd n.d. k.a. #n/a nan null none x tbc tbd unknown missing
""") | folded(["not available", "no data"])

_SUMMARIES = """
    subtotal annual yearly ytd mtd average avg mean median min max change growth share quarter
    semester half jahressumme gesamtsumme durchschnitt quartal halbjahr moyenne trimestre semestre
    cumul media promedio kwartaal gemiddelde kwartał
"""
_SUMMARY = re.compile(
    rf"(?<![^\W\d])({'|'.join(TOTAL | YEAR | _words(_SUMMARIES))}|to date)(?![^\W\d])"
    r"|%|(?<![a-z])(q|qtr|t|h|s|kw|jj) ?0?[0-4](?!\d)"  # Q1, H2, 2020KW01
    r"|^\d{4} ?[-/] ?\d{4}$|^(\d{4} )?[^\W\d]+\.?( \d{4})? ?- ?[^\W\d]+\.?( \d{4})?$"  # Jan-Mar
)


def is_summary(text: str) -> bool:
    """Whether a label is that of a total, an average, or a span of months."""
    return bool(_SUMMARY.search(fold(text)))


def is_total(text: str) -> bool:
    """Whether a label says "Total" and names nothing."""
    return fold(text).removeprefix("grand ").strip(" :*") in TOTAL
