"""All that is fitted to the data: uploads, clicks, content and responses."""
