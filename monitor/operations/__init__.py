"""What people and programs ask for. The command line, the review pages and both APIs all call these."""
