"""What a check reads and concludes, and what that does to the stored findings."""
