"""Making cases, describing them in the vocabulary, and making them simpler."""
