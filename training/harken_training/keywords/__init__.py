"""Models of a few words, trained on recordings of them."""
