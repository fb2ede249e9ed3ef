"""Answers suggested from a vendor's own file. The words are in data/proposal_words.yaml."""
