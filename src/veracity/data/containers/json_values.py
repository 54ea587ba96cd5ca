"""JSON Lines, arrays and pretty-printed values one after another, whatever the suffix, in flat memory."""

import json
import re
from typing import IO, Any

from veracity.data.containers import BadFile, Rows, as_text, undecodable
from veracity.data.limits import MAX_ROW_CHARACTERS, TOO_DEEP, TOO_LONG
from veracity.data.messages import is_message
from veracity.data.options import ReadOptions
from veracity.data.row import BadRow

_CHUNK = 1 << 18
_GAP = re.compile(r"[\s,\ufeff\x1e]*")  # files joined with `cat` keep their byte-order marks
_decode = json.JSONDecoder().raw_decode


def rows(binary: IO[bytes], options: ReadOptions) -> Rows:
    with as_text(binary, options) as file:
        cursor = _Cursor(file)
        in_array = False
        while first := cursor.skip_gap():
            if (in_array and first == "]") or (not in_array and first == "[" and cursor.at_rows()):
                in_array = not in_array
                cursor.pass_over(cursor.at + 1)
                continue
            line = cursor.line
            try:
                value, end = cursor.decode()
            except BadRow as error:
                yield line, undecodable(cursor.text[cursor.at : cursor.at + 2], options) or error
                cursor.skip_row(in_array)
            else:
                yield line, undecodable(cursor.text[cursor.at : end], options) or value
                cursor.pass_over(end)
        if in_array:
            raise BadFile("the file ends before its array is closed: it may have been cut short", cursor.line)


class _Cursor:
    """A place in a window of the file's text."""

    def __init__(self, file: IO[str]) -> None:
        self.file = file
        self.text = ""
        self.at = 0
        self.line = 1
        self.column = 0
        self.first_on_line = True

    def move(self, to: int) -> None:
        if start := self.text.rfind("\n", self.at, to) + 1:
            self.line += self.text.count("\n", self.at, to)
            self.column = to - start
            self.first_on_line = True
        else:
            self.column += to - self.at
        self.at = to

    def pass_over(self, end: int) -> None:
        """Move past a value or a bracket."""
        self.move(end)
        self.first_on_line = False

    def extend(self) -> bool:
        """Drop what lies behind and at least double what lies ahead. False at the end of the file."""
        ahead = len(self.text) - self.at
        if ahead > MAX_ROW_CHARACTERS:
            raise BadFile(f"{TOO_LONG}: write the file as JSON Lines, one conversation a line", self.line)
        more = self.file.read(min(max(ahead, _CHUNK), MAX_ROW_CHARACTERS + 1 - ahead))
        if more:
            self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)

    def gap_end(self, start: int) -> int:
        return _GAP.match(self.text, start).end()  # type: ignore[union-attr]

    def skip_gap(self) -> str:
        """Move to the next value, and return its first character, or nothing at the end of the file."""
        if self.text.startswith("\n{", self.at):  # JSON Lines, the usual case
            self.at, self.line, self.column, self.first_on_line = self.at + 1, self.line + 1, 0, True
            return "{"
        while (end := self.gap_end(self.at)) == len(self.text):
            if not self.extend():
                return ""
        self.move(end)
        return self.text[end]

    def decode(self, inside: bool = False) -> tuple[Any, int]:
        """The value that starts here, or the first one inside it, and where it ends."""
        while True:
            try:
                return _decode(self.text, self.gap_end(self.at + 1) if inside else self.at)
            except RecursionError:
                raise BadRow(TOO_DEEP) from None
            except json.JSONDecodeError as error:
                cut_by_window = error.msg.startswith("Unterminated") or len(self.text) - error.pos < 16
                if not (cut_by_window and self.extend()):
                    raise BadRow(self._explain(error)) from None
            except ValueError:
                raise BadRow("a number has too many digits") from None

    def at_rows(self) -> bool:
        """Whether the `[` here opens a list of rows, rather than one conversation or a stray line."""
        try:
            first = self.decode(inside=True)[0]
        except BadRow:
            return self.text.startswith(("{", "]"), self.gap_end(self.at + 1))
        return not is_message(first)

    def skip_row(self, in_array: bool) -> None:
        """Move past a broken row, to the next line that is indented no further and closes nothing."""
        if in_array and not self.first_on_line:
            raise BadFile("a broken row cannot be skipped in an array without line breaks: mend it", self.line)
        indent = self.column if self.first_on_line else 0
        array_end = r"|\]" if in_array else ""
        next_row = re.compile(rf"\n(?=[ \t]{{0,{indent}}}[^\s\]}}]{array_end})")
        while not (found := next_row.search(self.text, self.at)):
            if not self.extend():
                self.move(len(self.text))
                return
        self.move(found.end())

    def _explain(self, error: json.JSONDecodeError) -> str:
        breaks = self.text.count("\n", self.at, error.pos)
        where = f"line {self.line + breaks}" if breaks else f"column {self.column + error.pos - self.at + 1}"
        return f"not valid JSON ({error.msg.removesuffix(' at')} at {where})"
