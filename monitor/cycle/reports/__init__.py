"""Makes and sends mail, chat messages and report files.

`queue` takes what is due, gathers it into a `report` for each recipient, puts that into words (`render`) and
leaves it in the outbox. `deliver` sends it from there.
"""
