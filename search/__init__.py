"""The index, candidates, ranking, and the Searcher that joins them."""
