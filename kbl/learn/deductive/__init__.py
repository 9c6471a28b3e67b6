"""Learning what the knowledge base already implies, to reach it sooner: from explanations, and by rote."""
