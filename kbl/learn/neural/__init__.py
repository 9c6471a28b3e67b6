"""Neural learners, in NumPy. Each ends as facts and rules that compute what the network computes."""
