"""From a knowledge base's tables to the arrays that learners work on."""
