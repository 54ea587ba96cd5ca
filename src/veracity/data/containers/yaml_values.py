"""YAML lists and documents, a row at a time.

Values are built from the parser's events, which keeps `007` and `No` as they were written, runs no
tags, and measures nesting and aliases before they cost anything.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import yaml

from veracity.data.containers import BadFile, Rows, as_text, undecodable
from veracity.data.limits import (
    MAX_ALIAS_GROWTH,
    MAX_DEPTH,
    MAX_ROW_CHARACTERS,
    TOO_DEEP,
    TOO_LONG,
    TOO_MANY_ALIASES,
)
from veracity.data.messages import is_message
from veracity.data.options import ReadOptions

SAFE_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_JSON_SCALAR = re.compile(r"true|false|null|-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?(e[-+][0-9]+)?")


def rows(binary: IO[bytes], options: ReadOptions) -> Rows:
    with as_text(binary, options) as file:
        builder = _Builder(file, options)
        try:
            for event in builder.events:
                if isinstance(event, yaml.SequenceStartEvent):
                    yield from _items(builder)
                elif isinstance(event, yaml.NodeEvent) and (row := builder.row(event))[1] is not None:
                    yield row
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else None
            raise BadFile(f"not valid YAML ({error.problem}): mend it", line) from None
        except yaml.YAMLError as error:
            raise BadFile(f"not valid YAML ({str(error).splitlines()[0]}): mend it") from None


def _items(builder: "_Builder") -> Rows:
    items = map(builder.row, builder.children())
    for line, value in items:
        yield line, [value, *(message for _, message in items)] if is_message(value) else value


class _Builder:
    def __init__(self, file: IO[str], options: ReadOptions) -> None:
        self.file, self.options = file, options
        self.events: Iterator[Any] = yaml.parse(self, SAFE_LOADER)  # type: ignore[arg-type]
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.line = 1
        self.values = self.aliased = self.characters = self.buffered = 0

    def read(self, size: int) -> str:
        """Feed the parser, which would otherwise hold a scalar of any length."""
        self.buffered += size
        if self.buffered > MAX_ROW_CHARACTERS:
            raise BadFile(f"{TOO_LONG}: write the file as a list of rows", self.line)
        text = self.file.read(size)
        if error := undecodable(text, self.options):
            raise BadFile(str(error))
        return text

    def row(self, event: Any) -> tuple[int, Any]:
        self.line = event.start_mark.line + 1
        self.values = self.aliased = self.characters = self.buffered = 0
        return self.line, self._value(event, 0)

    def children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def _value(self, event: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise BadFile(f"{TOO_DEEP}: flatten it", self.line)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        values, characters = self.values, self.characters
        self.values += 1
        if isinstance(event, yaml.ScalarEvent):
            self.characters += len(event.value)
            value = _scalar(event.value) if event.implicit[0] else event.value
        else:
            value = [self._value(child, depth + 1) for child in self.children()]
            if isinstance(event, yaml.MappingStartEvent):
                value = self._mapping(value[::2], value[1::2])
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - values, self.characters - characters
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise BadFile(f"the alias *{event.anchor} refers to nothing before it: mend it", self.line)
        value, values, characters = self.anchors[event.anchor]
        self.values += values
        self.aliased += values
        self.characters += characters
        if self.aliased > MAX_ALIAS_GROWTH or self.characters > MAX_ROW_CHARACTERS:
            cause = TOO_MANY_ALIASES if self.aliased > MAX_ALIAS_GROWTH else TOO_LONG
            raise BadFile(f"{cause}: use fewer aliases", self.line)
        return value

    def _mapping(self, keys: list[Any], values: list[Any]) -> dict[str, Any]:
        mapping = dict(zip(map(str, keys), values, strict=True))
        if len(mapping) < len(keys):
            raise BadFile("the row has the same key twice: a dash may be missing", self.line)
        merged = mapping.pop("<<", [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise BadFile("only a mapping can be merged with <<: mend it", self.line)
            mapping = defaults | mapping
        return mapping


def _scalar(written: str) -> Any:
    """A number, flag or null only where JSON spells it the same way, so that no text changes."""
    if written in ("", "~"):
        return None
    if _JSON_SCALAR.fullmatch(written) and json.dumps(value := json.loads(written)) == written:
        return value
    return written
