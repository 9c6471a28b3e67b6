"""What a command acts on."""

from __future__ import annotations

from dataclasses import dataclass, field

from kbl.knowledge import KnowledgeBase
from kbl.shell.console import Console


@dataclass
class Session:
    kb: KnowledgeBase = field(default_factory=KnowledgeBase)
    console: Console = field(default_factory=Console)
