"""Why an answer is yes, no or unknown."""
