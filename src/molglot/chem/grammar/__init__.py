"""Which text can still become a molecule of a given formula."""
