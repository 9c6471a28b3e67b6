"""Terms, clauses, built-ins and errors: the vocabulary that every other folder shares."""
