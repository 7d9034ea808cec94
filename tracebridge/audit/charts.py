"""The report's chart, as inline SVG. Its colours come from the page's style, by class."""

from collections.abc import Sequence

from markupsafe import Markup

from tracebridge.audit.report import Coverage
from tracebridge.audit.wording import percent

STATUSES = {
    "linked": "Link written by people",
    "confirmed": "Confirmed in review",
    "unverified": "Number not in the export",
    "unlinked": "No link",
}
_WIDTH, _HEIGHT, _LEFT, _TOP, _BOTTOM = 580, 220, 44, 10, 24
_PLOT_WIDTH, _PLOT_HEIGHT = _WIDTH - _LEFT - 16, _HEIGHT - _TOP - _BOTTOM
_MAX_LABELS = 7
_MAX_BAR = 56


def coverage_chart(periods: Sequence[Coverage], *, shares: bool = True) -> Markup:
    """A bar for each period, stacked by status: as shares of the period's changes, or as their counts."""
    if not periods:
        return Markup()
    # Even, so that the line at half of it is a whole number.
    top = 100 if shares else max(2, *(period.total + period.total % 2 for period in periods))
    slot = _PLOT_WIDTH / len(periods)
    parts = [_grid_line(share, f"{share * top:,.0f}{'%' * shares}") for share in (0, 0.5, 1)]
    for place, period in enumerate(periods):
        middle = _LEFT + (place + 0.5) * slot
        parts.append(_bar(period, middle, min(0.8 * slot, _MAX_BAR), (period.total or 1) if shares else top))
        if place % -(-len(periods) // _MAX_LABELS) == 0:
            parts.append(_label(middle, _HEIGHT - 6, "middle", period.period))
    name = "Link coverage in each period" if shares else "Changes in each period"
    frame = Markup('<svg class="chart" role="img" aria-label="{}" viewBox="0 0 {} {}">{}</svg>')
    return frame.format(name, _WIDTH, _HEIGHT, Markup().join(parts))


def _bar(period: Coverage, middle: float, width: float, full: int) -> Markup:
    piece = Markup('<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>')
    pieces, y = [], float(_TOP + _PLOT_HEIGHT)
    for status in STATUSES:
        if height := getattr(period, status) / full * _PLOT_HEIGHT:
            y -= height
            pieces.append(piece.format(status, middle - width / 2, y, width, height))
    tip = f"{period.period}: {percent(period.percent)} of {period.total:,} linked"
    return Markup("<g><title>{}</title>{}</g>").format(tip, Markup().join(pieces))


def _grid_line(share: float, text: str) -> Markup:
    y = _TOP + _PLOT_HEIGHT * (1 - share)
    line = Markup('<line x1="{}" x2="{}" y1="{y:.1f}" y2="{y:.1f}"/>').format(_LEFT, _LEFT + _PLOT_WIDTH, y=y)
    return line + _label(_LEFT - 6, y + 4, "end", text)


def _label(x: float, y: float, anchor: str, text: str) -> Markup:
    return Markup('<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>').format(x, y, anchor, text)
