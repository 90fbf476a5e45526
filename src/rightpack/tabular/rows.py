"""One row of a list, and what its cells can safely be taken to mean."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from rightpack.domain.errors import InputError

MAX_CELL_LENGTH = 2000

_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+|\d[.,]\d+E-\d+", re.IGNORECASE)
_FORMULA_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!)")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FORCED_TEXT = re.compile(r'="([^"]*)"')  # how exports keep a spreadsheet from dropping leading zeros
_WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,](?:00?|0{4,}))?", re.ASCII)
_FRACTION = re.compile(r"0?[.,]\d{1,9}|\d{1,9}[.,](?:\d{1,2}|\d{4,9})", re.ASCII)
_GROUPED_NUMBER = re.compile(r"\d{1,3}[.,]\d{3}")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:([ '])\d{3}(?:\1\d{3})*(?:[.,]0+)?|(?:,\d{3})+\.0+|(?:\.\d{3})+,0+)")
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1", "\u2713", "ja", "wahr", "oui", "vrai", "si", "s\xed", "verdadero"), True),
    **dict.fromkeys(("no", "n", "false", "0", "nein", "falsch", "non", "faux", "falso"), False),
}
_INVISIBLE = dict.fromkeys(map(ord, "\r\u200b\u200e\u200f\ufeff"))


@dataclass(frozen=True, slots=True)
class Spoilt:
    """A cell whose text cannot be recovered."""

    cause: str


class MergedText(str):
    """The text of a merged cell, in a row below its first."""


Cell = str | Spoilt
STRUCK = Spoilt("is struck through: delete the row, or take the line off its text")
UNCALCULATED = Spoilt("is a formula without its result: open the workbook in a spreadsheet program and save it")
UNREADABLE = "?"  # stands for a spoilt cell where only text can


@dataclass(frozen=True, slots=True)
class Row:
    """A row's cells by column. Its errors name the column and the cause, and the caller adds the file and the row."""

    number: int  # as a spreadsheet shows it
    cells: Mapping[str, Cell]
    fault: str | None = None  # why no cell of the row can be trusted
    unread: Mapping[str, str] = field(default_factory=dict)  # the filled cells of other columns, by header
    has_struck_text: bool = False  # in any column

    def shares_with_row_above(self, column: str) -> bool:
        """Whether the cell is a merged one that begins in an earlier row."""
        return isinstance(cell := self.cells.get(column), MergedText) and bool(cell.strip())

    def text(self, column: str) -> str:
        """The cell's text without the space around it. Empty if the cell is, or if the list has no such column."""
        if self.fault:
            raise InputError(self.fault)
        cell = self.cells.get(column, "")
        if isinstance(cell, Spoilt):
            raise InputError(f"{column} {cell.cause}")
        if len(cell) > MAX_CELL_LENGTH:
            raise InputError(f"{column} is longer than {MAX_CELL_LENGTH} characters")
        if not cell or cell.isalnum():  # most cells, and none of the faults below
            return str(cell)
        text = cell.translate(_INVISIBLE).strip()
        if _CONTROL_CHARACTER.search(text):
            raise InputError(f"{column} holds a control character: {text!r}")
        if _FORMULA_ERROR.fullmatch(text):
            raise InputError(f"{column} holds the spreadsheet error {text}")
        if _ROUNDED_NUMBER.fullmatch(text):
            raise InputError(
                f"{column} is {text}: a spreadsheet has rounded the number. Format the column as text and type it again"
            )
        forced = _FORCED_TEXT.fullmatch(text)
        return forced[1].strip() if forced else text

    def as_written(self, column: str) -> str:
        """The cell's text on one line and unchecked, for a person to read. Empty if the cell is spoilt."""
        cell = self.cells.get(column, "")
        return " ".join(_CONTROL_CHARACTER.sub(" ", cell).split()) if isinstance(cell, str) else ""

    def spoilage(self, column: str) -> str | None:
        """What has become of a cell whose text cannot be recovered, without the advice."""
        cell = self.cells.get(column)
        return f"the cell {cell.cause.rpartition(': ')[0] or cell.cause}" if isinstance(cell, Spoilt) else None

    def yes_or_no(self, column: str) -> bool | None:
        text = self.text(column)
        answer = _ANSWERS.get(unicodedata.normalize("NFKC", text).casefold().rstrip("."))
        if text and answer is None:
            raise InputError(f"{column} is {text!r}: write yes or no, or leave it empty")
        return answer

    def decimal(self, column: str) -> Decimal | None:
        """A whole number, or a fraction with a point or a comma."""
        if fraction := _FRACTION.fullmatch(unicodedata.normalize("NFKC", self.text(column))):
            return Decimal(fraction[0].replace(",", "."))
        number = self.whole_number(column)
        return None if number is None else Decimal(number)

    def whole_number(self, column: str) -> int | None:
        text = unicodedata.normalize("NFKC", self.text(column))
        if not text:
            return None
        if _GROUPED_NUMBER.fullmatch(text):
            raise InputError(f"{column} is {text}, which could be thousands or a fraction: write digits only")
        if _THOUSANDS.fullmatch(text):
            text = re.sub(r"[.,]0+$|\D", "", text)
        if number := _WHOLE_NUMBER.fullmatch(text):
            return int(number[1])
        raise InputError(f"{column} is {text!r}: expected a whole number, in at most nine digits with no sign")
