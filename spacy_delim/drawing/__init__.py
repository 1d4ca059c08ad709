"""Pictures of trees, and pages of pictures."""
