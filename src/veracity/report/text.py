"""How numbers and other people's text are written on a page."""

_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"} | {0x7F: 0x2421}


def visible(text: str) -> str:
    """Show control characters as their pictures (␛), one for one, so that offsets still hold."""
    return text.translate(_CONTROL_PICTURES)


def percent(part: float, decimals: int = 1) -> str:
    """Never rounds some to none, or most to all."""
    if 0 < part < 0.001 or 0.999 < part < 1:
        return "<0.1%" if part < 0.5 else ">99.9%"
    return f"{part:.{0 if part in (0, 1) else decimals}%}"


def share(count: int, total: int) -> str:
    return percent(count and count / total)


def number(value: float) -> str:
    """A score or a p-value, to the precision that is worth reading."""
    return f"{value:.2f}" if 1 <= abs(value) < 1e5 else f"{value:.3g}"
