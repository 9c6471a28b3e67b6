"""Text to statements. No Lark type leaves this folder."""
