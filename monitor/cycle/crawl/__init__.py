"""Fetches pages, politely, and stores what changed as unchecked versions.

There are four ways in: `sites` crawls whole sites, `single` fetches given pages, `folder` reads built files, and
`direct` fetches without storing. A page then passes through these modules:

    walk       chooses the next address, within the `scope` of the sites and with the help of their `sitemaps`
    visit      requests it through `fetcher` (pace, robots.txt, retries), `http` (one request) and perhaps `render`
    digest     parses it in a worker process, and tells it from an error page
    recorder   compares it with what is stored, and saves the result
"""
