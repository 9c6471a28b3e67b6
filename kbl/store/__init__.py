"""What a knowledge base holds at one moment, and how files and changes make the next moment."""
