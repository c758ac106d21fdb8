"""Readers for each source of mail, the crawler, and the pipeline into the store."""
