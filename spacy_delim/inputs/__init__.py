"""Users' files, read as essays or as trees."""
