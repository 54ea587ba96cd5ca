"""The one page layout: a template that extends `layout.html` becomes a single offline file."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from veracity.output import atomic
from veracity.report.palette import PALETTE, hue
from veracity.report.text import number, share, visible

_LOADER = PackageLoader("veracity.report")


def write_page(template: str, path: Path, *, scripts: Sequence[str] = (), **context: object) -> None:
    """Render `template` to `path`, whole or not at all."""
    page = render(template, scripts=scripts, **context)
    with atomic(path) as draft:
        draft.write_bytes(page)


def render(template: str, *, scripts: Sequence[str] = (), **context: Any) -> bytes:
    """`scripts` name files beside the template. They are inlined, and the page's policy lets no other run."""
    environment = _environment()
    script = "\n".join(_LOADER.get_source(environment, name)[0] for name in scripts)
    page = environment.get_template(template).render(context, script=Markup(script), policy=_policy(script))
    # Half of a surrogate pair has no UTF-8, but its backslash escape is both readable and valid JSON.
    return page.encode(errors="backslashreplace")


def _environment() -> Environment:
    environment = Environment(
        loader=_LOADER,
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: visible(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["palette"] = PALETTE
    environment.filters.update(hue=hue, number=number, share=share, embed=_embed, thousands="{:,}".format)
    return environment


def _policy(script: str) -> str:
    """Nothing may be fetched. Styles are allowed inline because matplotlib writes `style` attributes."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "base-uri 'none'; form-action 'none'"
    )


def _embed(data: object) -> Markup:
    """Compact JSON for a `<script>` element, where only `<` can end the element or open a comment."""
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return Markup(text.replace("<", "\\u003c"))
