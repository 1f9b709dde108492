"""Days, prices and sizes as the reader's language writes them."""

from datetime import date
from decimal import Decimal, InvalidOperation

from babel import Locale
from babel.dates import format_date
from babel.numbers import format_currency, is_currency
from babel.units import format_unit

_MEGABYTE = 10**6


class Formats:
    def __init__(self, locale: Locale) -> None:
        self._locale = locale

    def day(self, iso_day: str) -> str:
        return format_date(
            date.fromisoformat(iso_day), "medium" if self._locale.language == "en" else "long", self._locale
        )

    def price(self, amount: object, currency: object) -> str:
        """As the site wrote it, unless it is a plain number in a known currency."""
        try:
            if is_currency(code := str(currency).upper()):
                return format_currency(Decimal(str(amount)), code, locale=self._locale)
        except InvalidOperation:
            pass
        return f"{amount} {currency or ''}".strip()

    def size(self, size: int) -> str:
        amount, unit = (
            (round(size / _MEGABYTE, 1), "megabyte") if size >= _MEGABYTE else (max(1, size // 1000), "kilobyte")
        )
        return format_unit(amount, f"digital-{unit}", "short", locale=self._locale)
