"""The colours and fonts that all pictures share."""

from typing import NamedTuple

INK, MUTED, LINE, FAINT = "#1c2430", "#566274", "#8e9aab", "#e2e7ee"
MONOSPACE = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
SANS = "system-ui, 'Segoe UI', 'Noto Sans', sans-serif"
SERIES = ("#2f6fd0", "#d9730d", "#2b8a57", "#8a55c9", "#c93c3c", "#0f8b99")


class Tone(NamedTuple):
    fill: str
    border: str


_TONES = {
    Tone("#eaf2fe", "#5b8fdc"): ("rule", "attempt", "query"),
    Tone("#e9f7ee", "#4fa674"): ("fact", "holds", "leaf"),
    Tone("#f3eefc", "#9877d1"): ("test", "absent", "aggregate"),
    Tone("#fdeeee", "#d76666"): ("failed",),
    Tone("#fff6df", "#d4a02a"): ("unknown", "missing"),
}
TONES = {kind: tone for tone, kinds in _TONES.items() for kind in kinds}


def tone_of(kind: str | None) -> Tone:
    return TONES.get(kind or "", Tone("#f6f8fa", LINE))


PAGE_STYLE = f"""
body {{ margin: 0 auto; padding: 24px 32px 64px; max-width: 1280px; background: #fff; color: {INK};
  font: 15px/1.55 {SANS}; }}
h1 {{ font-size: 22px; margin: 0 0 16px; overflow-wrap: anywhere; }}
h2 {{ font-size: 17px; margin: 28px 0 10px; padding-bottom: 4px; border-bottom: 1px solid {FAINT}; }}
a {{ color: {SERIES[0]}; }}
code, pre {{ font: 13.5px/1.6 {MONOSPACE}; }}
pre {{ padding: 12px 14px; overflow: auto; background: #f6f8fa; border-radius: 8px; }}
table {{ border-collapse: collapse; margin: 8px 0; }}
th, td {{ padding: 5px 14px; text-align: left; border-bottom: 1px solid {FAINT}; }}
th {{ color: {MUTED}; font-weight: 600; border-bottom-color: {LINE}; }}
.number {{ text-align: right; font-variant-numeric: tabular-nums; }}
.note {{ color: {MUTED}; white-space: pre-line; }}
.scrolling {{ overflow: auto; }}
svg {{ max-width: 100%; height: auto; }}
"""

OUTLINE_STYLE = f"""
.outline {{ display: flex; flex-wrap: wrap; gap: 0 40px; overflow-wrap: anywhere; background: #fff; color: {INK};
  font: 13.5px/1.6 {MONOSPACE}; }}
.outline span {{ color: {MUTED}; white-space: pre-line; }}
.outline > section {{ flex: 1 1 420px; }}
.outline h3 {{ font: 600 15px {SANS}; }}
.outline summary {{ cursor: pointer; }}
.outline summary::marker {{ color: {LINE}; }}
.outline summary, .outline p {{ margin: 0; padding: 3px 0 3px 15px; }}
.outline summary {{ text-indent: -15px; }}
.outline details > div {{ margin-left: 4px; padding-left: 18px; border-left: 1px solid {FAINT}; }}
.outline b {{ padding: 1px 7px; font-weight: 400; white-space: pre-wrap; background: {tone_of(None).fill};
  border-left: 3px solid {LINE}; border-radius: 3px; }}
.outline :target {{ outline: 2px solid {SERIES[0]}; border-radius: 3px; }}
""" + "".join(
    f".outline .{kind} {{ background: {fill}; border-color: {border}; }}\n" for kind, (fill, border) in TONES.items()
)
