"""The application: config, crawl, store, cycle, daemon, reports, review pages and commands."""
