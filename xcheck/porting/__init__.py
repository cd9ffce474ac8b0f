"""Will it port? Recording the indexing calls of a model, and trying calls on other backends."""
