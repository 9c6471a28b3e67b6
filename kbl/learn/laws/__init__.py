"""Learning numeric laws."""
