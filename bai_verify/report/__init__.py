"""Terminal, JSON, Markdown and HTML: the only place that formats."""
