"""A monolingual ALBERT and its tokenizer, trained from plain text."""
