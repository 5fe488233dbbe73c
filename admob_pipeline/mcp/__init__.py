"""`admob mcp`: the commands' answers as read-only tools for an AI assistant."""
