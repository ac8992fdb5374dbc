"""From a document to all that is shown of it. This runs off the interface thread, and knows no Qt."""
