"""Named by date and purpose."""
