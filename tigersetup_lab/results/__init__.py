"""Records of rows, their folder on disk, and the reports that are rendered from them."""
